local tcm = require("tcm")

tcm.rule {
  name = "select",
  type = "function",
  signature = "fun(test: tcm.Test, options: tcm.TestOptions): boolean",
  help = "select(test, options) says whether a test is part of this run.",
  ---@param test Test
  ---@param options table
  ---@return boolean
  default = function(test, options)
    if test.kind == "suite" then return not options.definitions end
    return not options.suites
  end,
}

local tcm = require("tcm")

tcm.rule {
  name = "must_run",
  type = "function",
  returns = "string",
  signature = "fun(test: tcm.Test, options: tcm.TestOptions): string?",
  help = "must_run(test, options) gives a reason to run a test whatever is kept, or nil.",
  ---@param test Test
  ---@param options table
  ---@return string?
  default = function(test, options)
    if options.fresh then return "--fresh was given" end
    if test.failed then return "it failed last time" end
    if test.idle then
      return test.kind == "suite" and "it executed nothing of its command's build"
        or "it touched no project code outside its own file"
    end
  end,
}

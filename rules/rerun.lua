local tcm = require("tcm")

tcm.rule {
  name = "UNDER_COVERAGE",
  type = "boolean",
  help = "Whether tcm itself runs under c8, nyc or NODE_V8_COVERAGE. Then all tests run, so that the report has them.",
  default = (os.getenv("NODE_V8_COVERAGE") or "") ~= "" or os.getenv("NYC_CONFIG") ~= nil,
}

tcm.rule {
  name = "runs_as_a_whole",
  type = "function",
  signature = "fun(options: tcm.TestOptions): boolean",
  help = "runs_as_a_whole(options) says whether tests that passed run once more: for coverage, or in one process.",
  ---@param options table
  default = function(options) return options.fresh end,
}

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
    if tcm.rules.UNDER_COVERAGE then return "a coverage tool is watching, and its report needs every test" end
    if test.failed then return "it failed last time" end
    if test.idle then
      return test.kind == "suite" and "it executed nothing of its command's build"
        or "it touched no project code outside its own file"
    end
  end,
}

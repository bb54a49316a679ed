-- How finely a test's coverage is recorded. By blocks, an edit to a branch reruns only the tests that took it, but
-- counting blocks makes a hot loop several times slower.
local tcm = require("tcm")

tcm.rule {
  name = "HOT_COUNTS_PER_MS",
  type = "integer",
  min = 0,
  help = "A test in which V8 counted more blocks than this in each millisecond is recorded by functions from then on.",
  default = 10000,
}

tcm.rule {
  name = "coverage_depth",
  type = "function",
  returns = "string",
  help = 'Says whether a test is recorded by "blocks" or by "functions", given `test.history` of its last run.',
  ---@param test Test
  default = function(test)
    local last = test.history
    if not last then return "blocks" end
    -- Counts by functions say nothing of what blocks would cost now, so there is no way back.
    if last.depth == "functions" then return "functions" end
    return (last.counted or 0) > last.ms * tcm.rules.HOT_COUNTS_PER_MS and "functions" or "blocks"
  end,
}

-- Vitest. Its glue is in src/runners/vitest/.
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")

local NOT_TESTS = lists.set { "bench", "init", "list", "doctor" }

return require("tcm.batch").runner {
  name = "vitest",
  title = "Vitest",
  oldest = 3,
  newest = 5,
  mixes_depths = true,
  program = "vitest.mjs",
  arguments = function(words) return not NOT_TESTS[words[1]] and words or nil end,
  list_any = function(_, args) return lists.concat({ launch.glue("vitest/list-any.cjs") }, args) end,
  report_to = function(file) return { "--run", "--reporter=json", "--outputFile=" .. file } end,
}

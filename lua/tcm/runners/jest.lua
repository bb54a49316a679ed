-- Jest. Its glue is in src/runners/jest/.
local lists = require("tcm.lists")

-- These would also narrow the tests to those of uncommitted changes.
local WATCHING = lists.set { "--watch", "--watchAll", "--watch-all", "--watch=true", "--watchAll=true" }

return require("tcm.batch").runner {
  name = "jest",
  title = "Jest",
  oldest = 29,
  newest = 30,
  has_layers = true,
  program = "bin/jest.js",
  arguments = function(words)
    return lists.filter(words, function(word) return not WATCHING[word] end)
  end,
  list_any = function(program, args) return lists.concat({ program }, args, { "--listTests", "--json" }) end,
  report_to = function(file) return { "--json", "--outputFile=" .. file } end,
}

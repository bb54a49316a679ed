-- The first step of a run: the tests that a call means, built and ready to start.
local discover = require("tcm.discover")
local errors = require("tcm.errors")
local lists = require("tcm.lists")
local path = require("tcm.path")
local suites = require("tcm.suites")
local tcm = require("tcm")
local uv = require("luv")

---A pattern may also be a path as a shell completes it, from the current folder.
---@param codebase Codebase
---@param tests Test[]
---@param options table
---@return Test[]
local function matching(codebase, tests, options)
  local wanted = {}
  for _, pattern in ipairs(options.patterns) do
    local as_path, found = path.inside(codebase.root, path.resolve(assert(uv.cwd()), pattern)), false
    for _, test in ipairs(tests) do
      local matches = test.name == pattern or test.name == as_path
      if not (matches or options.exact) then
        local below = as_path ~= nil and path.inside(as_path, test.file) ~= nil
        matches = below or as_path == "." or test.name:find(pattern, 1, true) ~= nil
      end
      if matches then
        wanted[test], found = true, true
      end
    end
    if not found then errors.mistake("no test has %s in its name", pattern) end
  end
  return lists.filter(tests, function(test) return wanted[test] end)
end

---@param codebase Codebase
---@param options table
---@return Test[] tests
---@return Codebase codebase with the builds that the tests run against
return function(codebase, options)
  local plans = discover.plans(codebase, options)
  require("tcm.builds").before(codebase, plans)
  local tests = suites.tests(codebase, plans, discover.tests(codebase, plans))
  if #tests == 0 then errors.mistake("no test was found in %s", codebase.root) end

  if options.patterns and options.patterns[1] then tests = matching(codebase, tests, options) end
  local select = tcm.rules.select
  tests = lists.filter(tests, function(test) return select(test, options) end)
  if #tests == 0 and not options.allow_none then
    errors.mistake("no test is left by --suites, --definitions or the select rule")
  end
  if options.shard then tests = require("tcm.shard").select(tests, options) end
  return tests, suites.prepare(codebase, tests, options)
end

-- Mocha and tape load all files into one process. tcm gives each a process, so that each has a result of its own, and
-- loads with it the files that set something up for the others.
local facts = require("tcm.runners.facts")
local lists = require("tcm.lists")
local tcm = require("tcm")

local company = {}

local DECLARERS = tcm.set("describe context it specify suite test tape")
local HOOKS = tcm.set("before after beforeEach afterEach suiteSetup suiteTeardown setup teardown run")

---@class Sociability
---@field tests? true it declares tests
---@field hooks? true it has hooks outside any suite, which Mocha applies to every file
---@field exports? true
---@field only? true
---@field effects string[] its statements that change what other files see

---@param line string a statement at the top level
---@return boolean
local function is_effect(line)
  for _, pattern in ipairs(tcm.rules.SHARED_SET_UP) do
    if line:find(pattern) then return true end
  end
  return false
end

---@param text string
---@return Sociability
local function learn(text)
  local learnt = { only = facts.has_only(text), effects = {} }
  for name in text:gmatch("%f[%w_.](%a+)[%w.]*%s*%(") do
    learnt.tests = learnt.tests or DECLARERS[name]
  end
  -- Without indentation, a line is taken to be at the top level.
  for line in ("\n" .. text:gsub("^\u{FEFF}", "")):gmatch("\n([%a_][^\r\n]*)") do
    learnt.hooks = learnt.hooks or HOOKS[line:match("^(%a+)%s*%(")]
    learnt.exports = learnt.exports or (line:find("^exports?[ .]") or line:find("^module%.exports")) and true or nil
    if is_effect(line) then table.insert(learnt.effects, (line:gsub("[%s;]", ""):gsub('"', "'"))) end
  end
  return learnt
end

---Gives each test the files to load, in the runner's order, as `loads`, and those of them whose tests are not its own,
---as `muted`. A file that only serves the others is loaded by all, and is no test.
---@param codebase Codebase
---@param tests Test[] one a file
---@param can_mute boolean the runner can load a file without running its tests
---@return Test[]
function company.arrange(codebase, tests, can_mute)
  ---@type table<Test, Sociability>
  local known = facts.of(codebase, tests, "company " .. table.concat(tcm.rules.SHARED_SET_UP, "\n"), learn)
  local function only_serves(test)
    local learnt = known[test]
    return learnt and not learnt.tests and (learnt.effects[1] or can_mute and (learnt.hooks or learnt.exports))
  end
  local real = lists.filter(tests, function(test) return not only_serves(test) end)
  if #real == 0 then return tests end

  -- Many files repeat the same statement, such as `chai.should()`. The first to have it is enough.
  local givers, first_with, place = {}, {}, {}
  for index, test in ipairs(tests) do
    local learnt = known[test] or { effects = {} }
    local firsts = lists.filter(learnt.effects, function(effect) return not first_with[effect] end)
    for _, effect in ipairs(firsts) do
      first_with[effect] = test
    end
    if only_serves(test) or can_mute and (learnt.hooks or firsts[1]) then
      table.insert(givers, { test = test, always = only_serves(test) or learnt.hooks, effects = firsts })
    end
    place[test] = index
  end

  for _, test in ipairs(real) do
    local own = lists.set(known[test] and known[test].effects or {})
    ---@type Test[]
    local others = lists.map(givers, function(giver)
      local is_needed = giver.always or lists.find(giver.effects, function(effect) return not own[effect] end)
      return giver.test ~= test and is_needed and giver.test or nil
    end)
    local loaded = lists.concat(others, { test })
    table.sort(loaded, function(a, b) return place[a] < place[b] end)
    test.loads = lists.map(loaded, function(other) return other.file end)
    test.muted = lists.map(others, function(other) return not only_serves(other) and other.file or nil end)
    test.settings = others[1] and lists.concat(test.loads, test.muted)
    test.narrowed = test.narrowed
      or lists.find(
        loaded,
        function(other) return (other == test or only_serves(other)) and known[other] and known[other].only end
      ) ~= nil
      or nil
  end
  return real
end

---Absolute paths.
---@param codebase Codebase
---@param names string[]
---@return string[]
function company.paths(codebase, names)
  return lists.map(names, function(name) return require("tcm.path").resolve(codebase.root, name) end)
end

return company

-- Mocha and tape load all files into one process. tcm gives each a process, so that each has a result of its own, and
-- loads with it the files that set something up for the others.
local facts = require("tcm.runners.facts")
local json = require("tcm.json")
local lists = require("tcm.lists")
local tcm = require("tcm")

local company = {}

-- Their names have to fit in one variable.
local MOST_SIBLINGS = 1500

local DECLARERS = tcm.set("describe context it specify suite test tape")
local HOOKS = tcm.set("before after beforeEach afterEach suiteSetup suiteTeardown setup teardown run")

---@class Company: Whole
---@field members Test[] in the runner's order
---@field has_passed? boolean in one process, in this run

---@class Sociability
---@field tests? true it declares tests
---@field hooks? true it has hooks outside any suite, which Mocha applies to every file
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
  learnt.tests = text:find("['\"]tape['\"]") and true
  for name in text:gmatch("%f[%w_.](%a+)[%w.]*%s*%(") do
    learnt.tests = learnt.tests or DECLARERS[name]
  end
  -- Without indentation, a line is taken to be at the top level.
  for line in ("\n" .. text:gsub("^\u{FEFF}", "")):gmatch("\n([%a_][^\r\n]*)") do
    learnt.hooks = learnt.hooks or HOOKS[line:match("^(%a+)%s*%(")]
    if is_effect(line) then table.insert(learnt.effects, (line:gsub("[%s;]", ""):gsub('"', "'"))) end
  end
  return learnt
end

---@class Member: Sociability
---@field test Test
---@field place integer in the runner's order
---@field serves? boolean it has no tests, and sets something up
---@field gives string[] its effects that no file before it has

---@param codebase Codebase
---@param tests Test[]
---@param can_mute boolean
---@return Member[]
local function members_of(codebase, tests, can_mute)
  local known = facts.of(codebase, tests, "company " .. table.concat(tcm.rules.SHARED_SET_UP, "\n"), learn)
  local members, given = {}, {}
  for place, test in ipairs(tests) do
    local member = lists.merge({ effects = {} }, known[test], { test = test, place = place })
    -- A file that loads others may be loading their tests, which would have to be muted.
    local loads_others = lists.find(member.effects, function(effect) return effect:find("^%a+%(?'%.") end)
    member.serves = not member.tests
      and (can_mute and member.hooks or member.effects[1] ~= nil and (can_mute or not loads_others))
    -- Many files repeat the same statement, such as `chai.should()`. The first to have it is enough.
    member.gives = lists.filter(member.effects, function(effect) return not given[effect] end)
    for _, effect in ipairs(member.gives) do
      given[effect] = true
    end
    members[place] = member
  end
  return members
end

---Gives each test the files to load, in the runner's order, as `loads`, and those of them whose tests are not to run,
---as `muted`. If all can run in one process, their plan gets a `company`.
---@param codebase Codebase
---@param tests Test[] one a file
---@param can_mute boolean the runner can load a file without running its tests
---@return Test[]
function company.arrange(codebase, tests, can_mute)
  local members = members_of(codebase, tests, can_mute)
  local givers = lists.filter(members, function(one) return one.serves or can_mute and (one.hooks or one.gives[1]) end)
  if #tests > 1 and #tests <= MOST_SIBLINGS and tests[1].plan.serial == "on_failure" then
    tests[1].plan.company = { tests = #tests, members = tests }
  end
  local first_with_tests = can_mute and lists.find(members, function(one) return one.tests end)
  for _, member in ipairs(members) do
    local own = lists.set(member.effects)
    local loaded = lists.set(lists.filter(givers, function(giver)
      return giver.serves or giver.hooks or lists.find(giver.gives, function(effect) return not own[effect] end)
    end))
    loaded[member] = true
    -- A file without tests is there for the others, and is tried with one of them.
    if not member.tests and first_with_tests then loaded[first_with_tests] = true end

    local test, ordered = member.test, {}
    for one in pairs(loaded) do
      ordered[#ordered + 1] = one
    end
    table.sort(ordered, function(a, b) return a.place < b.place end)
    test.loads = lists.map(ordered, function(one) return one.test.file end)
    test.muted = lists.map(ordered, function(one) return can_mute and one ~= member and one.test.file or nil end)
    test.settings = ordered[2] and test.loads
    test.narrowed, test.has_only, test.declares_tests = test.narrowed or member.only, member.only, member.tests
    test.place = member.place
  end
  return tests
end

---Absolute paths.
---@param codebase Codebase
---@param names string[]
---@return string[]
function company.paths(codebase, names)
  return lists.map(names, function(name) return require("tcm.path").resolve(codebase.root, name) end)
end

---What src/runners/company.cjs is told.
---@param codebase Codebase
---@param test Test
---@param more table
---@return string
function company.settings(codebase, test, more)
  local is_muted = lists.set(test.muted)
  local muted = table.concat(lists.map(test.loads, function(name) return is_muted[name] and "1" or "0" end))
  return json.encode(
    lists.merge(more, { root = codebase.root, files = test.loads, muted = muted, reports = test.reports })
  )
end

---@param exit Exit of a process whose output ends in the report of src/runners/company.cjs
---@param tests Test[]
---@return table<Test, boolean>
---@return string output without the report, and without the assertions of tape that held
local function verdicts_of(exit, tests)
  local before, line, after = (exit.output or ""):match("^(.*\n)tcm%-company (%b{})\n(.*)")
  local is_json, report = pcall(json.decode, line)
  if not is_json then return {}, exit.output or "" end
  local verdicts, is_trusted = {}, not exit.timed_out and not exit.signal and (exit.ok or report.explained)
  for _, test in ipairs(is_trusted and tests or {}) do
    verdicts[test] = report.passed[test.file]
    if exit.ok and not test.declares_tests then verdicts[test] = true end
  end
  return verdicts, ((before .. after):gsub("\nok %d+[^\n]*", ""))
end

---A Runner's `together`.
---@param codebase Codebase
---@param tests Test[]
---@param up_to integer
---@return Gathering
function company.together(codebase, tests, up_to)
  local first, wanted = tests[1], lists.set(lists.map(tests, function(test) return test.file end))
  local loads = lists.map(first.plan.company.members, function(test) return test.file end)
  local muted = lists.map(first.plan.company.members, function(test)
    local runs = wanted[test.file] or test.place < up_to and not test.has_only
    return not runs and test.file or nil
  end)
  local all = lists.merge(first, { loads = loads, muted = muted, reports = true })
  return {
    launch = first.plan.runner.command(codebase, first.plan, all),
    files = #loads - #muted,
    verdicts = function(exit) return verdicts_of(exit, tests) end,
  }
end

return company

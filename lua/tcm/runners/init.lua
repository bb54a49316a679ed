-- The runners in force. An adapter is loaded only when a script calls its program.
local lists = require("tcm.lists")
local tcm = require("tcm")

local runners = {}

---@class Runner
---@field name string
---@field recognize fun(step: Step, package: Package): table? fields for the Plan, if the step calls this runner
---@field find fun(codebase: Codebase, plan: Plan): string[] test files: absolute, or relative to `plan.folder`
---@field tests? fun(codebase: Codebase, plan: Plan, tests: Test[]): Test[] refines the tests, which are one a file
---@field command? fun(codebase: Codebase, plan: Plan, test: Test): Launch a process for each test, or else:
---@field batch? fun(codebase: Codebase, plan: Plan, tests: Test[], run: table)
---@field mixes_depths? boolean its batch by blocks can record single files by functions
---@field prepare? fun(codebase: Codebase, plan: Plan) before its stale tests take their slots
---@field together? fun(codebase: Codebase, tests: Test[], up_to: integer): Gathering
---@field failed? fun(exit: Exit, test: Test): string? why a test failed though its process ended well
---@field is_empty? fun(exit: Exit, test: Test): boolean whether a file that passed had no test to run
---@field transform? fun(codebase: Codebase, plan: Plan, via: string, names: string[]): table<string, string|false>

---One process that loads all files of a plan, and runs some of its tests and all that have a `place` below `up_to`.
---@class Gathering
---@field launch Launch
---@field files integer how many it runs
---@field verdicts fun(exit: Exit): table<Test, boolean>, string those that it tells, and the runner's own output

---`tcm.runner`: adds a runner of the codebase's own, or replaces the one of that name.
---@param declaration CustomRunner
function runners.add(declaration)
  require("tcm.runners.custom").check(declaration)
  tcm.rules.RUNNERS[declaration.name] = declaration
end

---@param name? string
---@return Runner?
function runners.named(name)
  local entry = tcm.rules.RUNNERS[name]
  if type(entry) == "table" then return require("tcm.runners.custom").runner(entry) end
  return entry and require(entry)
end

---The runner that a step calls, with what it makes of the step.
---@param step Step
---@return Runner? runner
---@return table? fields
function runners.recognize(step)
  local all = tcm.rules.RUNNERS
  local custom = lists.filter(lists.sorted_keys(all), function(name) return type(all[name]) == "table" end)
  for _, name in ipairs(lists.concat(custom, { step.argv[1] })) do
    local runner = runners.named(name)
    local fields = runner and runner.recognize(step, step.package)
    if fields then return runner, fields end
  end
end

return runners

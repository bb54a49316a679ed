-- Runners that a codebase's rules add.
local blame = require("tcm.rules.blame")
local glob = require("tcm.glob")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local tcm = require("tcm")

local custom = {}

---What `tcm.runner` takes: a Runner, of which only `name` and one of `command` and `batch` are needed.
---@class CustomRunner
---@field name string the program that the test script calls, unless it has `recognize`
---@field files? string[] globs, in place of `find`
---@field recognize? fun(step: Step, package: Package): table|boolean?
---@field find? fun(codebase: Codebase, plan: Plan): string[]
---@field command? fun(codebase: Codebase, plan: Plan, test: Test): string[]|Launch
---@field batch? function
---@field failed? function
---@field is_empty? function
---@field transform? function

local HOOKS = { "recognize", "find", "command", "batch", "failed", "is_empty", "transform" }

---@param declaration CustomRunner
function custom.check(declaration)
  local fields = { name = "string", files = "list?" }
  for _, hook in ipairs(HOOKS) do
    fields[hook] = "function?"
  end
  require("tcm.rules.check").fields("tcm.runner", declaration, fields)
  if (declaration.command == nil) == (declaration.batch == nil) then
    blame.mistake("tcm.runner needs `command` or `batch`")
  end
end

---Makes a whole Launch of what a rule gave.
---@param plan Plan
---@param given any
---@param source string
---@return Launch
function custom.launch(plan, given, source)
  local whole = type(given) == "table" and (given.argv and given or { argv = given }) or {}
  local is_words = type(whole.argv) == "table" and #whole.argv > 0
  if not is_words or lists.find(whole.argv, function(word) return type(word) ~= "string" end) then
    require("tcm.errors").mistake("%s must return a command: a list of strings", source)
  end
  local base = launch.program(plan, whole.argv)
  return lists.merge(base, whole, { argv = base.argv, env = lists.merge(base.env, whole.env) })
end

---@param declaration CustomRunner
---@return Runner
function custom.runner(declaration)
  local own = {}
  for _, hook in ipairs(HOOKS) do
    own[hook] = declaration[hook] and function(...) return blame.call(declaration[hook], ...) end
  end
  local runner = lists.merge(own, { name = declaration.name })

  function runner.recognize(step, package)
    if not own.recognize then return step.argv[1] == runner.name and {} or nil end
    local fields = own.recognize(step, package)
    return fields == true and {} or fields or nil
  end

  runner.find = own.find
    or function(_, plan) return glob.find(plan.folder, declaration.files or tcm.rules.TEST_FILES) end

  runner.command = own.command
    and function(codebase, plan, test)
      return custom.launch(plan, own.command(codebase, plan, test), "the runner " .. runner.name)
    end

  -- A rule can give any command for any reason, so it is the command that has to stay the same.
  function runner.tests(codebase, plan, tests)
    for _, test in ipairs(tests) do
      local command = runner.command and runner.command(codebase, plan, test)
      test.settings = command and launch.settings(plan, command) or { require("tcm.rules").digest("RUNNERS") }
    end
    return tests
  end

  return runner
end

return custom

-- A version of a runner that the glue does not know. Its own command runs all its tests, and no pass is kept.
local errors = require("tcm.errors")
local events = require("tcm.events")
local files = require("tcm.files")
local json = require("tcm.json")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local process = require("tcm.process")

local unfollowed = {}

---@param runner BatchRunner
---@param plan Plan
---@return string
local function program_of(runner, plan) return launch.installed(plan, runner.name) .. "/" .. runner.program end

---@param runner BatchRunner
---@param codebase Codebase
---@param plan Plan
---@param what string
---@return string stdout
function unfollowed.list(runner, codebase, plan, what)
  local args = runner.list_any(program_of(runner, plan), launch.expand(codebase, plan, plan.args))
  local exit = process.run(lists.merge(launch.node(plan, args), { split = true }))
  if not exit.ok then errors.mistake("%s failed: %s", what, (exit.stderr .. exit.stdout):match("^%s*(.-)%s*$")) end
  return exit.stdout
end

---Each file's outcome in a report of Jest's format, which Vitest writes too.
---@param report string?
---@return table<string, Outcome> by absolute path
local function outcomes_of(report)
  local ok, decoded = pcall(json.decode, report or "")
  local outcomes = {}
  for _, result in ipairs(ok and decoded.testResults or {}) do
    local messages = { result.message }
    for _, assertion in ipairs(result.message == "" and result.assertionResults or {}) do
      messages = lists.concat(messages, type(assertion.failureMessages) == "table" and assertion.failureMessages or {})
    end
    local earlier = outcomes[result.name]
    if not earlier or earlier.passed then
      local ms = (tonumber(result.endTime) or 0) - (tonumber(result.startTime) or 0)
      outcomes[result.name] = { passed = result.status ~= "failed", ms = ms, output = table.concat(messages, "\n") }
    end
  end
  return outcomes
end

---@param runner BatchRunner
---@param version string
---@param codebase Codebase
---@param plan Plan
---@param tests Test[]
---@param run BatchRun
function unfollowed.run(runner, version, codebase, plan, tests, run)
  local subject = ("%s %s (only %d to %d)"):format(runner.title, version, runner.oldest, runner.newest)
  events.warning("tcm can't follow %s, so all its tests run every time", subject)
  local report <close> = require("tcm.batch.mailbox").new()
  local args =
    lists.concat({ program_of(runner, plan) }, launch.expand(codebase, plan, plan.args), runner.report_to(report.file))
  local command = launch.node(plan, args)
  command.env = lists.merge(command.env, tests[1].env)
  command.timeout_ms = run.timeout_ms and run.timeout_ms * #tests
  local exit = process.run(command)

  local outcomes, explained = outcomes_of(files.read(report.file)), exit.ok
  for _, outcome in pairs(outcomes) do
    explained = explained or not outcome.passed
  end
  local doubts = { { reason = "unsupported", subject = subject } }
  for _, test in ipairs(tests) do
    local outcome = explained and outcomes[launch.file(codebase, test)]
      or { passed = false, ms = exit.ms, output = exit.output, timed_out = exit.timed_out }
    outcome.observation = { started = 0, inputs = {}, scripts = {}, outputs = {}, doubts = doubts, counted = 0 }
    run.started(test)
    run.finished(test, outcome)
  end
end

return unfollowed

-- Runs test files in one process of their runner's, and gives each its outcome.
local Layers = require("tcm.batch.layers")
local Observations = require("tcm.batch.observations")
local Progress = require("tcm.batch.progress")
local Start = require("tcm.batch.start")
local async = require("tcm.async")
local events = require("tcm.events")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local process = require("tcm.process")
local rehearse = require("tcm.batch.rehearsal")
local uv = require("luv")

local POLL_MS = 50

---@class Round one start of the runner
---@field runner BatchRunner
---@field run BatchRun
---@field paths string[] of its files, in order
---@field progress Progress
---@field layers? Layers
---@field is_cut? boolean tcm has ended it for the sake of one file
---@field had_errors? boolean of no file, before it was cut; later ones come of its workers being ended

---@param task Task
---@param ms integer
local function wait_at_most(task, ms)
  local timer = assert(uv.new_timer())
  async.await(function(resume)
    timer:start(ms, 0, resume)
    async.spawn(function() resume(task.ended:wait()) end)
  end)
  timer:close()
end

---@param round Round
---@param mailbox Mailbox
local function read_messages(round, mailbox)
  for _, line in ipairs(mailbox:lines()) do
    local type, file = round.progress:hear(line)
    if file and type == "started" and not file.announced then
      file.announced = true
      round.run.started(file.test)
    elseif file and type == "finished" and file.finished then
      round.run.ran(file.test, file.passed, file.ms)
    end
  end
end

---@param round Round
---@param trace Trace
local function rehearse_reported(round, trace)
  for file, thread in pairs(round.progress:take_reported()) do
    if file.passed and not (file.test.narrowed or round.is_cut) then rehearse(trace, file.test, thread) end
  end
end

---A runner can't end one file alone, and a failure's outcome is whole only once the runner has ended.
---@param round Round
---@param command Launch
local function cut_if_due(round, command)
  local run, unfinished, is_due = round.run, false, false
  for _, file in pairs(round.progress.files) do
    file.timed_out = run.timeout_ms and file.running > 0 and async.now() - file.since > run.timeout_ms or nil
    unfinished = unfinished or not file.finished
    if file.timed_out or run.bail and file.finished and not file.passed then is_due = true end
  end
  if not (is_due and unfinished) then return end
  round.is_cut, round.had_errors = true, round.progress.errors[1] ~= nil
  process.stop(function(running) return running.argv == command.argv end)
end

---@param codebase Codebase
---@param plan Plan
---@param round Round
---@return Trace
local function start_and_follow(codebase, plan, round)
  local run, times, depths = round.run, {}, {}
  for path, file in pairs(round.progress.files) do
    times[path], depths[path] = file.test.history and file.test.history.ms, run.depth_of(file.test)
  end
  local start <close> = Start.take(codebase, plan, run.depth, round.progress.files[round.paths[1]].test.env)
  local request = {
    files = round.paths,
    times = times,
    depths = depths,
    layers = round.layers and round.layers.names,
    workers = run.workers,
    whole = plan.narrowed and not plan.has_run or #round.paths == plan.covered_files,
    chosen = plan.globs ~= nil,
  }
  plan.has_run = true
  local task = async.spawn(start.run, start, request)
  repeat
    wait_at_most(task, POLL_MS)
    local ended = task.ended.values
    read_messages(round, start.mailbox)
    if not (ended or round.is_cut) then cut_if_due(round, start.command) end
    rehearse_reported(round, assert(start.trace))
  until ended
  return task:join()
end

---What the runner said went wrong that no file's own output explains.
---@param round Round
---@param exit Exit
---@return string?
local function trouble_of(round, exit)
  local unfinished, failed = false, false
  for _, file in pairs(round.progress.files) do
    unfinished, failed = unfinished or not file.finished, failed or not file.passed
  end
  if not (unfinished or round.progress.errors[1] or not (exit.ok or failed)) then return nil end
  local said = lists.concat(round.progress.errors, { exit.stdout, exit.stderr })
  return table.concat(said, "\n"):match("^%s*(.*%S)") or ("%s exited with %d"):format(round.runner.title, exit.code)
end

---@param round Round
---@param file BatchFile
---@param trouble? string
---@param blamed boolean some file did not finish, and the trouble is taken to be its own
---@return Outcome
local function outcome_of(round, file, trouble, blamed)
  local outcome = { passed = file.passed, ms = file.ms, timed_out = file.timed_out }
  local output = file.output
  if not file.finished then
    outcome.passed, outcome.ms = false, file.since and async.now() - file.since or 0
    local why = round.progress.planned and file.parts == 0 and "did not take this file for a test"
      or "did not finish this file"
    local note = file.timed_out and { ("tcm: it did not end within %g s"):format(round.run.timeout_ms / 1000) }
    output = lists.concat(output, note or { ("%s %s:"):format(round.runner.title, why), trouble })
  elseif trouble and not blamed and file.passed then
    outcome.passed = false
    output = lists.concat(output, { ("its tests passed, but %s failed:"):format(round.runner.title), trouble })
  end
  outcome.output = table.concat(output, "\n"):match("^%s*(.*%S)") or ""
  return outcome
end

---@param round Round
---@param exit Exit
local function tell_of_coverage(round, exit)
  if round.progress.coverage == false then
    events.notice("%s's coverage is off, as only some tests run; --fresh makes its report", round.runner.title)
  elseif round.progress.coverage and exit.stdout:find("%S") then
    events.emit { type = "output", text = exit.stdout:match("^(.*%S)") }
  end
end

---@param runner BatchRunner
---@param codebase Codebase
---@param plan Plan
---@param tests Test[]
---@param run BatchRun
---@return Test[] left those that did not finish because the round was cut
local function run_round(runner, codebase, plan, tests, run)
  local paths, by_path = {}, {}
  for index, test in ipairs(tests) do
    paths[index] = launch.file(codebase, test)
    by_path[paths[index]] = test
  end
  local round = { runner = runner, run = run, paths = paths, progress = Progress.new(codebase, by_path) }
  round.layers = runner.has_layers and not next(tests[1].env or {}) and Layers.find(codebase, plan) or nil
  local traced <close> = start_and_follow(codebase, plan, round)
  local exit, files = traced.exit, round.progress.files
  tell_of_coverage(round, exit)

  local trouble, left = trouble_of(round, exit), {}
  local blamed = lists.find(paths, function(path) return not files[path].finished end) ~= nil
  if round.had_errors then blamed = false end
  local observations = Observations.new(traced, round.progress, round.layers)
  for _, path in ipairs(paths) do
    local file = files[path]
    if file.finished or file.timed_out or not (exit.stopped or exit.interrupted) then
      local outcome = outcome_of(round, file, trouble, blamed)
      outcome.observation = observations:of(path)
      if not file.announced then run.started(file.test) end
      run.finished(file.test, outcome)
    else
      table.insert(left, file.test)
    end
  end
  return round.is_cut and left or {}
end

---Suites have variables that other tests don't, and a runner gives all its files the same.
---@param test Test
---@return string
local function environment_of(test)
  local env = test.env or {}
  return table.concat(
    lists.map(lists.sorted_keys(env), function(name) return ("%s=%s"):format(name, env[name]) end),
    "\0"
  )
end

---@param runner BatchRunner
---@param codebase Codebase
---@param plan Plan
---@param tests Test[] longest first
---@param run BatchRun
return function(runner, codebase, plan, tests, run)
  -- A checker of types reads every source, which would count for the other files of its round.
  local apart = not (plan.covered_files and (plan.narrowed or #tests == plan.covered_files)) and plan.type_tests or {}
  local groups, sorts = lists.group(
    tests,
    function(test) return (apart[launch.file(codebase, test)] and "types " or "") .. environment_of(test) end
  )
  for _, sort in ipairs(sorts) do
    local left = groups[sort]
    while left[1] and not run.is_stopped() do
      left = run_round(runner, codebase, plan, left, run)
    end
  end
end

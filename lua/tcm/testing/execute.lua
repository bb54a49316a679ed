-- The fourth step of a run: starts tests under the probe, again where a failure may not be theirs, and concludes them.
local async = require("tcm.async")
local events = require("tcm.events")
local lists = require("tcm.lists")
local process = require("tcm.process")
local record = require("tcm.testing.record")
local tcm = require("tcm")
local trace = require("tcm.trace")

---What one start of a test came to.
---@class Outcome
---@field passed boolean
---@field ms number
---@field output string
---@field timed_out? boolean
---@field observation? Observation

---How a runner is to run a batch, and where it reports.
---@class Batch
---@field workers integer
---@field env table<string, string>
---@field timeout_ms? number for each test
---@field depth string
---@field started fun(test: Test)
---@field ran fun(test: Test, passed: boolean, ms: number) for progress, where the outcome comes later
---@field finished fun(test: Test, outcome: Outcome)

---@param codebase Codebase
---@param test Test
---@param batch Batch
---@param exited fun(passed: boolean)
---@return Outcome
local function run_alone(codebase, test, batch, exited)
  local runner = test.plan.runner
  local launch = runner.command(codebase, test.plan, test)
  launch.env, launch.depth = lists.merge(launch.env, test.env), batch.depth
  launch.timeout_ms = batch.timeout_ms or launch.timeout_ms
  batch.started(test)
  local traced <close> = trace.run(codebase, launch)
  local exit = traced.exit
  local problem = exit.timed_out and ("it did not end within %g s"):format(launch.timeout_ms / 1000)
    or exit.signal and ("it was ended by signal %d"):format(exit.signal)
    or exit.ok and runner.failed and runner.failed(exit, test)
  local passed, output = exit.ok and not problem, exit.output or ""
  exited(passed)
  return {
    passed = passed,
    ms = exit.ms,
    output = problem and ("%s\ntcm: %s\n"):format(output, problem) or output,
    timed_out = exit.timed_out,
    observation = traced:observe(),
  }
end

---Whether a test may have run out of time only because V8's counters slowed its hot loop.
---@param job Job
---@param outcome Outcome
---@param depth string
---@return boolean
local function was_slowed(job, outcome, depth)
  if depth == "none" or not (outcome.timed_out or outcome.output:lower():find("timed? ?out")) then return false end
  local history = { ms = outcome.ms, counted = outcome.observation and outcome.observation.counted, depth = depth }
  return tcm.rules.coverage_depth(lists.merge(job.test, { history = history })) ~= "blocks"
end

---@param run TestRun
---@param job Job
---@param outcome Outcome
---@param depth string
local function conclude(run, job, outcome, depth)
  local result = job.result
  result.status, result.ms = outcome.passed and "passed" or "failed", outcome.ms
  result.flaky = outcome.passed and job.retries ~= nil or nil
  result.output = not outcome.passed and outcome.output or nil
  result.observation = run.options.watch and outcome.observation or nil
  record(run.codebase, job, outcome, depth)
  events.emit { type = "finished", result = result }
  if not outcome.passed and run.options.bail then
    run.stopped:fire()
    process.stop(function(_, context) return context.test_run == run end)
  end
end

---Runs the jobs once.
---@param run TestRun
---@param jobs Job[] of one plan and one depth
---@param held Slot[]
---@param release? fun() gives the slots back, if nothing will need them after a pass
---@return Job[] again
local function attempt(run, jobs, held, release)
  local codebase, options, again = run.codebase, run.options, {}
  local plan, depth, job_of, busy = jobs[1].test.plan, jobs[1].depth, {}, {}
  local tests = lists.map(jobs, function(job)
    job_of[job.test] = job
    return job.test
  end)
  local batch = { workers = #held, env = {}, depth = depth, timeout_ms = options.timeout and options.timeout * 1000 }

  function batch.started(test)
    local slot = lists.find(held, function(one) return not busy[one.index] end) or held[1]
    local result = job_of[test].result
    busy[slot.index], result.slot, result.started_ms = true, slot.index, async.now()
    events.emit { type = "started", name = test.name, slot = slot.index }
  end

  function batch.ran(test, passed, ms)
    busy[job_of[test].result.slot or 0] = nil
    events.emit { type = "ran", name = test.name, passed = passed, ms = ms }
  end

  function batch.finished(test, outcome)
    local job = job_of[test]
    busy[job.result.slot or 0] = nil
    if outcome.passed then return conclude(run, job, outcome, depth) end
    -- Cut short, it has neither passed nor failed.
    if run.stopped.values or process.interrupted() then return end
    if was_slowed(job, outcome, depth) then
      job.depth, job.counted = "none", outcome.observation and outcome.observation.counted
    elseif (job.retries or 0) < (options.retries or 0) then
      job.retries = (job.retries or 0) + 1
    else
      return conclude(run, job, outcome, depth)
    end
    again[#again + 1] = job
  end

  if plan.runner.batch and not tests[1].export then
    plan.runner.batch(codebase, plan, tests, batch)
  else
    local function start()
      return run_alone(codebase, tests[1], batch, function(passed) return passed and release and release() end)
    end
    local function is_stopped() return run.stopped.values or process.interrupted() end
    batch.finished(tests[1], plan.serial and require("tcm.testing.turns").run(tests[1], start, is_stopped) or start())
  end
  return again
end

---@param run TestRun
---@param jobs Job[] a batch, or one test
---@param held Slot[]
---@param release fun()
return function(run, jobs, held, release)
  async.context().test_run = run
  for _, job in ipairs(jobs) do
    job.depth = tcm.rules.coverage_depth(job.test)
  end
  while #jobs > 0 do
    local groups, depths = lists.group(jobs, function(job) return job.depth end)
    jobs = {}
    for _, depth in ipairs(depths) do
      jobs = lists.concat(jobs, attempt(run, groups[depth], held, release))
    end
  end
end

-- The fourth step of a run: starts tests under the probe, again where a failure may not be theirs, and concludes them.
local async = require("tcm.async")
local doubt = require("tcm.testing.doubt")
local events = require("tcm.events")
local lists = require("tcm.lists")
local process = require("tcm.process")
local record = require("tcm.testing.record")
local slots = require("tcm.slots")
local tcm = require("tcm")
local trace = require("tcm.trace")
local world = require("tcm.host.world")

local execute = {}

---What one start of a test came to.
---@class Outcome
---@field passed boolean
---@field ms number
---@field output string
---@field timed_out? boolean
---@field observation? Observation
---@field is_empty? boolean its runner found no test to run in it

---How a runner is to run a batch, and where it reports.
---@class BatchRun
---@field workers integer
---@field bail? boolean a failure may stop the run, so it is wanted at once
---@field is_stopped fun(): boolean
---@field timeout_ms? number for each test
---@field depth string
---@field depth_of fun(test: Test): string another only for a runner that `mixes_depths`
---@field started fun(test: Test)
---@field ran fun(test: Test, passed: boolean, ms: number) for progress, where the outcome comes later
---@field finished fun(test: Test, outcome: Outcome)

---Whether no more tests are to start.
---@param run TestRun
---@return boolean
function execute.is_stopped(run) return run.stopped.values ~= nil or process.interrupted() ~= nil end

---Starts no more tests, and ends those that run.
---@param run TestRun
function execute.stop(run)
  run.stopped:fire()
  process.stop(function(_, context) return context.test_run == run end)
end

---Whether a test may have run out of time only because V8's counters slowed its hot loop.
---@param job Job
---@param outcome Outcome
---@return boolean
local function was_slowed(job, outcome)
  if job.depth == "none" or not (outcome.timed_out or outcome.output:lower():find("timed? ?out")) then return false end
  local history = { ms = outcome.ms, counted = outcome.observation and outcome.observation.counted, depth = job.depth }
  return tcm.rules.coverage_depth(lists.merge(job.test, { history = history })) ~= "blocks"
end

---@param run TestRun
---@param job Job
---@param outcome Outcome
function execute.conclude(run, job, outcome)
  local result = job.result
  result.status, result.ms = outcome.passed and "passed" or "failed", outcome.ms
  result.flaky = outcome.passed and job.retries ~= nil or nil
  result.output = not outcome.passed and outcome.output or nil
  result.observation = run.options.watch and outcome.observation or nil
  record(run.codebase, job, outcome)
  if outcome.passed then doubt.note_pass(run.codebase, job) end
  events.emit { type = "finished", result = result }
  if not outcome.passed and run.options.bail then execute.stop(run) end
end

---Concludes a job, unless it deserves another start.
---@param run TestRun
---@param job Job
---@param outcome Outcome
---@return boolean again
local function weigh(run, job, outcome)
  if not outcome.passed then
    -- Cut short, it has neither passed nor failed.
    if execute.is_stopped(run) then return false end
    if was_slowed(job, outcome) then
      job.depth, job.counted = "none", outcome.observation and outcome.observation.counted
      return true
    end
    job.chance = doubt.next_chance(run, job, outcome)
    if job.chance then
      job.failure = outcome
      return false
    elseif (job.retries or 0) < (run.options.retries or 0) then
      job.retries, job.was_gathered = (job.retries or 0) + 1, nil
      return true
    end
  end
  execute.conclude(run, job, outcome)
  return false
end

---@param job Job
---@param slot Slot
local function announce(job, slot)
  job.result.slot, job.result.started_ms = slot.index, job.standby and job.standby.went_ms or async.now()
  events.emit { type = "started", name = job.name, slot = slot.index }
end

---@param run TestRun
---@return number?
local function timeout_ms(run) return run.options.timeout and run.options.timeout * 1000 end

---@param run TestRun
---@param job Job
---@return TracedLaunch
local function launch_of(run, job)
  local test = job.test
  local launch = test.plan.runner.command(run.codebase, test.plan, test) --[[@as TracedLaunch]]
  job.depth = job.depth or tcm.rules.coverage_depth(test)
  launch.env, launch.depth = lists.merge(launch.env, test.env), job.depth
  launch.timeout_ms = timeout_ms(run) or launch.timeout_ms
  return launch
end

---Call it before tests of these plans start.
---@param run TestRun
---@param plans Plan[]
function execute.prepare(run, plans)
  for _, plan in ipairs(plans) do
    if plan.runner.prepare then plan.runner.prepare(run.codebase, plan) end
  end
  -- What was written before the run must not seem to have changed during it. Deciding has mostly taken long enough.
  if world.now() // 1000000 <= run.built_at then world.settle() end
end

---Starts a test's Node while others still hold the slots, for `execute.one` to let it go on.
---@param run TestRun
---@param job Job
function execute.stand_by(run, job)
  local launch = launch_of(run, job)
  job.standby = require("tcm.trace.standby").start(run.codebase, launch)
end

---The tests that have handed on their slots, and still hold descriptors.
---@type table<Job, true>
local leaving = {}

---Gives a slot back once the last of a test's code has run, while its Node is still exiting.
---@param run TestRun
---@param job Job
---@param release fun()
local function hand_on(run, job, release)
  -- With one slot, a test may count on the last one's ports being free. And --bail needs the verdict first.
  if slots.budget() == 1 or run.options.bail or #lists.keys(leaving) >= slots.spare() then return end
  leaving[job] = true
  release()
end

---@param run TestRun
---@param job Job
---@param release? fun()
---@return Outcome
local function run_process(run, job, release)
  local test, runner = job.test, job.test.plan.runner
  local standby = job.standby
  job.standby = nil
  for other in pairs(run.running) do
    if other.test.plan == test.plan then
      job.had_company, other.had_company = true, true
    end
  end
  run.running[job] = true
  local on_leaving = release and function() hand_on(run, job, release) end
  local traced <close> = standby and standby:run(on_leaving) or trace.run(run.codebase, launch_of(run, job))
  run.running[job], leaving[job] = nil, nil

  local exit = traced.exit
  local problem = exit.timed_out and ("it did not end within %g s"):format(traced.launch.timeout_ms / 1000)
    or exit.signal and ("it was ended by signal %d"):format(exit.signal)
    or exit.ok and runner.failed and runner.failed(exit, test)
  local passed, output = exit.ok and not problem, exit.output or ""
  -- The next test starts while this one is recorded.
  if passed and release then release() end
  return {
    passed = passed,
    ms = exit.ms,
    output = problem and ("%s\ntcm: %s\n"):format(output, problem) or output,
    timed_out = exit.timed_out,
    observation = traced:observe(),
    is_empty = passed and runner.is_empty and runner.is_empty(exit, test),
  }
end

---Runs a test in a process of its own.
---@param run TestRun
---@param job Job
---@param held Slot[]
---@param release? fun() gives the slot back, which may be before the verdict
function execute.one(run, job, held, release)
  repeat
    held[1] = held[1] or slots.acquire(run.codebase, job.name, run.stopped)
    if execute.is_stopped(run) then return end
    announce(job, held[1])
  until not weigh(run, job, run_process(run, job, release))
end

---Runs files that failed apart in one process with their siblings. One that fails again shows its own failure.
---@param run TestRun
---@param jobs Job[] of one plan
---@param held Slot[]
function execute.together(run, jobs, held)
  local up_to, tests = 0, lists.map(jobs, function(job) return job.test end)
  for _, job in ipairs(jobs) do
    if job.chance == "after" then up_to = math.max(up_to, job.test.place) end
    job.chance, job.was_gathered, job.depth = nil, true, jobs[1].depth
    announce(job, held[1])
  end
  local gathering = tests[1].plan.runner.together(run.codebase, tests, up_to)
  local launch, limit = gathering.launch, timeout_ms(run) ---@cast launch TracedLaunch
  launch.env, launch.depth = lists.merge(launch.env, tests[1].env), jobs[1].depth
  launch.timeout_ms = limit and limit * gathering.files
  local traced <close> = trace.run(run.codebase, launch)
  local verdicts = gathering.verdicts(traced.exit)
  for _, job in ipairs(jobs) do
    local outcome = verdicts[job.test]
        and { passed = true, ms = traced.exit.ms / #jobs, output = "", observation = traced:observe() }
      or assert(job.failure)
    if weigh(run, job, outcome) then execute.one(run, job, held) end
  end
end

---@param run TestRun
---@param jobs Job[] of one plan, and of depths that go together
---@param held Slot[]
---@return Job[] again
local function run_batch(run, jobs, held)
  local job_of, busy, again = {}, {}, {}
  local tests = lists.map(jobs, function(job)
    job_of[job.test] = job
    return job.test
  end)
  local function vacate(test)
    local index = job_of[test].result.slot
    if busy[index] == test then busy[index] = nil end
  end
  tests[1].plan.runner.batch(run.codebase, tests[1].plan, tests, {
    workers = #held,
    bail = run.options.bail,
    is_stopped = function() return execute.is_stopped(run) end,
    depth = lists.find(jobs, function(job) return job.depth == "blocks" end) and "blocks" or jobs[1].depth,
    depth_of = function(test) return job_of[test].depth end,
    timeout_ms = timeout_ms(run),
    started = function(test)
      local slot = lists.find(held, function(one) return not busy[one.index] end) or held[1]
      busy[slot.index] = test
      announce(job_of[test], slot)
    end,
    ran = function(test, passed, ms)
      vacate(test)
      events.emit { type = "ran", name = test.name, passed = passed, ms = ms }
    end,
    finished = function(test, outcome)
      vacate(test)
      if weigh(run, job_of[test], outcome) then table.insert(again, job_of[test]) end
    end,
  })
  return again
end

---Hands the tests of one plan to their runner.
---@param run TestRun
---@param jobs Job[]
---@param held Slot[]
function execute.batch(run, jobs, held)
  -- A runner's own coverage report is true only if all its files run together.
  local plan = jobs[1].test.plan
  local together = plan.covered_files and (plan.narrowed or #jobs == plan.covered_files)
  while jobs[1] do
    local groups, depths = lists.group(jobs, function(job)
      job.depth = job.depth or together and "blocks" or tcm.rules.coverage_depth(job.test)
      return plan.runner.mixes_depths and job.depth == "functions" and "blocks" or job.depth
    end)
    jobs = {}
    for _, depth in ipairs(depths) do
      jobs = lists.concat(jobs, run_batch(run, groups[depth], held))
    end
  end
end

return execute

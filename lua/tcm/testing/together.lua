-- All files of a plan in one process, as Mocha and tape would run them. That is their runner's own verdict, and often
-- much the quicker way, but a pass there depends on all that any of the files did.
local decide = require("tcm.testing.decide")
local doubt = require("tcm.testing.doubt")
local events = require("tcm.events")
local execute = require("tcm.testing.execute")
local lists = require("tcm.lists")
local once = require("tcm.testing.once")
local tcm = require("tcm")

local together = {}

-- tape prints a line for each assertion, and the failures may stand anywhere among them.
local OUTPUT_BYTES = 16 << 20
local LONGEST_START_MS = 1000
local IN_ONE_PROCESS = "tcm: it failed in one process with the other files, as its runner has them"

---@param plan Plan
---@return string
local function name_of(plan) return ("all files of %s in one %s"):format(plan.package.name, plan.runner.name) end

---@param plan Plan
---@return string
local function key_of(plan) return "time together " .. require("tcm.host.hash").hex(plan.recipe) end

---@class Together
---@field exit Exit
---@field verdicts table<Test, boolean>
---@field observation Observation

---@param run TestRun
---@param jobs Job[] all of one plan
---@param depth string
---@param env? table<string, string|false>
---@return Together
local function start(run, jobs, depth, env)
  local codebase, plan, observation = run.codebase, jobs[1].test.plan, {}
  local gathering = plan.runner.together(codebase, lists.map(jobs, function(job) return job.test end), 0)
  local launch = lists.merge(gathering.launch, { depth = depth, output_limit = OUTPUT_BYTES })
  launch.env = lists.merge(launch.env, env)
  local exit = once.run(run, name_of(plan), launch, jobs, function()
    local traced <close> = require("tcm.trace").run(codebase, launch --[[@as TracedLaunch]])
    observation = traced:observe()
    return traced.exit
  end)
  -- Where a pass of all together would not be kept, it can't take the place of theirs.
  local is_doubted = lists.find(observation.doubts, function(one) return one.reason ~= "changed" end)
  if exit.ok or is_doubted then
    codebase.store:set(key_of(plan), tostring(is_doubted and math.maxinteger or exit.ms))
  end
  local verdicts, output = gathering.verdicts(exit)
  return { exit = lists.merge(exit, { output = output }), verdicts = verdicts, observation = observation }
end

---Fails the files that failed there, whatever passes they had. The first shows the runner's output.
---@param run TestRun
---@param jobs Job[]
---@param done Together
---@return boolean any
local function fail(run, jobs, done)
  local failed = lists.filter(jobs, function(job) return done.verdicts[job.test] == false end)
  local passed_apart = lists.filter(failed, function(job) return job.result.status == "passed" end)
  for _, job in ipairs(passed_apart) do
    job.forced = job.forced and job.held ~= nil -- A pass that it has only just earned is no kept pass that fails.
  end
  decide.look_up(run.codebase, passed_apart)
  for index, job in ipairs(failed) do
    if not decide.is_stale(job) then job.result.reason = "it ran with the other files" end
    local output = index == 1 and done.exit.output .. IN_ONE_PROCESS
      or ("%s; see %s"):format(IN_ONE_PROCESS, failed[1].name)
    execute.conclude(run, job, { passed = false, ms = done.exit.ms / #jobs, output = output })
  end
  if failed[1] and run.codebase.has_cache then require("tcm.cache").flush() end
  return failed[1] ~= nil
end

---Sees whether files that have passed apart also pass together.
---@param run TestRun
---@param jobs Job[] all of one plan
---@return boolean passed
---@return Result? failure unless files have failed for it
function together.check(run, jobs)
  -- A coverage report has these tests already.
  local done, plan = start(run, jobs, "none", { NODE_V8_COVERAGE = false }), jobs[1].test.plan
  if done.exit.ok or fail(run, jobs, done) then return done.exit.ok end
  return false, once.failure(name_of(plan), plan, done.exit)
end

---@param run TestRun
---@param job Job
---@return number? ms what it takes apart, if it may be run with the others instead
local function time_apart(run, job)
  -- A suite, and a test of no project code, must show by themselves what they execute.
  if not decide.is_stale(job) or job.test.kind == "suite" or (job.runs[1] or {}).idle then return nil end
  local last = doubt.last_pass(run.codebase, job)
  -- --fresh is the way back to a result of its own, and a shared cache wants that.
  local is_renewed = last and run.options.fresh and (last.was_joined or not job.held or run.codebase.has_cache)
  return last and not is_renewed and last.ms or nil
end

---Until it has been measured, the time of a middling file is taken for the start-up, which they would share.
---@param codebase Codebase
---@param jobs Job[] all of one plan
---@return number ms
local function time_together(codebase, jobs)
  local measured = tonumber(codebase.store:get(key_of(jobs[1].test.plan)) or "")
  if measured then return measured end
  local times = lists.map(jobs, function(job) return (doubt.last_pass(codebase, job) or { ms = 0 }).ms end)
  table.sort(times)
  local start_ms = math.min(times[#times // 2 + 1], LONGEST_START_MS)
  local total = start_ms
  for _, ms in ipairs(times) do
    total = total + math.max(ms - start_ms, 0)
  end
  return total
end

---The stale jobs to run together, if that is worth it.
---@param run TestRun
---@param jobs Job[] all of one plan
---@return Job[]
local function worth_joining(run, jobs)
  -- These options are about single files.
  if run.options.timeout or (run.options.retries or 0) > 0 then return {} end
  local apart_ms = 0
  local joined = lists.filter(jobs, function(job)
    local ms = time_apart(run, job)
    apart_ms = apart_ms + (ms or 0)
    return ms
  end)
  -- If they are to run together anyway, that is all that the passes which hold need.
  if not joined[1] or run.options.fresh and tcm.rules.runs_as_a_whole(run.options) then return joined end
  apart_ms = apart_ms / require("tcm.slots").budget()
  return tcm.rules.runs_together(#joined, apart_ms, time_together(run.codebase, jobs)) and joined or {}
end

---@param run TestRun
---@param job Job
---@param observation Observation
---@param ms number
local function pass(run, job, observation, ms)
  if job.held then -- That pass is finer than this one would be, and stays.
    job.result.status, job.result.ms = "passed", ms
    events.emit { type = "finished", result = job.result }
  elseif not observation.doubts[1] then
    job.depth, job.was_joined = tcm.rules.coverage_depth(job.test), true
    observation = lists.merge(observation, { counted = 0 }) -- The counts are not this file's alone.
    execute.conclude(run, job, { passed = true, ms = ms, output = "", observation = observation })
  end
end

---Runs all files at once in place of the stale ones apart, if the rule says so. Those that get no verdict, or no pass
---to keep, stay stale.
---@param run TestRun
---@param jobs Job[] all of one plan
---@return boolean? passed nil if they did not run
function together.instead(run, jobs)
  local joined, depth = worth_joining(run, jobs), "none"
  if not joined[1] then return nil end
  for _, job in ipairs(joined) do
    if not job.held and depth ~= "functions" then depth = tcm.rules.coverage_depth(job.test) end
  end
  require("tcm.host.world").settle()
  local done = start(run, jobs, depth)
  for _, job in ipairs(joined) do
    if done.verdicts[job.test] then pass(run, job, done.observation, done.exit.ms / #jobs) end
  end
  -- V8's counters may be what made a test too slow, and apart it gets a chance without them.
  local output = done.exit.output:lower()
  if depth == "none" or not (output:find("timeout of %d") or output:find("timed out")) then fail(run, jobs, done) end
  return done.exit.ok
end

return together

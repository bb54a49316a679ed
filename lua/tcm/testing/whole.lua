-- What only a run of all files at once can tell: the script's coverage report with its thresholds, and whether files
-- that Mocha or tape would run in one process get in each other's way. It follows the tests, once all have passed.
local async = require("tcm.async")
local events = require("tcm.events")
local lists = require("tcm.lists")
local tcm = require("tcm")

local NOT_FOUND = 127
local AMONG_OTHERS = "tcm: it passes alone, but fails in one process with the other files, as its runner has them"

---@param run TestRun
---@param name string
---@param launch Launch
---@param jobs Job[] whose files it runs
---@param start fun(launch: Launch): Exit
---@return Exit
local function under_a_slot(run, name, launch, jobs, start)
  launch.timeout_ms = run.options.timeout and run.options.timeout * 1000 * #jobs
  for _, job in ipairs(jobs) do
    launch.env = job.test.env and lists.merge(launch.env, job.test.env) or launch.env
  end
  local slot <close> = require("tcm.slots").acquire(run.codebase, name)
  local began, exit = async.now(), start(launch)
  for _ = 1, run.options.retries or 0 do
    if not exit.ok and not exit.interrupted then exit = start(launch) end
  end
  if exit.code ~= NOT_FOUND then
    events.emit { type = "work", name = name, slot = slot.index, started_ms = began, ms = exit.ms }
  end
  return exit
end

---Runs the script's coverage tool as it is written. The probe stays out, so that the report is the tool's own.
---@param run TestRun
---@param step Preparation
---@param jobs Job[]
---@return Exit? exit unless the tool is not installed
local function report_coverage(run, step, jobs)
  local launch = { argv = { "/bin/sh", "-c", step.script }, cwd = step.folder, env = step.env }
  local exit = under_a_slot(run, step.name, launch, jobs, require("tcm.process").run)
  local output = "\n" .. (exit.output or "")
  if exit.code == NOT_FOUND then
    return events.notice("%s is left out: %s", step.name, output:match("[^\n]*not found") or "a program is missing")
  end
  -- A report starts with a rule. What stands before that is the tests' own output.
  local report = exit.ok and output:match("\n([^%w\n]*[-=][-=][-=][-=][-=][-=].*%S)")
  if report then events.emit { type = "output", text = report } end
  return exit
end

---Runs the files of one plan in one process, and fails those that fail there.
---@param run TestRun
---@param name string
---@param jobs Job[]
---@return Exit
---@return boolean is_explained by a file's failure
local function run_together(run, name, jobs)
  local codebase, tests = run.codebase, lists.map(jobs, function(job) return job.test end)
  local gathering = tests[1].plan.runner.together(codebase, tests, 0)
  local exit = under_a_slot(run, name, lists.merge(gathering.launch, { depth = "none" }), jobs, function(launch)
    local traced <close> = require("tcm.trace").run(codebase, launch --[[@as TracedLaunch]])
    return traced.exit
  end)
  local verdicts, output = gathering.verdicts(exit)
  local failed = lists.filter(jobs, function(job) return verdicts[job.test] == false end)
  -- The passes to drop are those that they have earned just now.
  require("tcm.testing.decide").look_up(codebase, failed)
  for index, job in ipairs(failed) do
    job.forced, job.result.reason = false, "it ran with the other files"
    local outcome = { passed = false, ms = job.result.ms, output = (index == 1 and output or "") .. AMONG_OTHERS }
    require("tcm.testing.execute").conclude(run, job, outcome)
  end
  if failed[1] and codebase.has_cache then require("tcm.cache").flush() end
  return lists.merge(exit, { output = output }), failed[1] ~= nil
end

---A failure that is no single file's.
---@param name string
---@param plan Plan
---@param exit Exit
---@return Result
local function failure_of(name, plan, exit)
  local test = { name = name, file = plan.package.prefix .. "package.json", kind = "definition", plan = plan }
  local result = { test = test, name = name, kind = test.kind, status = "failed", reason = "", is_whole = true }
  result.ms, result.output = exit.ms, exit.output
  return result
end

---@param job Job
---@return Plan|false plan if its runner would have its files share a process
local function sharing_plan(job) return job.test.siblings ~= nil and job.test.plan end

---@param run TestRun
---@param jobs Job[] of one whole
---@return boolean passed
---@return Result? failure unless files have failed for it
local function check(run, jobs)
  local coverage = jobs[1].test.plan.coverage
  local covered = coverage and report_coverage(run, coverage, jobs)
  if covered and covered.ok then return true end
  local groups, plans = lists.group(lists.filter(jobs, sharing_plan), sharing_plan)
  for _, plan in ipairs(plans) do
    local name = ("all files of %s in one %s"):format(plan.package.name, plan.runner.name)
    local exit, is_explained = run_together(run, name, groups[plan])
    if not exit.ok then return false, not is_explained and failure_of(name, plan, exit) or nil end
  end
  return not covered, covered and failure_of(coverage.name, jobs[1].test.plan, covered)
end

---@param jobs Job[]
---@return integer? ran nil if one has not passed, or only in part
local function count_passes(jobs)
  local ran = 0
  for _, job in ipairs(jobs) do
    local status = job.result.status
    if job.test.narrowed or status ~= "passed" and status ~= "kept" then return nil end
    ran = ran + (status == "passed" and 1 or 0)
  end
  return ran
end

---@param run TestRun
---@param all Job[] those of plans that are part of a whole
---@param results Result[] gets the failures that are no file's
return function(run, all, results)
  local groups, wholes = lists.group(all, function(job) return job.test.plan.whole end)
  for _, whole in ipairs(wholes) do
    local jobs, store = groups[whole], run.codebase.store
    local ran = #jobs == whole.tests and count_passes(jobs)
    -- A failure is never kept: it is tried again in each run, whatever else runs.
    local key = ("fails as a whole %s %s"):format(jobs[1].test.plan.folder, jobs[1].test.plan.script)
    local has_failed = store:get(key) == "yes"
    if ran and (has_failed or tcm.rules.runs_as_a_whole(ran, #jobs)) then
      local passed, failure = check(run, jobs)
      if passed == has_failed then store:set(key, passed and "no" or "yes") end
      if require("tcm.process").interrupted() then return end
      if failure then events.emit { type = "finished", result = failure } end
      results[#results + 1] = failure
    end
  end
end

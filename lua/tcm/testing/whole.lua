-- What takes all tests of a plan at once: their run in one process, as Mocha and tape would have it, and the script's
-- coverage report with its thresholds.
local async = require("tcm.async")
local events = require("tcm.events")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local tcm = require("tcm")

local whole = {}

---The jobs by the whole that they belong to, where the run has every test of it, and each in full.
---@param jobs Job[]
---@param field "coverage"|"company"
---@return Job[][]
local function complete(jobs, field)
  local groups, keys = lists.group(
    lists.filter(jobs, function(job) return job.test.plan[field] and not job.test.narrowed end),
    function(job) return job.test.plan[field] end
  )
  return lists.map(keys, function(key) return #groups[key] == key.tests and groups[key] or nil end)
end

---@param jobs Job[]
---@param status string
---@return integer
local function count(jobs, status)
  return #lists.filter(jobs, function(job) return job.result.status == status end)
end

---Where it is noted that a whole is owed: it failed, or a test's failure kept it from running.
---@param jobs Job[]
---@param field string
---@return string
local function key_of(jobs, field)
  local plan = jobs[1].test.plan
  return ("%s owed %s %s"):format(field, hash.hex(plan.recipe), plan.folder)
end

---@param run TestRun
---@param jobs Job[] of one company
local function try_together(run, jobs)
  local passed = require("tcm.testing.together").instead(run, jobs)
  jobs[1].test.plan.company.has_passed = passed
  if passed ~= nil then run.codebase.store:set(key_of(jobs, "company"), tostring(not passed)) end
end

---Before the stale tests start: runs those together for which that is much quicker.
---@param run TestRun
---@param jobs Job[]
function whole.before(run, jobs)
  local groups = lists.filter(complete(jobs, "company"), function(group) return count(group, "stale") > 1 end)
  async.join(lists.map(groups, function(group) return async.spawn(try_together, run, group) end))
end

---Runs the script's coverage tool as it is written. The probe stays out, so that the report is the tool's own.
---@param run TestRun
---@param jobs Job[]
---@return boolean passed
---@return Result? failure
local function report_coverage(run, jobs)
  local once, plan = require("tcm.testing.once"), jobs[1].test.plan
  local step = assert(plan.coverage)
  local launch = { argv = { "/bin/sh", "-c", step.script }, cwd = step.folder, env = step.env }
  local exit = once.run(run, step.name, launch, jobs, require("tcm.process").run)
  local output = "\n" .. (exit.output or "")
  if exit.code == once.NOT_FOUND then
    events.notice("%s is left out: %s", step.name, output:match("[^\n]*not found") or "a program is missing")
    return true
  end
  if not exit.ok then return false, once.failure(step.name, plan, exit) end
  -- A report starts with a rule. What stands before that is the tests' own output.
  local report = output:match("\n([^%w\n]*[-=][-=][-=][-=][-=][-=].*%S)")
  if report then events.emit { type = "output", text = report } end
  return true
end

---@param run TestRun
---@param jobs Job[]
---@return boolean passed
---@return Result? failure
local function check_company(run, jobs)
  if jobs[1].test.plan.company.has_passed then return true end
  return require("tcm.testing.together").check(run, jobs)
end

---@param run TestRun
---@param jobs Job[]
---@param key string
---@param check fun(run: TestRun, jobs: Job[]): boolean, Result?
---@return Result? failure
local function check_if_due(run, jobs, key, check)
  local store, passed, failed = run.codebase.store, count(jobs, "passed"), count(jobs, "failed")
  local is_owed = store:get(key) == "true"
  if not (is_owed or tcm.rules.runs_as_a_whole(passed + failed, #jobs)) then return nil end
  local holds, failure = false, nil
  if passed + count(jobs, "kept") == #jobs then
    holds, failure = check(run, jobs)
  end
  if holds == is_owed then store:set(key, tostring(not holds)) end
  return not require("tcm.process").interrupted() and failure or nil
end

---After the tests: runs each whole that is owed or that the rule wants, if all its tests have passed.
---@param run TestRun
---@param jobs Job[]
---@param results Result[] gets the failures that are no file's
function whole.after(run, jobs, results)
  local function check_all(field, check)
    for _, group in ipairs(complete(jobs, field)) do
      local failure = check_if_due(run, group, key_of(group, field), check)
      if failure then events.emit { type = "finished", result = failure } end
      results[#results + 1] = failure
    end
  end
  check_all("company", check_company)
  check_all("coverage", report_coverage)
end

return whole

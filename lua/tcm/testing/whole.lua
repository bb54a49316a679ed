-- What takes all tests of a plan at once: their run in one process, as Mocha and tape would have it, and the script's
-- coverage report with its thresholds.
local async = require("tcm.async")
local events = require("tcm.events")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local tcm = require("tcm")

local whole = {}

local BRING_COUNTS = 'cp -R %s/. "$NODE_V8_COVERAGE"'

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

---Where it is noted that a whole has failed. That is never kept: it is due again in each run, whatever else runs.
---@param jobs Job[]
---@param field string
---@return string
local function key_of(jobs, field)
  local plan = jobs[1].test.plan
  return ("%s failed %s %s"):format(field, hash.hex(plan.recipe), plan.folder)
end

---@param run TestRun
---@param jobs Job[] of one company
local function try_together(run, jobs)
  local passed = require("tcm.testing.together").instead(run, jobs)
  jobs[1].test.plan.company.has_passed = passed
  if passed ~= nil then run.codebase.store:set(key_of(jobs, "company"), tostring(not passed)) end
end

---Has Node write the counts of these tests, so that c8 can report them without a second run.
---@param jobs Job[] of one coverage
local function collect_counts(jobs)
  local plan = jobs[1].test.plan
  local coverage = assert(plan.coverage)
  if not (coverage.of_counts and require("tcm.packages").installed(plan.folder, "c8")) then return end
  coverage.counts = require("luv").fs_mkdtemp(require("tcm.scratch").template())
  for _, job in ipairs(jobs) do
    job.test.env = lists.merge(job.test.env, { NODE_V8_COVERAGE = coverage.counts })
  end
end

---Before the stale tests start: prepares for coverage, and runs those together for which that is much quicker.
---@param run TestRun
---@param jobs Job[]
function whole.before(run, jobs)
  for _, group in ipairs(run.options.watch and {} or complete(jobs, "coverage")) do
    if count(group, "stale") == #group then collect_counts(group) end
  end
  local groups = lists.filter(complete(jobs, "company"), function(group) return count(group, "stale") > 1 end)
  async.join(lists.map(groups, function(group) return async.spawn(try_together, run, group) end))
end

---Runs the script's coverage tool: on the counts that the tests left, or else as it is written, without the probe.
---@param run TestRun
---@param jobs Job[]
---@return boolean passed
---@return Result? failure
local function report_coverage(run, jobs)
  local once, plan = require("tcm.testing.once"), jobs[1].test.plan
  local step = assert(plan.coverage)
  local launch = { argv = { "/bin/sh", "-c", step.counts and step.of_counts or step.script }, cwd = step.folder }
  launch.env = lists.merge(step.env, { NODE_V8_COVERAGE = false })
  launch.input = step.counts and BRING_COUNTS:format(require("tcm.discover.shell").quote(step.counts))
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
---@param field "coverage"|"company"
---@param check fun(run: TestRun, jobs: Job[]): boolean, Result?
---@return Result? failure
local function check_if_due(run, jobs, field, check)
  local store, key = run.codebase.store, key_of(jobs, field)
  local has_failed = store:get(key) == "true"
  local is_due = has_failed or jobs[1].test.plan[field].counts or tcm.rules.runs_as_a_whole(run.options)
  if not is_due or count(jobs, "passed") + count(jobs, "kept") < #jobs then return nil end
  local passed, failure = check(run, jobs)
  if passed == has_failed then store:set(key, tostring(not passed)) end
  return not require("tcm.process").interrupted() and failure or nil
end

---After the tests: runs each whole that is due, if all its tests have passed.
---@param run TestRun
---@param jobs Job[]
---@param results Result[] gets the failures that are no file's
function whole.after(run, jobs, results)
  ---@param failure? Result
  local function add(failure)
    if failure then events.emit { type = "finished", result = failure } end
    results[#results + 1] = failure
  end
  for _, group in ipairs(complete(jobs, "company")) do
    add(check_if_due(run, group, "company", check_company))
  end
  for _, group in ipairs(complete(jobs, "coverage")) do
    add(check_if_due(run, group, "coverage", report_coverage))
    local counts = group[1].test.plan.coverage.counts
    if counts then require("tcm.files").remove(counts) end
  end
end

return whole

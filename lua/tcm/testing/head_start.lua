-- After an edit, the longest stale test starts as soon as it is found, and runs while the others are decided.
local async = require("tcm.async")
local defer = require("tcm.defer")
local execute = require("tcm.testing.execute")
local lists = require("tcm.lists")
local slots = require("tcm.slots")

local head_start = {}

---Whether a test runs as it would, whatever is decided of the others.
---@param job Job
---@return boolean
local function stands_alone(job)
  local plan = job.test.plan
  return not (plan.runner.batch or plan.serial or plan.company or plan.coverage)
end

---@param jobs Job[] with their newest runs, if they have any
---@return Job[] candidates longest first
function head_start.candidates(jobs)
  local found = lists.filter(jobs, function(job) return job.runs[1] and stands_alone(job) end)
  table.sort(found, function(a, b) return a.runs[1].ms > b.runs[1].ms end)
  return found
end

---@param run TestRun
---@param job Job
local function start(run, job)
  async.context().test_run = run
  local held = { slots.try(run.codebase, job.name) }
  if not held[1] then return end
  -- What comes before the schedule may need a slot too, so this one must come free by itself.
  local _ <close> = defer(function() slots.release_all(held) end)
  execute.stand_by(run, job)
  if not job.standby then return end
  job.held_slots = held
  job.standby:go()
  job.standby:wait()
end

---Starts a stale test if a slot is free. The schedule then takes over its `standby` and its `held_slots`.
---@param run TestRun
---@param job Job
function head_start.give(run, job)
  execute.prepare(run, { job.test.plan })
  async.spawn(start, run, job)
end

return head_start

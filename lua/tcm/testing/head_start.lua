-- After an edit, the longest stale test starts as soon as it is found, and runs while the others are decided.
local async = require("tcm.async")
local defer = require("tcm.defer")
local execute = require("tcm.testing.execute")
local lists = require("tcm.lists")
local slots = require("tcm.slots")

local head_start = {}

---@class HeadStart
---@field job Job its `standby` is the test's process
---@field held Slot[]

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
  local head = { job = job, held = { slots.try(run.codebase, job.name) } }
  if not head.held[1] then return end
  -- What comes before the schedule may need a slot too, so this one must come free by itself.
  local _ <close> = defer(function() slots.release_all(head.held) end)
  execute.stand_by(run, job)
  if not job.standby then return end
  run.head_start = head
  job.standby:wait()
end

---Starts a stale test's Node if a slot is free. It loads nothing until `go`.
---@param run TestRun
---@param job Job
function head_start.get_ready(run, job)
  if slots.spare() < 0 then return end
  execute.prepare(run, { job.test.plan })
  async.spawn(start, run, job)
end

---@param run TestRun
function head_start.go(run)
  if run.head_start then run.head_start.job.standby:go() end
end

---Hands over the slot, which then stays held until the test has its verdict.
---@param head HeadStart
---@return Slot[] held none if the test has ended
function head_start.take_over(head)
  local held = head.held
  head.held = {}
  return held
end

---Ends the test if an error has kept the schedule from taking it over.
---@param run TestRun
function head_start.call_off(run)
  local standby = run.head_start.job.standby
  if not standby then return end
  execute.stop(run)
  standby:dismiss()
end

return head_start

-- The third step of a run: gives the stale tests their slots, longest first, alone or in their runner's batch.
local async = require("tcm.async")
local defer = require("tcm.defer")
local execute = require("tcm.testing.execute")
local head_start = require("tcm.testing.head_start")
local lists = require("tcm.lists")
local order = require("tcm.testing.order")
local slots = require("tcm.slots")

---One call of `tcm test`, as its later steps see it.
---@class TestRun
---@field codebase Codebase
---@field options table
---@field built_at integer when all that comes before the tests had run, in ms since 1970
---@field stopped Signal fires when no more tests are to start
---@field running table<Job, true> those that run in a process of their own
---@field head_start? HeadStart

---@param run TestRun
---@param what string
---@param most integer
---@return Slot[] held none once the run has stopped
local function take_slots(run, what, most)
  local held = { slots.acquire(run.codebase, what, run.stopped) }
  if execute.is_stopped(run) then
    held[1]:release()
    return {}
  end
  -- A batch that has just ended may still be giving back its other slots.
  if most > 1 then async.sleep(0) end
  for count = 2, most do
    held[count] = slots.try(run.codebase, what)
    if not held[count] then break end
  end
  return held
end

---@param job Job
---@return boolean
local function is_batched(job) return job.test.plan.runner.batch ~= nil and not job.test.export end

---@param run TestRun
---@param job Job
---@return boolean
local function has_head_start(run, job) return run.head_start ~= nil and run.head_start.job == job end

---Tests that share slots: a runner's batch, files that must run one at a time, or one test.
---@param run TestRun
---@param jobs Job[]
---@return Job[][] units one with a head start first, and then those of several tests, while slots are free
local function units_of(run, jobs)
  local groups, keys = lists.group(
    order.longest_first(run.codebase.root, jobs),
    function(job) return (is_batched(job) or job.test.plan.serial == true) and job.test.plan or job end
  )
  local batches, singles = {}, {}
  for _, key in ipairs(keys) do
    if has_head_start(run, groups[key][1]) then
      table.insert(batches, 1, groups[key])
    elseif #groups[key] > 1 then
      table.insert(batches, groups[key])
    else
      table.insert(singles, groups[key][1])
    end
  end
  return lists.concat(batches, lists.map(order.spread(singles, slots.budget()), function(job) return { job } end))
end

---@param run TestRun
---@param unit Job[]
---@param held Slot[]
local function work_on(run, unit, held)
  local _ <close> = defer(function(problem)
    if problem then run.stopped:fire() end
    slots.release_all(held)
  end)
  if is_batched(unit[1]) then return execute.batch(run, unit, held) end
  if unit[1].chance then return execute.together(run, unit, held) end
  for index, job in ipairs(unit) do
    execute.one(run, job, held, index == #unit and function() slots.release_all(held) end or nil)
  end
end

---@param run TestRun
---@param unit Job[]
---@return Slot[] held none once the run has stopped
local function slots_for(run, unit)
  local held = has_head_start(run, unit[1]) and head_start.take_over(run.head_start) or {}
  if held[1] then return held end
  local what = #unit == 1 and unit[1].name or ("%d tests under %s"):format(#unit, unit[1].test.plan.runner.name)
  return take_slots(run, what, is_batched(unit[1]) and #unit or 1)
end

---@param job Job
---@return Chance?
local function chance_of(job) return job.chance end

---@param job Job
---@return Plan
local function plan_of(job) return job.test.plan end

---Runs again, with nothing beside them, the tests whose failure may be tcm's doing.
---@param run TestRun
---@param jobs Job[]
local function give_chances(run, jobs)
  while lists.find(jobs, chance_of) do
    local lone = lists.find(jobs, function(job) return job.chance == "alone" end)
    if lone then
      lone.chance, lone.was_alone = nil, true
    end
    local groups, plans = lists.group(lists.filter(jobs, chance_of), plan_of)
    local unit = lone and { lone } or groups[plans[1]]
    local held = slots_for(run, unit)
    if not held[1] then return end
    async.spawn(work_on, run, unit, held):join()
  end
end

---Node's start-up is a large part of a small test, and can use the time in which the running ones wait.
---@param run TestRun
---@param unit Job[]
---@return table closing it ends that Node, unless its test has started
local function stand_by(run, unit)
  local job = unit[1]
  local is_next = not job.standby and next(run.running) and not execute.is_stopped(run)
  if is_next and #unit == 1 and not is_batched(job) and slots.budget() > 1 then execute.stand_by(run, job) end
  return defer(function()
    local standby = job.standby
    job.standby = nil
    if standby then standby:dismiss() end
  end)
end

---@param run TestRun
---@param jobs Job[]
local function schedule(run, jobs)
  execute.prepare(run, (select(2, lists.group(jobs, plan_of))))
  async.context().test_run = run
  local tasks = {}
  local function finish()
    async.join(tasks)
    tasks = {}
    give_chances(run, jobs)
  end
  for _, unit in ipairs(units_of(run, jobs)) do
    local _ <close> = stand_by(run, unit)
    local held = slots_for(run, unit)
    -- --bail has to know at once whether a failure stands.
    if run.options.bail and held[1] and lists.find(jobs, chance_of) then
      slots.release_all(held)
      finish()
      held = slots_for(run, unit)
    end
    tasks[#tasks + 1] = held[1] and async.spawn(work_on, run, unit, held)
  end
  finish()
end

---@param run TestRun
---@param jobs Job[]
---@return Task
return function(run, jobs) return async.spawn(schedule, run, jobs) end

-- The third step of a run: gives the stale tests their slots, longest first, alone or in their runner's batch.
local async = require("tcm.async")
local lists = require("tcm.lists")
local process = require("tcm.process")
local slots = require("tcm.slots")
local uv = require("luv")

---One call of `tcm test`, as its later steps see it.
---@class TestRun
---@field codebase Codebase
---@field options table
---@field stopped Signal fires when no more tests are to start

---Tests that never ran go first, as they may be the longest; among them, a larger file is the best guess.
---@param root string
---@param jobs Job[]
---@return Job[]
local function longest_first(root, jobs)
  local weights, sorted = {}, lists.concat(jobs)
  for _, job in ipairs(jobs) do
    local stat = not job.result.expected_ms and uv.fs_stat(root .. "/" .. job.test.file)
    weights[job] = job.result.expected_ms or 2 ^ 40 + (stat and stat.size or 0)
  end
  table.sort(sorted, function(a, b) return weights[a] > weights[b] or weights[a] == weights[b] and a.name < b.name end)
  return sorted
end

---@param run TestRun
---@param what string
---@param most integer
---@return Slot[] held none once the run has stopped
local function take_slots(run, what, most)
  local held = { slots.acquire(run.codebase, what, run.stopped) }
  if run.stopped.values or process.interrupted() then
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

---@param run TestRun
---@param jobs Job[]
---@return Job[][] units each a batch or one test; batches first, while all slots are free
local function units_of(run, jobs)
  local groups, keys = lists.group(
    longest_first(run.codebase.root, jobs),
    function(job) return job.test.plan.runner.batch and not job.test.export and job.test.plan or job end
  )
  local batches, singles = {}, {}
  for _, key in ipairs(keys) do
    table.insert(#groups[key] > 1 and batches or singles, groups[key])
  end
  return lists.concat(batches, singles)
end

---@param run TestRun
---@param unit Job[]
---@param held Slot[]
local function execute(run, unit, held)
  local function release()
    for _, slot in ipairs(table.move(held, 1, #held, 1, {})) do
      table.remove(held)
      slot:release()
    end
  end
  local _ <close> = setmetatable({}, {
    __close = function(_, problem)
      if problem then run.stopped:fire() end
      release()
    end,
  })
  require("tcm.testing.execute")(run, unit, held, release)
end

---@param run TestRun
---@param jobs Job[]
return function(run, jobs)
  local tasks = {}
  require("tcm.host.world").settle()
  for _, unit in ipairs(units_of(run, jobs)) do
    local what = #unit == 1 and unit[1].name or ("%d tests under %s"):format(#unit, unit[1].test.plan.runner.name)
    local held = take_slots(run, what, #unit)
    if #held == 0 then break end
    tasks[#tasks + 1] = async.spawn(execute, run, unit, held)
    -- Its next test could only wait, and would hold a slot meanwhile.
    if unit[1].test.plan.serial == true then tasks[#tasks].ended:wait() end
  end
  async.join(tasks)
end

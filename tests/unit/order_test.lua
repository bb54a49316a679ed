local check = require("check")
local lists = require("tcm.lists")
local order = require("tcm.testing.order")

local function spread(times, slots)
  local jobs = lists.map(times, function(ms) return { result = { expected_ms = ms > 0 and ms or nil } } end)
  return lists.map(order.spread(jobs, slots), function(job) return job.result.expected_ms or 0 end)
end

---How long a run takes in which each test gets the first free slot.
local function length_of(times, slots)
  local ends = {}
  for slot = 1, slots do
    ends[slot] = 0
  end
  for _, ms in ipairs(times) do
    ends[1] = ends[1] + ms
    table.sort(ends)
  end
  return ends[slots]
end

return {
  ["the longest tests follow each other on one of two slots"] = function()
    check.equal(spread({ 4, 3, 2, 2, 2, 2, 2, 2, 1 }, 2), { 4, 2, 2, 3, 2, 2, 2, 2, 1 })
  end,

  ["the longest go first with one slot, with too little other work, and while a time is unknown"] = function()
    check.equal(spread({ 4, 3, 2, 1 }, 1), { 4, 3, 2, 1 })
    check.equal(spread({ 9, 9, 1, 1, 1 }, 2), { 9, 9, 1, 1, 1 })
    check.equal(spread({ 0, 4, 3, 2, 2, 2, 2, 2, 2 }, 2), { 0, 4, 3, 2, 2, 2, 2, 2, 2 })
  end,

  ["a spread run is at most one of its shorter tests longer"] = function()
    math.randomseed(1)
    for _ = 1, 300 do
      local times, slots = {}, math.random(8)
      for index = 1, math.random(10, 80) do
        times[index] = math.random(10) ^ math.random(3)
      end
      table.sort(times, function(a, b) return a > b end)
      local ordered = spread(times, slots)
      assert(#ordered == #times and length_of(ordered, slots) <= length_of(times, slots) + times[slots + 1])
    end
  end,
}

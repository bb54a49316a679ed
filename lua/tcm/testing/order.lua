-- The order in which stale tests start.
local lists = require("tcm.lists")
local uv = require("luv")

local order = {}

-- The share of a run within which the spread tests are to end, which leaves room for wrong estimates.
local SPREAD_OVER = 0.8

---Tests that never ran go first, as they may be the longest; among them, a larger file is the best guess.
---@param root string
---@param jobs Job[]
---@return Job[]
function order.longest_first(root, jobs)
  local weights, sorted = {}, lists.concat(jobs)
  for _, job in ipairs(jobs) do
    local stat = not job.result.expected_ms and uv.fs_stat(root .. "/" .. job.test.file)
    weights[job] = job.result.expected_ms or 2 ^ 40 + (stat and stat.size or 0)
  end
  table.sort(sorted, function(a, b) return weights[a] > weights[b] or weights[a] == weights[b] and a.name < b.name end)
  return sorted
end

---@param ends number[]
---@param among integer
---@return integer slot the first to be free
local function first_free(ends, among)
  local first = 1
  for slot = 2, among do
    if (ends[slot] or 0) < (ends[first] or 0) then first = slot end
  end
  return first
end

---Gives the longest tests only half of the slots, as far as that does not make the run longer. Long tests tend to wait,
---and the others can use the CPU meanwhile.
---@param jobs Job[] longest first
---@param slots integer
---@return Job[]
function order.spread(jobs, slots)
  local total = 0
  for _, job in ipairs(jobs) do
    if not job.result.expected_ms then return jobs end
    total = total + job.result.expected_ms
  end
  local among, ends, starts, ranks = math.max(slots // 2, 1), {}, {}, {}
  for rank, job in ipairs(jobs) do
    local ms = job.result.expected_ms
    if (ends[first_free(ends, among)] or 0) + ms > SPREAD_OVER * total / slots then among = slots end
    local slot = first_free(ends, among)
    starts[job], ranks[job] = ends[slot] or 0, rank
    ends[slot] = starts[job] + ms
  end
  local sorted = lists.concat(jobs)
  table.sort(sorted, function(a, b) return starts[a] < starts[b] or starts[a] == starts[b] and ranks[a] < ranks[b] end)
  return sorted
end

return order

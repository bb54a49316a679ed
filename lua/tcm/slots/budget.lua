-- Which slots this run may take.
local errors = require("tcm.errors")
local files = require("tcm.files")
local path = require("tcm.path")

local budget = { MOST_SLOTS = 4095 }

---@param folder string of a cgroup
---@return number? cpus
local function quota_in(folder)
  local quota, period = (files.read(folder .. "/cpu.max") or ""):match("^(%d+) (%d+)")
  if not quota then
    quota = (files.read(folder .. "/cpu.cfs_quota_us") or ""):match("^%d+")
    period = quota and (files.read(folder .. "/cpu.cfs_period_us") or ""):match("^%d+")
  end
  return period and tonumber(quota) / tonumber(period)
end

---The tightest CPU quota of tcm's cgroup and those above it, in either version of cgroups.
---@param system string
---@return number cpus
local function cgroup_quota(system)
  local least = math.huge
  for controllers, group in (files.read(system .. "/proc/self/cgroup") or ""):gmatch("%d+:([^:\n]*):(/[^\n]*)") do
    local mount = controllers == "" and "/sys/fs/cgroup" or controllers:find("%f[%w]cpu%f[%W]") and "/sys/fs/cgroup/cpu"
    if mount then
      for folder in path.upwards(group) do
        least = math.min(least, quota_in(system .. mount .. folder) or math.huge)
      end
    end
  end
  return least
end

---One slot for each CPU that tcm may use, numbered after it: jobs that are pinned to different CPUs
---of one machine then don't wait for each other.
---@param system string the root of /proc and /sys; "" for the real ones
---@return integer[]
function budget.of_cpus(system)
  local allowed = (files.read(system .. "/proc/self/status") or ""):match("Cpus_allowed_list:%s*(%S+)")
  local online = files.read(system .. "/sys/devices/system/cpu/online")
  local last_online = tonumber(online and online:match("(%d+)%s*$")) or math.huge
  local most, numbers = cgroup_quota(system), {}
  for first, last in (allowed or "0"):gmatch("(%d+)%-?(%d*)") do
    local from = assert(tonumber(first))
    for cpu = from, math.min(tonumber(last) or from, last_online, budget.MOST_SLOTS - 1) do
      if #numbers < most then table.insert(numbers, cpu + 1) end
    end
  end
  return #numbers > 0 and numbers or { 1 }
end

---@return integer[] numbers of the slots
function budget.slots()
  local text = os.getenv("TCM_SUITE_SLOTS") or ""
  if text == "" then return budget.of_cpus("") end
  local count, numbers = tonumber(text:match("^%s*(%d+)%s*$")) or 0, {}
  if count < 1 then errors.mistake('TCM_SUITE_SLOTS must be a whole number from 1 up, not "%s"', text) end
  for number = 1, math.min(count, budget.MOST_SLOTS) do
    numbers[number] = number
  end
  return numbers
end

return budget

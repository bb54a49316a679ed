local budget = require("tcm.slots.budget")
local check = require("check")

local cases = {}

local function slots_of(folder, cpus, cgroups, limits)
  check.write(folder, { ["proc/self/status"] = "Cpus_allowed_list:\t" .. cpus .. "\n", ["proc/self/cgroup"] = cgroups })
  check.write(folder .. "/sys/fs/cgroup", limits)
  return budget.of_cpus(folder)
end

cases["slots are numbered after the CPUs allowed"] = function(folder)
  check.equal(slots_of(folder, "0,4-6", "0::/\n", { ["cpu.max"] = "max 100000\n" }), { 1, 5, 6, 7 })
end

cases["CPUs that are offline give no slot"] = function(folder)
  check.write(folder, { ["sys/devices/system/cpu/online"] = "0-2\n" })
  check.equal(slots_of(folder, "0-127", "", {}), { 1, 2, 3 })
end

cases["the tightest quota above the cgroup holds, rounded up"] = function(folder)
  local limits = { ["a/cpu.max"] = "150000 100000\n", ["a/b/cpu.max"] = "400000 100000\n" }
  check.equal(slots_of(folder, "0-7", "0::/a/b\n", limits), { 1, 2 })
end

cases["a quota of cgroups 1 holds, also in a container that sees its own as the root"] = function(folder)
  local limits = { ["cpu/cpu.cfs_quota_us"] = "30000\n", ["cpu/cpu.cfs_period_us"] = "100000\n" }
  check.equal(slots_of(folder, "0-7", "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n", limits), { 1 })
  check.equal(#slots_of(folder, "0-7", "2:cpu:/\n", { ["cpu/cpu.cfs_quota_us"] = "-1\n" }), 8)
end

return cases

-- What following reads costs, without coverage: the CPU time of test files under the probe, and by themselves.
-- In a project's folder: tcm-lua reads.lua ROUNDS FILE...
local files = require("tcm.files")
local process = require("tcm.process")
local trace = require("tcm.trace")

local TICK_MS = 10

local function children_ms()
  local user, system = files.read("/proc/self/stat"):match("^.*%)" .. (" %S+"):rep(13) .. " (%d+) (%d+)")
  return (user + system) * TICK_MS
end

local rounds, tests = tonumber((...)), { select(2, ...) }
local codebase <close> = require("tcm.codebase").open()
local ways = {
  plain = function(launch) return process.run(launch) end,
  followed = function(launch)
    local traced <close> = trace.run(codebase, launch)
    traced:observe()
    return traced.exit
  end,
}

local spent, own = { plain = 0, followed = 0 }, { plain = 0, followed = 0 }
for round = 1, rounds do
  for _, file in ipairs(tests) do
    for _, way in ipairs(round % 2 == 0 and { "plain", "followed" } or { "followed", "plain" }) do
      local before, clock = children_ms(), os.clock()
      local exit = ways[way] { argv = { "node", file }, cwd = codebase.root, depth = "none" }
      assert(exit.ok, exit.output)
      spent[way], own[way] = spent[way] + children_ms() - before, own[way] + (os.clock() - clock) * 1000
    end
  end
end

local runs = rounds * #tests
for _, way in ipairs { "plain", "followed" } do
  print(("%-8s  %.1f ms a test, and %.1f ms in tcm"):format(way, spent[way] / runs, own[way] / runs))
end
print(("ratio     %.3f"):format((spent.followed + own.followed) / (spent.plain + own.plain)))

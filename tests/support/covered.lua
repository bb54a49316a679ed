-- covered.lua LAUNCH: runs a launch, given as JSON, under the probe, and prints what was covered as JSON.
local async = require("tcm.async")
local coverage = require("tcm.coverage")
local json = require("tcm.json")
local lists = require("tcm.lists")

local launch = json.decode((...))

local function describe(observation)
  local scripts = lists.map(observation.scripts, function(script)
    local takes = lists.map(script.takes, function(take)
      local ranges = {}
      for start, stop, count, flags in coverage.ranges(take) do
        table.insert(ranges, { start, stop, count, flags })
      end
      return ranges
    end)
    return lists.merge(script, { takes = takes, stamp = "" })
  end)
  local read = lists.filter(observation.inputs, function(input) return input.kind == "content" end)
  return {
    scripts = scripts,
    read = lists.map(read, function(input) return input.name end),
    doubts = lists.map(observation.doubts, function(doubt) return doubt.reason end),
    counted = observation.counted,
  }
end

async.run(function()
  local codebase = require("tcm.codebase").open(launch.cwd)
  require("tcm.host.world").settle()
  local trace <close> = require("tcm.trace").run(codebase, launch)
  local sections = {}
  for _, section in ipairs(launch.sections or {}) do
    sections[section] = describe(trace:observe(section))
  end
  print(json.encode(lists.merge(describe(trace:observe()), trace.exit, { sections = sections })))
  codebase:close()
end)
return 0

-- The codebase's scripts that ran, each with its name and the content that it was loaded from.
local ignored = require("tcm.trace.ignored")
local names = require("tcm.names")
local paths = require("tcm.trace.paths")

---@class Script: CoveredScript
---@field name string
---@field stamp string of its content on disk
---@field meddled? boolean its run meddled with the built-ins

local scripts = {}

---Makes a script of a covered one.
---@param script CoveredScript
---@param name string
---@param stamp string
---@param covered Covered of which it is one
---@return Script
function scripts.named(script, name, stamp, covered)
  local named = script --[[@as Script]]
  named.name, named.stamp, named.meddled = name, stamp, covered.meddled
  return named
end

---@param observer Observer
---@return table<string, true> ran the paths that count by the code that ran of them
function scripts.observe(observer)
  local trace, observation, is_ignored, ran = observer.trace, observer.observation, ignored.of(observer), {}
  local covered = trace:coverage(
    function(pid, section) return observer.wanted(trace.processes:sections_of(pid, section)) end
  )
  observation.counted = covered.counted
  for _, doubt in ipairs(covered.doubts) do
    observer:doubt(doubt.reason, doubt.subject)
  end
  for _, script in ipairs(covered.scripts) do
    local file = script.path
    -- Code that the run wrote counts by what it was made from.
    local name = not (is_ignored(file) or trace.log:made(file)) and names.of(observer.codebase, file, script.command)
    if name then
      local stamp, found =
        paths.stamp_as_used(observer, "content", name, observer.touches[file] or { path = file, bits = 0 })
      if found == "file" then table.insert(observation.scripts, scripts.named(script, name, stamp, covered)) end
      ran[file] = true
    end
  end
  return ran
end

return scripts

-- A traced Node that starts before its turn, and waits between its start-up and its first module. The probe reads the
-- pipe that TCM_STANDBY names: a byte lets it go on, and the pipe's end without one ends it.
local async = require("tcm.async")
local defer = require("tcm.defer")
local files = require("tcm.files")
local lists = require("tcm.lists")
local trace = require("tcm.trace")
local uv = require("luv")
local world = require("tcm.host.world")

-- A wrapper named `node` may start several, and each takes a byte. This many fit into any pipe.
local GO_ON = ("\n"):rep(4096)

---@class Standby
---@field trace Trace
---@field private pipe integer the end to write to
---@field private turn Signal
---@field private task Task
local Standby = {}
Standby.__index = Standby

---Only the preload waits, and a Node with restricted permissions runs without it.
---@param launch TracedLaunch
---@return boolean
local function would_wait(launch)
  local options = launch.env and launch.env.NODE_OPTIONS or os.getenv("NODE_OPTIONS") or ""
  return launch.argv[1] == "node" and not (options .. table.concat(launch.argv, " ")):find("%-%-[%l-]*permission")
end

---@param codebase Codebase
---@param launch TracedLaunch
---@param variable? string in place of TCM_STANDBY, for a program that calls the probe's `standBy` itself, later
---@return Standby? # nil for a program that would not wait
function Standby.start(codebase, launch, variable)
  local ends = would_wait(launch) and uv.pipe({}, {})
  if not ends then return nil end
  local turn = async.signal()
  local traced = trace.new(
    codebase,
    lists.merge(launch, {
      env = lists.merge(launch.env, { [variable or "TCM_STANDBY"] = files.by_descriptor(ends.read) }),
      on_start = function() turn:wait() end,
    })
  )
  local task = async.spawn(function()
    local _ <close> = defer(function() uv.fs_close(ends.read) end)
    traced:run()
  end)
  return setmetatable({ trace = traced, pipe = ends.write, turn = turn, task = task }, Standby)
end

---@private
---@return Trace
function Standby:finish()
  uv.fs_close(self.pipe)
  self.turn:fire()
  self.task:join()
  return self.trace
end

---Lets it run, as `trace.run` would have from now.
---@return Trace
function Standby:run()
  self.trace.started = world.now()
  uv.fs_write(self.pipe, GO_ON)
  return self:finish()
end

function Standby:dismiss() self:finish():close() end

return Standby

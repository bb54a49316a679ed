-- A traced Node that starts before its turn, and waits between its start-up and its first module. The probe reads the
-- pipe that TCM_STANDBY names: a byte lets it go on, and the pipe's end without one ends it. To that of TCM_LEAVING it
-- writes once only its report and Node's exit are left.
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
---@field went_ms? number when it was let go on, on the clock of `async.now`
---@field private go_on { read: integer, write: integer }
---@field private leaving { read: integer, write: integer }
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
  if not would_wait(launch) then return nil end
  local go_on, leaving = assert(uv.pipe({}, {})), assert(uv.pipe({}, {}))
  local turn = async.signal()
  local env = lists.merge(launch.env, { TCM_LEAVING = files.by_descriptor(leaving.read) })
  env[variable or "TCM_STANDBY"] = files.by_descriptor(go_on.read)
  local traced = trace.new(codebase, lists.merge(launch, { env = env, on_start = function() turn:wait() end }))
  local task = async.spawn(traced.run, traced)
  return setmetatable({ trace = traced, go_on = go_on, leaving = leaving, turn = turn, task = task }, Standby)
end

---@private
---@param on_leaving? fun()
---@return Trace
function Standby:finish(on_leaving)
  local poll = assert(uv.new_poll(self.leaving.read))
  local _ <close> = defer(function()
    poll:close()
    for _, fd in ipairs { self.go_on.read, self.leaving.read, self.leaving.write } do
      uv.fs_close(fd)
    end
  end)
  poll:start("r", function()
    poll:stop()
    if on_leaving then on_leaving() end
  end)
  uv.fs_close(self.go_on.write)
  self.turn:fire()
  return self.task:join()
end

---Lets it go on, as `trace.run` would have from now, unless it has.
function Standby:go()
  if self.turn.values then return end
  self.trace.started, self.went_ms = world.now(), async.now()
  uv.fs_write(self.go_on.write, GO_ON)
  self.turn:fire()
end

function Standby:wait() self.task.ended:wait() end

---Lets it go on, and waits for its end.
---@param on_leaving? fun() called if the last of its code has run some time before its end
---@return Trace
function Standby:run(on_leaving)
  self:go()
  return self:finish(on_leaving)
end

function Standby:dismiss() self:finish():close() end

return Standby

-- Runs a program under the probe, and tells what it and all its children depended on.
local Observer = require("tcm.trace.observer")
local Processes = require("tcm.trace.processes")
local async = require("tcm.async")
local defer = require("tcm.defer")
local files = require("tcm.files")
local host = require("tcm.host.trace")
local lists = require("tcm.lists")
local process = require("tcm.process")
local scratch = require("tcm.scratch")
local tcm = require("tcm")
local uv = require("luv")

local trace = {}

local LONGEST_PAUSE_MS = 50

---@class TracedLaunch: Launch
---@field depth? "blocks"|"functions"|"none" of coverage; without any, loaded code counts by content

---@class Trace
---@field codebase Codebase
---@field launch TracedLaunch
---@field folder string
---@field started integer ns, on the clock of files
---@field exit Exit
---@field log TraceLog
---@field processes Processes
---@field doubts Doubt[] about the run as a whole
---@field package reports? Reports
---@field package previewed? Reports
local Trace = {}
Trace.__index = Trace

local function always() return true end

---@param open table<string, true>
---@return boolean
local function is_outside(open) return next(open) == nil end

---Without a folder or a log the program still runs, to a verdict that is not kept.
---@return string
local function make_folder()
  local template = scratch.template()
  local folder = uv.fs_mkdtemp(template)
  if not folder then return template end
  host.create(folder)
  process.link_lifeline(folder .. "/lifeline")
  return folder
end

---Reads the log as it is now.
---@param self Trace
---@return integer size
local function read_log(self)
  if self.log then self.log:close() end
  local log, size = host.read(self.folder)
  self.log, self.processes = log, Processes.new(log:marks())
  return size
end

---Waits for the processes that the program left running, which may start others meanwhile.
---@param self Trace
local function settle(self)
  local patient = not (self.exit.timed_out or self.exit.interrupted or self.exit.stopped)
  local deadline, pause = async.now() + (patient and tcm.rules.EXIT_WAIT_MS or 0), 1
  local size = read_log(self)
  while true do
    local alive = self.processes:alive()
    if alive[1] and (async.now() >= deadline or process.interrupted()) then
      table.insert(self.doubts, { reason = "straggler", subject = self.processes:name_of(alive[1]) })
      return process.dismiss(self.exit.pid, alive)
    elseif alive[1] then
      async.sleep(pause)
      pause = math.min(pause * 2, LONGEST_PAUSE_MS)
    elseif host.size(self.folder) ~= size then
      size = read_log(self)
    else
      if size < 0 then table.insert(self.doubts, { reason = "overflow" }) end
      return
    end
  end
end

---A run that has yet to start. Close it.
---@param codebase Codebase
---@param launch TracedLaunch
---@return Trace
function trace.new(codebase, launch)
  return setmetatable({ codebase = codebase, launch = launch, folder = make_folder(), doubts = {} }, Trace)
end

---Runs its program and waits for all that it started.
---@return Trace self
function Trace:run()
  local _ <close> = defer(function(problem)
    if problem then self:close() end
  end)
  self.started = require("tcm.host.world").now()
  self.exit = process.run(require("tcm.trace.launch").traced(self.codebase, self.launch, self.folder))
  settle(self)
  return self
end

---Close the result.
---@param codebase Codebase
---@param launch TracedLaunch
---@return Trace
function trace.run(codebase, launch) return trace.new(codebase, launch):run() end

function Trace:close()
  if self.log then self.log:close() end
  files.remove(self.folder)
end

Trace.__close = Trace.close

---What a thread has reported of its sections, while the program may still run.
---@param thread ThreadId
---@return Covered
function Trace:preview(thread)
  self.previewed = require("tcm.coverage").read(self.folder, self.started, self.previewed, { thread })
  return self.previewed:where(function(_, section) return section ~= nil end)
end

---@param wanted fun(pid: integer, section?: string): boolean
---@return Covered
function Trace:coverage(wanted)
  if self.launch.depth == "none" then return { scripts = {}, doubts = {}, counted = 0 } end
  self.reports = self.reports or require("tcm.coverage").read(self.folder, self.started, self.previewed)
  return self.reports:where(wanted)
end

---@param sections string|string[]
---@return fun(open: table<string, true>): boolean
local function any_of(sections)
  local wanted = lists.set(type(sections) == "table" and sections or { sections })
  return function(open)
    for section in pairs(open) do
      if wanted[section] then return true end
    end
    return false
  end
end

---What the whole run depended on; or some of its sections, with what happened outside all sections.
---@param sections? string|string[]
---@return Observation
function Trace:observe(sections)
  local within = sections and any_of(sections)
  return Observer.observe(self, function(open) return not within or is_outside(open) or within(open) end)
end

---Only what happened outside all sections.
---@return Observation
function Trace:outside() return Observer.observe(self, is_outside, always) end

---Only what happened in some sections.
---@param sections string|string[]
---@return Observation
function Trace:inside(sections) return Observer.observe(self, any_of(sections), is_outside) end

return trace

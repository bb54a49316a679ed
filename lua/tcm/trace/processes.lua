-- The processes of a traced run, from the marks in its log: their programs, sections and commands.
local family = require("tcm.process.family")
local lists = require("tcm.lists")
local path = require("tcm.path")
local uv = require("luv")

---What a process's reads belong to, from one of its marks to the next.
---@class TracedSpan
---@field open table<string, true> sections, its own and those that it was started in; never changed
---@field command? string
---@field watched? Execution it is the follower's account of this one, or of a process that this one forked

---One `exec`, or a program that checked in without one being known.
---@class Execution
---@field span TracedSpan
---@field asked? string the file that was to run
---@field service? boolean it was asked to serve its parent
---@field program? string what checked in
---@field watched? boolean by the follower, for want of the probe
---@field replaced? boolean the process went on to run another program

---@class TracedProcess
---@field span TracedSpan
---@field inherited table<string, true>
---@field sections table<string, table<string, true>> those and one of its own, by that one
---@field executions Execution[]
---@field parent? TracedProcess
---@field adopted? boolean its parent is known

---@class Processes
---@field spans TracedSpan[] by the index of the mark, and 0 for what lies outside all
---@field by_pid table<integer, TracedProcess>
---@field pids integer[] in order
local Processes = {}
Processes.__index = Processes

local OUTSIDE = { open = {} }

---@param execution Execution
---@param text string
---@return Execution
local function asked_for(execution, text)
  local file, service = text:gsub("\n%-%-service$", "")
  execution.asked, execution.service = file, service > 0
  return execution
end

---@param process TracedProcess
---@param program string
---@return Execution
local function check_in(process, program)
  local executions = process.executions
  if not executions[1] or executions[#executions].program then table.insert(executions, { span = process.span }) end
  executions[#executions].program = program
  if #executions > 1 then executions[#executions - 1].replaced = true end
  return executions[#executions]
end

---@type table<string, fun(process: TracedProcess, text: string)>
local steps = {}

function steps.fork() end

-- It may have checked in already.
function steps.spawn(process, text)
  process.executions[1] = asked_for(process.executions[1] or { span = process.span }, text)
end

function steps.exec(process, text) table.insert(process.executions, asked_for({ span = process.span }, text)) end

function steps.failed(process) table.remove(process.executions) end

function steps.watch(process, text)
  local execution = check_in(process, text)
  execution.watched = true
  process.span = { open = process.span.open, command = process.span.command, watched = execution }
end

-- The follower watches what its programs start, until the probe checks in there.
function steps.start(process, text)
  local watched = process.span.watched
  if watched and watched == process.executions[#process.executions] and watched.program == text then
    watched.watched, process.span.watched = nil, nil
  else
    check_in(process, text)
  end
end

function steps.command(process, text) process.span = { open = process.span.open, command = text } end

function steps.begin(process, text)
  process.span = { open = lists.merge(process.span.open, { [text] = true }), command = process.span.command }
end

steps["end"] = function(process, text)
  local open = lists.merge(text ~= "" and process.span.open or nil)
  open[text] = nil
  process.span = { open = lists.merge(open, process.inherited), command = process.span.command }
end

---@param marks Mark[]
---@return Processes
function Processes.new(marks)
  local spans, by_pid = { [0] = OUTSIDE }, {}
  for index, mark in ipairs(marks) do
    local process = by_pid[mark.pid] or { span = OUTSIDE, inherited = OUTSIDE.open, sections = {}, executions = {} }
    local parent = not process.adopted and by_pid[mark.parent]
    if parent then
      process.span, process.inherited, process.parent = parent.span, parent.span.open, parent
    end
    process.adopted = true
    steps[mark.what](process, mark.text)
    by_pid[mark.pid], spans[index] = process, process.span
  end
  return setmetatable({ spans = spans, by_pid = by_pid, pids = lists.sorted_keys(by_pid) }, Processes)
end

---@return integer[]
function Processes:alive()
  return lists.filter(self.pids, function(pid) return uv.kill(pid, 0) and family.is_alive(pid) end)
end

---@param pid integer
---@return string
function Processes:name_of(pid)
  local executions = self.by_pid[pid].executions
  local last = executions[#executions]
  return last and path.base(last.asked or last.program or "") or "a forked process"
end

---The sections that a process's coverage belongs to.
---@param pid integer
---@param section? string the one that it had begun itself
---@return table<string, true>
function Processes:sections_of(pid, section)
  local process = self.by_pid[pid] or { inherited = OUTSIDE.open, sections = {} }
  if not section then return process.inherited end
  process.sections[section] = process.sections[section] or lists.merge(process.inherited, { [section] = true })
  return process.sections[section]
end

return Processes

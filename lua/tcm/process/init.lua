-- Runs programs. Each gets a session of its own, which ends on a timeout, on an interrupt, or with tcm.
local Child = require("tcm.process.child")
local Group = require("tcm.process.group")
local async = require("tcm.async")
local command = require("tcm.process.command")
local defer = require("tcm.defer")
local errors = require("tcm.errors")
local files = require("tcm.files")
local host = require("tcm.host.process")
local interrupt = require("tcm.process.interrupt")
local lists = require("tcm.lists")
local uv = require("luv")

---@class Launch
---@field argv string[]
---@field cwd string
---@field env? table<string, string|false> over tcm's own; false removes a variable
---@field timeout_ms? number
---@field input? string standard input, which is otherwise empty
---@field split? boolean gives `stdout` and `stderr` in place of `output`
---@field output_limit? integer bytes held of each stream
---@field on_start? fun(pid: integer) may wait: the child's time and its timeout count from its return
---@field on_message? fun(line: string) gets the lines that the child writes to descriptor 3

---@class Exit
---@field ok boolean it exited with 0, and tcm had not asked it to end
---@field code integer as a shell gives it: 128 plus a signal, 127 for a missing program
---@field signal? integer
---@field pid? integer nil if it never started
---@field timed_out? boolean
---@field interrupted? boolean
---@field stopped? boolean by `process.stop`
---@field ms number
---@field output? string
---@field stdout? string
---@field stderr? string
---@field truncated? boolean the middle of a stream was left out

local process = {
  which = command.which,
  interrupted = interrupt.received,
  on_interrupt = interrupt.listen,
  exit_if_interrupted = interrupt.exit,
}

---@type table<integer, Child> by pid
local running = {}

---@type table<integer, Child> those that have exited, and left processes or open pipes behind
local lingering = {}

---@type uv.uv_signal_t?
local child_signal

---A copy to walk over, since a task that wakes may start or end others.
---@param children table<integer, Child>
---@return Child[]
local function snapshot(children)
  return lists.map(lists.sorted_keys(children), function(pid) return children[pid] end)
end

local function wake_the_exited()
  for _, child in ipairs(snapshot(running)) do
    if child:reap() then child:wake() end
  end
end

---@param again boolean
local function end_all(again)
  for _, child in ipairs(snapshot(running)) do
    if again then child.group:hurry() end
    child:stop("interrupted")
  end
  for _, child in ipairs(snapshot(lingering)) do
    if again then child.group:hurry() end
    child.group:terminate()
  end
  if again and not next(running) then interrupt.exit() end
end

---Keeps the loop alive only while a child runs.
---@param busy boolean
local function watch_children(busy)
  if not child_signal then
    child_signal = assert(uv.new_signal())
    child_signal:start("sigchld", wake_the_exited)
    interrupt.listen(end_all)
  end
  if busy then
    child_signal:ref()
  else
    child_signal:unref()
  end
end

---Gives back the descriptors of children of which nothing is left.
local function forget_the_gone()
  for pid, child in pairs(lingering) do
    if child.pipes:all_closed() and #child.group:members() == 0 then
      child.group:terminate()
      lingering[pid] = nil
    end
  end
end

---@param child Child
local function see_through(child)
  local pid = child.group.pid
  running[pid] = child
  local _ <close> = defer(function()
    if not child.exit.code then -- One of the caller's callbacks has raised.
      child.launch = { argv = child.launch.argv, cwd = child.launch.cwd, on_message = function() end }
      child:stop("stopped")
      child:wait()
    end
    running[pid], lingering[pid] = nil, child
    watch_children(next(running) ~= nil)
    forget_the_gone()
  end)
  if child.launch.on_start then
    child.launch.on_start(pid)
    child.started = async.now()
  end
  child:wait()
end

---Runs a program until it has exited. What it leaves behind goes on until `dismiss`, or until tcm ends.
---@param launch Launch
---@return Exit
function process.run(launch)
  local child, signal = Child.new(launch), interrupt.received()
  if signal then
    child.exit.interrupted, child.exit.code, child.exit.signal = true, 128 + signal, signal
    return child:result()
  end
  watch_children(true)
  if child:start() then
    see_through(child)
  else
    watch_children(next(running) ~= nil)
  end
  return child:result()
end

---Starts to end the running children, or those that `chosen` picks.
---@param chosen? fun(launch: Launch, context: table): boolean? gets the context of the task that runs it
function process.stop(chosen)
  for _, child in ipairs(snapshot(running)) do
    if not child.exit.code and (not chosen or chosen(child.launch, child.context)) then child:stop("stopped") end
  end
end

---@param pid? integer
---@param known? integer[]
---@return Group?
local function left_by(pid, known)
  if not pid then return nil end
  local group = lingering[pid] and lingering[pid].group or Group.new(pid)
  group:adopt(known or {})
  return group
end

---The live processes that a child has left behind.
---@param pid? integer of its `Exit`
---@param known? integer[] processes that it is known to have started, which may have left its session
---@return integer[]
function process.stragglers(pid, known)
  local group = left_by(pid, known)
  return lists.map(group and group:members() or {}, function(member) return member.pid end)
end

---Ends what a child has left behind, and waits for that.
---@param pid? integer of its `Exit`
---@param known? integer[] as for `stragglers`
function process.dismiss(pid, known)
  local group = left_by(pid, known)
  if not group then return end
  group:terminate():join()
  if lingering[group.pid] then lingering[group.pid].pipes:close() end
  lingering[group.pid] = nil
end

---@type string?
local lifeline

---Makes a link to a pipe that loses its only writer when tcm ends, for processes to tether themselves to.
---@param link string
function process.link_lifeline(link)
  -- Older kernels signal a pipe's readers whenever one of them closes it.
  local major, minor = uv.os_uname().release:match("^(%d+)%.(%d+)")
  if tonumber(major) * 1000 + tonumber(minor) < 5006 then return end
  if not lifeline then
    local ends = assert(uv.pipe({}, {}))
    uv.fs_close(ends.read)
    lifeline = files.by_descriptor(ends.write)
  end
  uv.fs_symlink(lifeline, link)
end

---Becomes the program, which so gets tcm's streams and signals, and gives its exit status. Never returns.
---@param launch Launch
function process.foreground(launch)
  interrupt.exit()
  local resolved = command.of(launch)
  errors.mistake("%s", (command.explain(launch, resolved and select(2, host.exec(resolved)))))
end

return process

-- One child, from its start until it has exited and its output has been read.
local Group = require("tcm.process.group")
local Output = require("tcm.process.output")
local Pipes = require("tcm.process.pipes")
local async = require("tcm.async")
local command = require("tcm.process.command")
local host = require("tcm.host.process")
local tcm = require("tcm")
local uv = require("luv")

local LINGER_MS = 100 -- for pipes that something else still holds when the child has exited
local SPLIT_OUTPUT_BYTES = 64 << 20 -- such output is data for the caller, not a log
local MESSAGE_BYTES = 64 << 20

-- A child could print the credentials, and a tcm inside a test has no business in this run's cache.
local WITHHELD = { TCM_CACHE_URL = false, TCM_CACHE_TOKEN = false, TCM_CACHE_WRITE = false }

---@class Child
---@field launch Launch
---@field context table of the task that started it
---@field exit Exit filled in as it happens
---@field group Group
---@field pipes Pipes
---@field started number
---@field private outputs table<string, Output> by their fields in `exit`
---@field private messages string[] not yet handed on
---@field private resume? function
local Child = {}
Child.__index = Child

---@param launch Launch
---@return Child
function Child.new(launch)
  local limit = launch.output_limit or launch.split and SPLIT_OUTPUT_BYTES or tcm.rules.OUTPUT_BYTES
  local child = setmetatable({
    launch = launch,
    context = async.context(),
    exit = { ok = false, ms = 0 },
    outputs = launch.split and { stdout = Output.new(limit), stderr = Output.new(limit) }
      or { output = Output.new(limit) },
    messages = {},
  }, Child)
  child.pipes = Pipes.new(function() child:wake() end)
  return child
end

---Makes `wait` look again.
function Child:wake()
  if self.resume then self.resume() end
end

---@private
---@return fun(chunk: string)
function Child:message_reader()
  local line = Output.new(MESSAGE_BYTES)
  return function(chunk)
    for text, ended in chunk:gmatch("([^\n]*)(\n?)") do
      line:add(text)
      if ended ~= "" then
        if not line:truncated() then table.insert(self.messages, line:text()) end
        line = Output.new(MESSAGE_BYTES)
      end
    end
    self:wake()
  end
end

---Opens the child's descriptors, in order, until one fails.
---@private
---@return integer[] streams
---@return string? failure
function Child:open_streams()
  local streams, failure = {}, nil
  ---@param fd? integer
  ---@param message? string
  local function add(fd, message)
    streams[#streams + 1] = fd
    failure = failure or not fd and message or nil
  end
  ---@param output Output
  local function into(output)
    return self.pipes:add(function(chunk) output:add(chunk) end)
  end
  if self.launch.input then
    add(host.memory_file(self.launch.input))
  else
    add(uv.fs_open("/dev/null", "r", 0))
  end
  add(into(self.outputs.output or self.outputs.stdout))
  if self.launch.split then
    add(into(self.outputs.stderr))
  else
    add(streams[2])
  end
  if self.launch.on_message then add(self.pipes:add(self:message_reader())) end
  return streams, failure
end

---@private
---@param failure? string
---@return false
function Child:fail_to_start(failure)
  local message, code = command.explain(self.launch, failure)
  local stream = self.outputs.output or self.outputs.stderr
  stream:add(message .. "\n")
  self.exit.code = code
  self.pipes:close()
  return false
end

---@return boolean started
function Child:start()
  local resolved = command.of(self.launch, WITHHELD)
  if not resolved then return self:fail_to_start() end
  local streams, failure = self:open_streams()
  if not failure then
    self.started = async.now()
    local pid, tether = host.spawn(resolved, streams)
    if pid then
      self.exit.pid, self.group = pid, Group.new(pid, tether --[[@as Tether]])
    else
      failure = tether --[[@as string]]
    end
  end
  for index, fd in ipairs(streams) do
    if fd ~= streams[index - 1] then uv.fs_close(fd) end
  end
  return not failure or self:fail_to_start(failure)
end

---@return boolean exited
function Child:reap()
  local exit = self.exit
  if not exit.code then
    local code, signal = host.reap(exit.pid)
    if code then
      exit.code, exit.signal, exit.ms = code, signal, async.now() - self.started
    end
  end
  return exit.code ~= nil
end

---Ends the child and all that it started. However it then exits, it has not succeeded.
---@param cause "timed_out"|"interrupted"|"stopped"
function Child:stop(cause)
  self.exit[cause] = true
  self.group:terminate()
end

---Hands on the messages in the caller's own task, so that their receiver may wait or raise.
---@private
function Child:deliver()
  while #self.messages > 0 do
    local messages = self.messages
    self.messages = {}
    for _, message in ipairs(messages) do
      self.launch.on_message(message)
    end
  end
end

---@private
---@param done fun(): boolean
---@param deadline? number
---@return boolean done in time
function Child:wait_until(done, deadline)
  while true do
    self:deliver()
    if done() then return true end
    if deadline and async.now() >= deadline then return false end
    local timer = deadline and assert(uv.new_timer())
    async.await(function(resume)
      self.resume = resume
      uv.update_time()
      if timer then timer:start(math.ceil(math.min(math.max(deadline - async.now(), 1), 1 << 31)), 0, resume) end
    end)
    if timer then timer:close() end
  end
end

function Child:wait()
  local exit, timeout_ms = self.exit, self.launch.timeout_ms
  local function exited() return self:reap() end
  if not self:wait_until(exited, timeout_ms and self.started + timeout_ms) then
    self:stop("timed_out")
    self:wait_until(exited)
  end
  if exit.timed_out or exit.interrupted or exit.stopped then self.group:terminate():join() end
  self:wait_until(function() return self.pipes:all_closed() end, async.now() + LINGER_MS)
  self.pipes:finish()
  self:deliver()
  exit.ok = exit.code == 0 and not (exit.timed_out or exit.interrupted or exit.stopped)
end

---@return Exit
function Child:result()
  for field, output in pairs(self.outputs) do
    self.exit[field] = output:text()
    self.exit.truncated = self.exit.truncated or output:truncated() or nil
  end
  return self.exit
end

return Child

-- Tasks: coroutines on the event loop. A function that waits looks like any other.
local errors = require("tcm.errors")
local uv = require("luv")

local async = {}

---@type table<thread, table>
local contexts = setmetatable({}, { __mode = "k" })
local root_context = {}

---What the running task knows about itself. A new task inherits the fields of its parent's.
---@return table
function async.context() return contexts[coroutine.running()] or root_context end

---Whether the running coroutine is a task. Only a task can wait.
---@return boolean
function async.in_task() return contexts[coroutine.running()] ~= nil end

---Waits until `start`'s callback is called, and returns its arguments. Calls after the first do nothing.
---@param start fun(resume: fun(...))
---@return any ...
function async.await(start)
  local thread, waiting, values = coroutine.running(), false, nil
  start(function(...)
    if values then return end
    values = table.pack(...)
    if waiting then assert(coroutine.resume(thread)) end
  end)
  if not values then
    waiting = true
    if not collectgarbage("isrunning") then collectgarbage("restart") end
    coroutine.yield()
  end
  ---@cast values table
  return table.unpack(values, 1, values.n)
end

---Something that happens once, and that any number of tasks can wait for.
---@class Signal
---@field values? table what it fired with, once it has
---@field private waiters function[]
local Signal = {}
Signal.__index = Signal

---@return Signal
function async.signal() return setmetatable({ waiters = {} }, Signal) end

---@param ... any
function Signal:fire(...)
  if self.values then return end
  self.values = table.pack(...)
  for _, resume in ipairs(self.waiters) do
    resume()
  end
end

---@return any ... what it fired with
function Signal:wait()
  if not self.values then async.await(function(resume) table.insert(self.waiters, resume) end) end
  return table.unpack(self.values, 1, self.values.n)
end

---@class Task
---@field ended Signal fires with what `pcall` would return
local Task = {}
Task.__index = Task

---@param ok boolean
---@param ... any
---@return any ...
local function results_or_raise(ok, ...)
  if not ok then error(..., 0) end
  return ...
end

---Waits for the task, and returns its results or raises its error.
---@return any ...
function Task:join() return results_or_raise(self.ended:wait()) end

---Starts a task, which runs at once until it first waits. Its error is raised by `join`.
---@param work function
---@param ... any
---@return Task
function async.spawn(work, ...)
  local task = setmetatable({ ended = async.signal() }, Task)
  local thread = coroutine.create(function(...) task.ended:fire(xpcall(work, errors.with_stack, ...)) end)
  contexts[thread] = setmetatable({}, { __index = async.context() })
  assert(coroutine.resume(thread, ...))
  return task
end

---Waits for all the tasks, then raises the first one's error, if any failed.
---@param tasks Task[]
function async.join(tasks)
  for _, task in ipairs(tasks) do
    task.ended:wait()
  end
  for _, task in ipairs(tasks) do
    task:join()
  end
end

---Calls `work` for all the items side by side.
---@generic T
---@param items T[]
---@param work fun(item: T, index: integer)
function async.each(items, work)
  local tasks = {}
  for index, item in ipairs(items) do
    tasks[index] = async.spawn(work, item, index)
  end
  async.join(tasks)
end

---@param ms number
function async.sleep(ms)
  local timer = assert(uv.new_timer())
  uv.update_time()
  async.await(function(resume) timer:start(math.ceil(ms), 0, resume) end)
  timer:close()
end

---Milliseconds on a clock that never jumps.
---@return number
function async.now() return uv.hrtime() / 1e6 end

---Runs the loop until `work` has ended, and returns its results or raises its error.
---@param work function
---@param ... any
---@return any ...
function async.run(work, ...)
  local task = async.spawn(work, ...)
  if not task.ended.values then
    async.spawn(function()
      task.ended:wait()
      uv.stop()
    end)
    uv.run()
  end
  assert(task.ended.values, "the main task waits for something that can't happen")
  return task:join()
end

return async

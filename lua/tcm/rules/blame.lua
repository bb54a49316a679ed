-- Runs a codebase's Lua so that whatever goes wrong names the user's file and line, and not tcm's stack.
local errors = require("tcm.errors")
local events = require("tcm.events")

local USERS_CHUNK = "^@%.tcm/"
local USERS_PLACE = "^%.tcm/.-:%d+: "

local blame = {}

---The innermost line of the codebase's own files on the stack.
---@return string? place  "file:line"
function blame.place()
  for level = 2, math.huge do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      return nil
    elseif frame.source:find(USERS_CHUNK) then
      return frame.source:sub(2) .. ":" .. frame.currentline
    end
  end
end

---Whatever was raised, as text that starts with the user's line.
---@param raised any
---@param called? function  stands for that line where a tail call has taken it off the stack
---@return string
function blame.message(raised, called)
  local text = tostring(type(raised) == "table" and (raised.mistake or raised.message) or raised)
  local place, defined = blame.place(), type(called) == "function" and debug.getinfo(called, "S")
  if not place and defined and defined.source:find(USERS_CHUNK) then
    place = defined.source:sub(2) .. ":" .. math.max(1, defined.linedefined)
  end
  if not place or text:find(USERS_PLACE) then return text end
  -- Lua's own prefix is of a file of tcm's, or of the user's with a long name cut short.
  local bare = text:match("^[%w_/]+%.lua:%d+: (.*)") or text:match("^%.%.%..-%.lua:%d+: (.*)") or text
  return place .. ": " .. bare:gsub("\nstack traceback:.*", "")
end

---Raises a mistake at the user's line.
---@param format string
---@param ... any
function blame.mistake(format, ...) errors.mistake("%s", blame.message { mistake = format:format(...) }) end

---@param ok boolean
---@param ... any
---@return any ...
local function returned(ok, ...)
  if not ok then errors.mistake("%s", ...) end
  return ...
end

---Like `pcall`, for a function of the user's.
---@param fn function
---@param ... any
---@return boolean ok
---@return any ... its results, or a message that starts with the user's line
function blame.try(fn, ...)
  return xpcall(fn, function(raised) return blame.message(raised, fn) end, ...)
end

---Calls a function of the user's; what it raises becomes a mistake.
---@param fn function
---@param ... any
---@return any ...
function blame.call(fn, ...) return returned(blame.try(fn, ...)) end

-- A rule file's `print` goes by way of the reporters, so it neither breaks --json nor mixes with other stages.
---@param ... any
local function print_as_event(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  events.emit { type = "output", text = table.concat(words, "\t") }
end

---A task that the user's code suspended would never be resumed.
---@param ... any
---@return any ...
local function yield_own(...)
  if require("tcm.async").in_task() then blame.mistake("coroutine.yield is only for coroutines of your own") end
  return coroutine.yield(...)
end

-- It would give a status without a verdict, and leave other stages' processes behind.
local function refuse_exit() blame.mistake("os.exit can't be used here; return, or call error to fail") end

---Runs one of the codebase's rule files, with globals of its own.
---@param name string
---@param text string
function blame.run_file(name, text)
  io.output(io.stderr)
  local merge = require("tcm.lists").merge
  local globals = setmetatable({
    print = print_as_event,
    coroutine = merge(coroutine, { yield = yield_own }),
    os = merge(os, { exit = refuse_exit }),
  }, { __index = _G })
  local chunk, problem = load(text, "@" .. name, "t", globals)
  if not chunk then
    ---@cast problem string
    errors.mistake("%s", name .. (problem:match(":%d+: .*") or (": " .. problem)))
  end
  blame.call(chunk --[[@as function]])
end

return blame

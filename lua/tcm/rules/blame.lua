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

---A message handler for xpcall: whatever was raised, as text that starts with the user's line.
---@param raised any
---@return string
function blame.message(raised)
  local text = tostring(type(raised) == "table" and (raised.mistake or raised.message) or raised)
  local place = blame.place()
  if not place or text:find(USERS_PLACE) then return text end
  local line = text:match("^[^\n]*")
  return place .. ": " .. (line:match("^[%w_/]+%.lua:%d+: (.*)") or text)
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

---Calls a function of the user's; what it raises becomes a mistake.
---@param fn function
---@param ... any
---@return any ...
function blame.call(fn, ...) return returned(xpcall(fn, blame.message, ...)) end

-- A rule file's `print` goes by way of the reporters, so it neither breaks --json nor mixes with other stages.
---@param ... any
local function print_as_notice(...)
  local words = table.pack(...)
  for index = 1, words.n do
    words[index] = tostring(words[index])
  end
  events.emit { type = "output", text = table.concat(words, "\t") }
end

---Runs one of the codebase's rule files, with globals of its own.
---@param name string
---@param text string
function blame.run_file(name, text)
  local globals = setmetatable({ print = print_as_notice }, { __index = _G })
  local chunk, problem = load((text:gsub("^\u{FEFF}", "")), "@" .. name, "t", globals)
  if not chunk then
    ---@cast problem string
    errors.mistake("%s", name .. (problem:match(":%d+: .*") or ": " .. problem))
  end
  blame.call(chunk --[[@as function]])
end

return blame

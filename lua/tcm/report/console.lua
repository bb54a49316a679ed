-- Standard output and standard error: whole writes, colours, and a footer that stays below the lines.
local text = require("tcm.report.text")
local uv = require("luv")

local STYLES = { bold = "1", dim = "2", red = "31", green = "32", yellow = "33", cyan = "36" }

---@alias Style "bold"|"dim"|"red"|"green"|"yellow"|"cyan"

---@class Stream
---@field fd integer
---@field terminal boolean  it is one, and can move its cursor
---@field coloured boolean
---@field held? string[]
---@field broken? string  the error code of the write that failed; nothing is written after it
local Stream = {}
Stream.__index = Stream

local console = {}

---Called when the reader of standard output has gone.
---@type fun()?
console.on_broken = nil

---@type { stream: Stream, lines: string[] }?
local footer

---@param stream Stream
---@param bytes string
local function put(stream, bytes)
  while bytes ~= "" and not stream.broken do
    local written, _, code = uv.fs_write(stream.fd, bytes)
    if written then
      bytes = bytes:sub(written + 1)
    elseif code == "EAGAIN" then -- whoever shares the descriptor has made it non-blocking
      uv.sleep(1)
    else
      stream.broken = code
      if code == "EPIPE" and stream == console.stdout and console.on_broken then console.on_broken() end
    end
  end
end

---@return string
local function footer_erased() return footer and ("\27[%dF\27[J"):format(#footer.lines) or "" end

-- Drawn with wrapping off, so that each line takes one row however wide its characters are.
---@return string
local function footer_drawn() return footer and "\27[?7l" .. table.concat(footer.lines, "\n") .. "\n\27[?7h" or "" end

---Writes bytes as they are.
---@param bytes string
function Stream:write(bytes)
  if not footer or bytes == "" then
    put(self, bytes)
  elseif footer.stream == self then
    put(self, footer_erased() .. bytes .. footer_drawn())
  else
    put(footer.stream, footer_erased())
    put(self, bytes)
    put(footer.stream, footer_drawn())
  end
end

---Writes one line, with its control characters made visible.
---@param line string
function Stream:line(line) self:write(text.visible(line) .. "\n") end

---Writes a program's output, set apart from tcm's own lines.
---@param output string
function Stream:quote(output)
  local cleaned = text.output(output, self.coloured):match("^.*%S")
  if cleaned then
    self:write("\n" .. cleaned:gsub("[^\n]+", "    %0") .. (self.coloured and "\27[0m" or "") .. "\n\n")
  end
end

---A stream like this one, which holds what is written to it in `held`.
---@return Stream
function Stream:holding()
  local held = {}
  return setmetatable({
    terminal = self.terminal,
    coloured = self.coloured,
    held = held,
    write = function(_, bytes) held[#held + 1] = bytes end,
  }, Stream)
end

---@param style Style
---@param words string
---@return string
function Stream:paint(style, words)
  if not self.coloured then return words end
  return ("\27[%sm%s\27[0m"):format(STYLES[style], words)
end

---Replaces the lines that stay at the bottom of the terminal.
---@param lines? string[]  nil removes them
function Stream:set_footer(lines)
  local erased = footer_erased()
  footer = lines and { stream = self, lines = lines }
  put(self, erased .. footer_drawn())
end

---@param fd integer
---@return Stream
local function open(fd)
  local terminal = uv.guess_handle(fd) == "tty" and os.getenv("TERM") ~= "dumb"
  return setmetatable(
    { fd = fd, terminal = terminal, coloured = terminal and (os.getenv("NO_COLOR") or "") == "" },
    Stream
  )
end

console.stdout = open(1)
console.stderr = open(2)

return console

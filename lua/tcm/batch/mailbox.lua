-- A private file that a runner writes while tcm reads it, or that tcm writes for a runner. Closing removes it.
local errors = require("tcm.errors")
local scratch = require("tcm.scratch")
local uv = require("luv")

---@class Mailbox
---@field file string
---@field private fd integer
---@field private rest string the start of a line that is still being written
local Mailbox = {}
Mailbox.__index = Mailbox

local CHUNK_BYTES = 1 << 16
local UNUSABLE = "can't use the temporary folder (TMPDIR names another): %s"

---@return Mailbox
function Mailbox.new()
  local fd, file = uv.fs_mkstemp(scratch.template())
  if not fd then errors.mistake(UNUSABLE, file) end
  return setmetatable({ file = file, fd = fd, rest = "" }, Mailbox)
end

---@param line string
function Mailbox:put(line)
  local written, problem = uv.fs_write(self.fd, line .. "\n")
  if written ~= #line + 1 then errors.mistake(UNUSABLE, problem or "it is full") end
end

---The whole lines that have come since the last call.
---@return string[]
function Mailbox:lines()
  local chunks = { self.rest }
  repeat
    chunks[#chunks + 1] = uv.fs_read(self.fd, CHUNK_BYTES) or ""
  until chunks[#chunks] == ""
  local text, lines, start = table.concat(chunks), {}, 1
  while true do
    local stop = text:find("\n", start, true)
    if not stop then break end
    lines[#lines + 1], start = text:sub(start, stop - 1), stop + 1
  end
  self.rest = text:sub(start)
  return lines
end

function Mailbox:__close()
  uv.fs_close(self.fd)
  uv.fs_unlink(self.file)
end

return Mailbox

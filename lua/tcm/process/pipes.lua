-- The pipes on which one child writes to tcm.
local uv = require("luv")

local CHUNK_BYTES = 1 << 16
local MOST_CHUNKS_BUFFERED = 16 -- what the largest pipe holds

---@class Pipe
---@field fd integer
---@field poll uv.uv_poll_t
---@field receive fun(chunk: string)

---@class Pipes
---@field private open table<Pipe, true>
---@field private on_closed fun()
local Pipes = {}
Pipes.__index = Pipes

---@param on_closed fun() called when a pipe has lost its last writer
---@return Pipes
function Pipes.new(on_closed) return setmetatable({ open = {}, on_closed = on_closed }, Pipes) end

---@private
---@param pipe Pipe
function Pipes:remove(pipe)
  self.open[pipe] = nil
  pipe.poll:close()
  uv.fs_close(pipe.fd)
end

---@private
---@param pipe Pipe
---@return boolean more there may be
function Pipes:read(pipe)
  local chunk, _, code = uv.fs_read(pipe.fd, CHUNK_BYTES, -1)
  if chunk and chunk ~= "" then
    pipe.receive(chunk)
    return true
  end
  if code ~= "EAGAIN" then self:remove(pipe) end
  return false
end

---Opens a pipe. Unlike libuv's own, it is no socket, so the child can open /dev/stdout.
---@param receive fun(chunk: string)
---@return integer? fd the end for the child, which the caller closes
---@return string? message
function Pipes:add(receive)
  local ends, message = uv.pipe({ nonblock = true }, {})
  if not ends then return nil, message end
  local pipe = { fd = ends.read, poll = assert(uv.new_poll(ends.read)), receive = receive }
  self.open[pipe] = true
  pipe.poll:start("r", function()
    self:read(pipe)
    if not self.open[pipe] then self.on_closed() end
  end)
  return ends.write
end

---@return boolean
function Pipes:all_closed() return next(self.open) == nil end

---Takes what has been written so far, and discards what comes later: closing would give a writer SIGPIPE.
function Pipes:finish()
  for pipe in pairs(self.open) do
    for _ = 1, MOST_CHUNKS_BUFFERED do
      if not self:read(pipe) then break end
    end
    pipe.receive = function() end
    if self.open[pipe] then pipe.poll:unref() end
  end
end

function Pipes:close()
  for pipe in pairs(self.open) do
    self:remove(pipe)
  end
end

return Pipes

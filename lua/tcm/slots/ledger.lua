-- The one file through which the runs of a machine share its slots. It is never deleted.
--
-- Slot n owns the offsets from n << 50. A lock on the first of them is the slot itself. A lock on a later one is a
-- ticket in that slot's queue, at the microsecond when it was drawn. No data lies that far out: the file holds only a
-- note for each slot, which says who took it last. Whoever frees a slot or leaves a queue touches the file, and
-- the kernel closes it for a run that dies. Either wakes those who wait.
local files = require("tcm.files")
local locks = require("tcm.host.locks")
local uv = require("luv")

local SLOT_SHIFT, NOTE_BYTES, FIELD_BYTES = 50, 2048, 1000
local NOTE = "<s2s2"
local FALLBACK_POLL_MS = 50

---@class Holder
---@field pid integer
---@field root string
---@field what string

---@class Ledger
---@field private file string
---@field private fd integer
---@field private changes? integer a descriptor that tells of them
local Ledger = {}
Ledger.__index = Ledger

---A process opens it only once.
---@param folder string
---@return Ledger?
---@return string? message
function Ledger.open(folder)
  local usable, message = files.private_folder(folder)
  if not usable then return nil, message end
  local file, flags = folder .. "/slots", uv.constants.O_RDWR | uv.constants.O_CREAT
  local fd, refusal = uv.fs_open(file, flags, tonumber("600", 8))
  if not fd then return nil, refusal end
  return (setmetatable({ file = file, fd = fd }, Ledger))
end

---A ledger that no other run sees.
---@return Ledger
function Ledger.private()
  return setmetatable({ file = "", fd = assert(require("tcm.host.process").memory_file("")) }, Ledger)
end

---@private
function Ledger:touch() uv.fs_futime(self.fd, os.time(), os.time()) end

---@param number integer
---@param root string
---@param what string
---@return boolean taken
function Ledger:take(number, root, what)
  -- Where the file system can't lock at all, waiting would not help.
  if locks.take(self.fd, number << SLOT_SHIFT) == false then return false end
  uv.fs_write(self.fd, NOTE:pack(root:sub(-FIELD_BYTES), what:sub(1, FIELD_BYTES)), (number - 1) * NOTE_BYTES)
  return true
end

---@param number integer
function Ledger:free(number)
  locks.release(self.fd, number << SLOT_SHIFT)
  self:touch()
end

---@param number integer
---@return integer? pid of the other run that holds the slot
function Ledger:pid_of(number) return (locks.holder(self.fd, number << SLOT_SHIFT)) end

---The other runs' work, whatever their budgets.
---@return Holder[]
function Ledger:holders()
  local holders = {}
  for number = 1, assert(uv.fs_fstat(self.fd)).size // NOTE_BYTES + 1 do
    local pid = self:pid_of(number)
    if pid then
      local whole, root, what = pcall(string.unpack, NOTE, uv.fs_read(self.fd, NOTE_BYTES, (number - 1) * NOTE_BYTES))
      table.insert(holders, { pid = pid, root = whole and root or "?", what = whole and what or "?" })
    end
  end
  return holders
end

---@return integer ticket later than any drawn so far
function Ledger.new_ticket() return math.floor(uv.hrtime() / 1000) + 1 end

---@param numbers integer[]
---@param ticket integer
function Ledger:join_queues(numbers, ticket)
  for _, number in ipairs(numbers) do
    locks.share(self.fd, number << SLOT_SHIFT | ticket)
  end
end

---@param numbers integer[]
---@param ticket integer
function Ledger:leave_queues(numbers, ticket)
  for _, number in ipairs(numbers) do
    locks.release(self.fd, number << SLOT_SHIFT | ticket)
  end
  self:touch()
end

---@param number integer
---@param after integer
---@param before integer
---@return integer? ticket another run's in this slot's queue, between the two
function Ledger:ticket_between(number, after, before)
  local base = number << SLOT_SHIFT
  local pid, offset = locks.holder(self.fd, base + after + 1, base + before - 1)
  return pid and offset - base
end

---Calls back after each change, until the handle is closed.
---@param on_change fun()
---@return uv.uv_handle_t
function Ledger:watch(on_change)
  self.changes = self.changes or locks.watch(self.file) -- It stays open, since closing takes milliseconds.
  if not self.changes then -- Editors often use up a user's watches.
    local timer = assert(uv.new_timer())
    timer:start(FALLBACK_POLL_MS, FALLBACK_POLL_MS, on_change)
    return timer
  end
  local poll = assert(uv.new_poll(self.changes))
  poll:start("r", function()
    uv.fs_read(self.changes, 4096, -1)
    on_change()
  end)
  return poll
end

return Ledger

-- One run's place among the runs of the machine. It queues with one ticket at a time, however much work it has, and
-- goes to the back after each slot that it gets, so the runs take turns.
local Ledger = require("tcm.slots.ledger")
local async = require("tcm.async")
local tcm = require("tcm")
local uv = require("luv")

---@class Turn
---@field private ledger Ledger
---@field private numbers integer[] the slots that it may take
---@field private retry fun() called when taking may succeed
---@field private held table<integer, true> by index in `numbers`
---@field private ticket? integer
---@field private watcher? uv.uv_handle_t
---@field private patience uv.uv_timer_t
---@field private awaited? {ticket: integer, until_ms: number} who is ahead for a slot that is free
---@field private passed integer tickets up to this one have let their turn go by
local Turn = {}
Turn.__index = Turn

---@param ledger Ledger
---@param numbers integer[]
---@param retry fun()
---@return Turn
function Turn.new(ledger, numbers, retry)
  local patience = assert(uv.new_timer())
  return setmetatable(
    { ledger = ledger, numbers = numbers, retry = retry, held = {}, patience = patience, passed = 0 },
    Turn
  )
end

---Whether a free slot is due to another run. One that leaves it lying, as after Ctrl-Z, is passed in the end.
---@private
---@param number integer
---@return boolean
function Turn:is_due_to_another(number)
  local ahead = self.ledger:ticket_between(number, self.passed, self.ticket or Ledger.new_ticket())
  if not ahead then return false end
  if not self.awaited or self.awaited.ticket ~= ahead then
    self.awaited = { ticket = ahead, until_ms = async.now() + tcm.rules.SLOT_PATIENCE_MS }
  end
  local left_ms = self.awaited.until_ms - async.now()
  if left_ms <= 0 then
    self.passed = ahead
    return self:is_due_to_another(number)
  end
  uv.update_time()
  self.patience:start(math.ceil(left_ms), 0, self.retry)
  return true
end

---Takes a slot, if one is free and it is this run's turn.
---@param root string
---@param what string
---@return integer? index
function Turn:take(root, what)
  local any_free = false
  for index, number in ipairs(self.numbers) do
    if not self.held[index] and not self.ledger:pid_of(number) then
      any_free = true
      if not self:is_due_to_another(number) and self.ledger:take(number, root, what) then
        self.held[index] = true
        self:leave_queue()
        return index
      end
    end
  end
  if not any_free then self.awaited = nil end
  return nil
end

---@param index integer
function Turn:free(index)
  self.held[index] = nil
  self.ledger:free(self.numbers[index])
end

---@return boolean joined just now: a slot may have been freed before it watched
function Turn:join_queue()
  if self.ticket then return false end
  self.watcher, self.ticket = self.ledger:watch(self.retry), Ledger.new_ticket()
  self.ledger:join_queues(self.numbers, self.ticket)
  return true
end

function Turn:leave_queue()
  self.patience:stop()
  if not self.ticket then return end
  self.watcher:close()
  self.ledger:leave_queues(self.numbers, self.ticket)
  self.watcher, self.ticket, self.awaited = nil, nil, nil
end

return Turn

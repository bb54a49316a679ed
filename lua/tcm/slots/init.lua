-- The machine's budget of slots: every test, build and stage command works under one.
local Ledger = require("tcm.slots.ledger")
local Turn = require("tcm.slots.turn")
local async = require("tcm.async")
local budget = require("tcm.slots.budget")
local events = require("tcm.events")
local host = require("tcm.host.process")
local lists = require("tcm.lists")
local process = require("tcm.process")
local uv = require("luv")

local slots = {}

local OWN_DESCRIPTORS, DESCRIPTORS_PER_SLOT = 32, 8

---@class Slot
---@field index integer from 1 to the budget
---@field release fun(self: Slot) closing it does the same

---@class SlotRequest
---@field root string
---@field what string
---@field grant fun(slot: Slot)
---@field abandon? Signal

---@type SlotRequest[]
local requests = {}
local held, waited_ms, serving = 0, 0, false

---@type {since: number, announced?: boolean}? while other runs keep this one from working
local wait

---@type {ledger: Ledger, turn: Turn, most: integer}?
local joined

---@type fun()
local serve

---The default does not follow TMPDIR or XDG_RUNTIME_DIR, which differ between one user's jobs.
---@return Ledger
local function open_ledger()
  local chosen = os.getenv("TCM_SLOTS_DIR") or ""
  local ledger, message = Ledger.open(chosen ~= "" and chosen or ("/tmp/tcm-slots-%d"):format(uv.getuid()))
  if ledger then return ledger end
  events.warning("slots are not shared with other runs: %s (TCM_SLOTS_DIR names another folder)", message)
  return Ledger.private()
end

---For how many slots there are descriptors. A run takes one even if this is less.
---@return integer
local function affordable() return (host.descriptor_limit() - OWN_DESCRIPTORS) // DESCRIPTORS_PER_SLOT end

---@param ledger Ledger
---@return boolean
local function is_under_a_slot(ledger)
  local holders = ledger:holders()
  local ancestors = #holders > 0 and require("tcm.process.family").ancestors() or {}
  return #lists.filter(holders, function(holder) return ancestors[holder.pid] end) > 0
end

local function join()
  if joined then return joined end
  local numbers, ledger = budget.slots(), open_ledger()
  if is_under_a_slot(ledger) then
    numbers, ledger = { 1 }, Ledger.private()
  end
  local most = math.min(#numbers, math.max(affordable(), 1))
  joined = { ledger = ledger, turn = Turn.new(ledger, numbers, serve), most = most }
  process.on_interrupt(serve)
  return joined
end

---@param index? integer nil for one that holds nothing
---@return Slot
local function new_slot(index)
  local holding = index ~= nil
  local function release()
    if not holding then return end
    holding, held = false, held - 1
    join().turn:free(index --[[@as integer]])
    serve()
  end
  return setmetatable({ index = index or 1, release = release }, { __close = release })
end

---@param root string
---@param what string
---@return Slot?
local function take(root, what)
  local index = held < join().most and join().turn:take(root, what)
  if not index then return nil end
  held = held + 1
  return new_slot(index)
end

local function note_wait()
  wait = wait or { since = async.now() }
  local holders = not wait.announced and join().ledger:holders() or {}
  if #holders > 0 then
    wait.announced = true
    events.emit { type = "waiting", holders = holders, budget = join().most }
  end
end

local function end_wait()
  if not wait then return end
  local ms, announced = async.now() - wait.since, wait.announced
  wait, waited_ms = nil, waited_ms + ms
  if announced then events.emit { type = "waited", ms = ms } end
end

---@return boolean progress
local function serve_first()
  local request, turn = requests[1], join().turn
  if request then
    local unwanted = process.interrupted() or request.abandon and request.abandon.values
    local slot = unwanted and new_slot() or take(request.root, request.what)
    if slot then
      end_wait()
      table.remove(requests, 1).grant(slot)
      return true
    elseif held < join().most then
      local is_new = turn:join_queue()
      note_wait()
      return is_new
    end
  end
  turn:leave_queue()
  return false
end

-- A task that gets its slot runs at once, and may come back here before the loop has ended.
function serve()
  if serving then return end
  serving = true
  repeat
  until not serve_first()
  serving = false
end

---How many slots this run can hold at once.
---@return integer
function slots.budget() return join().most end

---For how many tests there are descriptors beyond the budget. Negative if they are short even for that.
---@return integer
function slots.spare() return affordable() - slots.budget() end

---Waits for a slot. After an interrupt, or once `abandon` has fired, it returns one that holds nothing.
---@param codebase Codebase
---@param what string the work, as other runs will name it
---@param abandon? Signal
---@return Slot
function slots.acquire(codebase, what, abandon)
  join()
  return async.await(function(grant)
    local request = { root = codebase.root, what = what, grant = grant, abandon = abandon }
    table.insert(requests, request)
    serve()
    if abandon and requests[#requests] == request then
      async.spawn(function()
        abandon:wait()
        serve()
      end)
    end
  end)
end

---A slot, if one is free and nobody waits for it.
---@param codebase Codebase
---@param what string
---@return Slot?
function slots.try(codebase, what) return #requests == 0 and take(codebase.root, what) or nil end

---@param all Slot[] is emptied
function slots.release_all(all)
  while all[1] do
    table.remove(all):release()
  end
end

---How long this run has had work to start while other runs held the slots.
---@return number
function slots.waited_ms() return waited_ms + (wait and async.now() - wait.since or 0) end

---The machine's budget and its holders, for a run that takes no slot itself.
---@return integer budget
---@return Holder[]
function slots.survey() return #budget.slots(), open_ledger():holders() end

return slots

-- For a runner that would run one file at a time, whose files may therefore share a port or a folder. They run side by
-- side, and one that fails in company runs again alone before its failure counts.
local async = require("tcm.async")
local events = require("tcm.events")

local turns = {}

---@class Room
---@field inside integer tests that are running
---@field entered integer tests that have started
---@field closed integer tests that want it to themselves, or have it
---@field changed Signal

---@type table<Plan, Room>
local rooms = setmetatable({}, { __mode = "k" })

---@param room Room
---@param alone boolean
---@param start fun(): Outcome
---@return Outcome
---@return boolean had_company
local function inside(room, alone, start)
  local closes = alone and 1 or 0
  room.closed = room.closed + closes
  while (alone and room.inside or room.closed) > 0 do
    room.changed:wait()
  end
  room.inside, room.entered = room.inside + 1, room.entered + 1
  local _ <close> = setmetatable({}, {
    __close = function()
      local changed = room.changed
      room.inside, room.closed, room.changed = room.inside - 1, room.closed - closes, async.signal()
      changed:fire()
    end,
  })
  local found_company, number = room.inside > 1, room.entered
  return start(), found_company or room.entered > number
end

---@param test Test
---@param start fun(): Outcome runs it once
---@param is_stopped fun(): any
---@return Outcome
function turns.run(test, start, is_stopped)
  local plan = test.plan
  rooms[plan] = rooms[plan] or { inside = 0, entered = 0, closed = 0, changed = async.signal() }
  local outcome, had_company = inside(rooms[plan], plan.serial == true, start)
  if outcome.passed or not had_company or is_stopped() then return outcome end
  outcome = inside(rooms[plan], true, function() return is_stopped() and outcome or start() end)
  if outcome.passed and plan.serial ~= true then
    plan.serial = true
    events.notice("%s failed beside other files and passed alone, so the rest run one at a time", test.name)
  end
  return outcome
end

return turns

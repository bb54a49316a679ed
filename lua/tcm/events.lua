-- The one stream of events. The steps of a run emit them, and only reporters talk to the user.
local async = require("tcm.async")
local defer = require("tcm.defer")
local lists = require("tcm.lists")

local events = {}

---@alias Listener fun(event: Event)

---@type Listener[]
local listeners = {}

---@param event Event
function events.emit(event)
  event.stage = async.context().stage
  for _, listener in ipairs(listeners) do
    listener(event)
  end
end

---@param format string
---@param ... any
function events.notice(format, ...) events.emit { type = "notice", text = format:format(...) } end

---@param format string
---@param ... any
function events.warning(format, ...) events.emit { type = "warning", text = format:format(...) } end

---@param listener Listener
---@return table subscription closing it ends the subscription
function events.subscribe(listener)
  table.insert(listeners, listener)
  local function is_other(other) return other ~= listener end
  return defer(function() listeners = lists.filter(listeners, is_other) end)
end

return events

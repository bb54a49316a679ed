-- SIGINT, SIGTERM and SIGHUP. They end tcm at once until something listens for them.
local host = require("tcm.host.process")
local uv = require("luv")

local interrupt = {}

---@type integer?
local received

---@type fun(again: boolean)[]
local listeners = {}

---Acts as if the signal had come.
---@param signal integer
function interrupt.raise(signal)
  local again = received ~= nil
  received = received or signal
  for _, listener in ipairs(listeners) do
    listener(again)
  end
end

---@param signal integer
local function catch(signal)
  local handle = assert(uv.new_signal())
  handle:start(signal, function() interrupt.raise(signal) end)
  handle:unref()
end

---@param listener fun(again: boolean) called for every such signal
function interrupt.listen(listener)
  if #listeners == 0 then
    catch(uv.constants.SIGINT)
    catch(uv.constants.SIGTERM)
    if not host.ignores(uv.constants.SIGHUP) then catch(uv.constants.SIGHUP) end -- as under nohup
  end
  table.insert(listeners, listener)
end

---@return integer? signal the first that came
function interrupt.received() return received end

---Dies of the signal, if one came, so that a shell running tcm in a loop stops too.
function interrupt.exit()
  if received then host.die_by(received) end
end

return interrupt

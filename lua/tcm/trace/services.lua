-- The servers that a run called. One that it started is part of the run; of any other, tcm knows nothing.
local host = require("tcm.host.trace")
local lists = require("tcm.lists")
local tcm = require("tcm")
local uv = require("luv")

local services = {}

---@param name string
---@return string
local function hashed(name) return ("%016x"):format(host.name_hash(name)) end

---@param address string
---@return boolean
local function is_this_machine(address)
  if address:find("^127%.") or address == "0.0.0.0" or address == "[::]" or address == "[::1]" then return true end
  for _, addresses in pairs(uv.interface_addresses()) do
    for _, each in ipairs(addresses) do
      if address == each.ip or address == "[" .. each.ip .. "]" then return true end
    end
  end
  return false
end

---Whether a socket that listens at `own` gets the calls to `called`. A call to "localhost" tries both of its addresses.
---@param own string
---@param called string
---@return boolean
local function answers(own, called)
  local loopback = { ["127.0.0.1"] = true, ["[::1]"] = true, ["0.0.0.0"] = true, ["[::]"] = true }
  return own == called
    or loopback[own] and loopback[called]
    or (own == "0.0.0.0" or own == "[::]") and is_this_machine(called)
end

---@param served string[]
---@param call string "PROTOCOL ADDRESS:PORT" or "unix PATH"
---@return boolean
local function is_own(served, call)
  local protocol, address, port = call:match("^(...) (.*):(%d+)$")
  return lists.find(served, function(own)
    local own_protocol, own_address, own_port = own:match("^(...) (.*):(%d+)$")
    return own == call or port and own_protocol == protocol and own_port == port and answers(own_address, address)
  end) ~= nil
end

---TRUSTED_SERVICES, with the addresses that the run found for the names in it.
---@param observer Observer
---@return table<string, true>
local function trusted_services(observer)
  local trusted = lists.merge(tcm.rules.TRUSTED_SERVICES)
  local ports = { [hashed("localhost")] = {}, [hashed(uv.os_gethostname())] = {} }
  for service in pairs(tcm.rules.TRUSTED_SERVICES) do
    local port = service:match(":%d+$") or ""
    local name = hashed(service:sub(1, #service - #port))
    ports[name] = lists.concat(ports[name] or {}, { port })
  end
  for _, answer in ipairs(observer:told("resolves")) do
    local name, address = answer:match("^(%x*) (.*)$")
    if not ports[name] then observer:doubt("lookup") end
    for _, port in ipairs(ports[name] or {}) do
      trusted[address .. port] = true
      observer:depend("rule", "TRUSTED_SERVICES")
    end
  end
  return trusted
end

---@param observer Observer
function services.observe(observer)
  if not (observer:told("calls")[1] or observer:told("resolves")[1]) then return end
  local trusted, served = trusted_services(observer), observer:told("serves")
  for _, call in ipairs(observer:told("calls")) do
    local service = call:match("^%S* (.*)$")
    if trusted[service] or trusted[service:gsub(":%d+$", "")] then
      observer:depend("rule", "TRUSTED_SERVICES")
    elseif not is_own(served, call) then
      observer:doubt("service", service)
    end
  end
end

return services

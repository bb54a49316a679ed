-- The server that TCM_CACHE_URL names. Whatever goes wrong with it costs one line and a bounded wait.
local Requests = require("tcm.cache.requests")
local async = require("tcm.async")
local entry = require("tcm.cache.entry")
local events = require("tcm.events")
local host = require("tcm.host.process")
local process = require("tcm.process")
local tcm = require("tcm")
local uv = require("luv")

local MOST_CONNECTIONS, DESCRIPTORS_PER_CONNECTION = 32, 16
local REQUEST_MS = 10000 -- for writes, which nothing waits for until the run ends

---@class Server
---@field private host string all of the URL that is ever shown
---@field private base? string
---@field private query string
---@field private settings HttpSettings
---@field private requests? Requests
---@field private waited_ms number
---@field private answered boolean it has given a proper answer
---@field package warned boolean
---@field private given_up boolean
local Server = {}
Server.__index = Server

---@param name string
---@return string?
local function setting(name) return (os.getenv(name) or ""):match("^%s*(.*%S)") end

---@return Server
function Server.new()
  local url, token = setting("TCM_CACHE_URL") or "", setting("TCM_CACHE_TOKEN")
  local scheme, authority, folder, query = url:match("^([Hh][Tt][Tt][Pp][Ss]?)://([^/?#]+)([^?#]*)([^#]*)$")
  local self = setmetatable({ waited_ms = 0 }, Server)
  -- After a slash in a password, the user's name would be taken for the host.
  if not scheme or url:find("[%c ]") or (folder .. query):find("@") then
    self:give_up("TCM_CACHE_URL is not an http:// or https:// address, with its special characters escaped")
  elseif token and token:find("%c") then
    self:give_up("TCM_CACHE_TOKEN has a line break or another control character")
  else
    self.host, self.query = authority:match("[^@]*$"), query
    self.base = ("%s://%s%s"):format(scheme, authority, folder:gsub("/+$", ""))
    self.settings = {
      authorization = token and "Authorization: Bearer " .. token,
      ca_file = setting("SSL_CERT_FILE"),
      direct = scheme:lower() == "http", -- A proxy would read the credentials.
      most_bytes = entry.MOST_BYTES,
      timeout_ms = math.max(REQUEST_MS, tcm.rules.CACHE_WAIT_MS),
    }
    process.on_interrupt(function()
      self.warned = true
      self:give_up("interrupted")
    end)
  end
  return self
end

---@param problem string
function Server:warn(problem)
  if not self.warned then events.warning("shared cache%s: %s", self.host and " at " .. self.host or "", problem) end
  self.warned = true
end

---Fails the requests under way.
---@param problem string
function Server:hang_up(problem)
  local requests = self.requests
  self.requests = nil
  if requests then requests:drop(problem) end
end

---@param problem string
function Server:give_up(problem)
  self:warn(problem)
  self.given_up = true
  self:hang_up(problem)
end

---@return boolean
function Server:is_usable() return not self.given_up end

---@private
---@param key string
---@param body? string
---@return HttpReply
function Server:send(key, body)
  if not self.given_up and not self.requests then
    local affordable = math.max(host.descriptor_limit() // DESCRIPTORS_PER_CONNECTION, 1)
    local requests, message = Requests.open(self.settings, math.min(affordable, MOST_CONNECTIONS))
    self.requests = requests
    if not requests then self:give_up(assert(message)) end
  end
  return self.requests and self.requests:send(("%s/ac/%s%s"):format(self.base, key, self.query), body)
    or { failure = "given up" }
end

---@param reply HttpReply
---@param verb string
---@return string
local function problem_of(reply, verb)
  local hint = (reply.status == 401 or reply.status == 403) and " (check TCM_CACHE_TOKEN)" or ""
  return reply.failure or ("%s got status %d%s"):format(verb, reply.status, hint)
end

---@param key string
---@return string|false|nil body false if there is no such entry, nil on a failure
function Server:get(key)
  local reply = self:send(key)
  if reply.status == 200 or reply.status == 404 then
    self.answered = true
    return reply.status == 200 and reply.body
  elseif self.answered then
    self:warn(problem_of(reply, "GET"))
  else
    self:give_up(problem_of(reply, "GET"))
  end
  return nil
end

---@param key string
---@param body string
function Server:put(key, body)
  local reply = self:send(key, body)
  if not reply.status or reply.status // 100 ~= 2 then self:give_up(problem_of(reply, "PUT")) end
end

---Waits for tasks that talk to the server, and hangs up on it when the run's allowance of time is spent.
---@param tasks Task[]
---@param share number how much of the allowance may be spent by the end of this wait
function Server:wait_for(tasks, share)
  local allowance, started, timer = tcm.rules.CACHE_WAIT_MS, async.now(), assert(uv.new_timer())
  uv.update_time()
  timer:start(math.max(math.ceil(allowance * share - self.waited_ms), 0), 0, function()
    local problem = "too slow, so the run goes on without it (the rule CACHE_WAIT_MS)"
    self:warn(problem)
    self.given_up = self.given_up or not self.answered
    self:hang_up(problem)
  end)
  async.join(tasks)
  timer:close()
  self.waited_ms = self.waited_ms + async.now() - started
end

---Gives a server that has done well a new allowance, for the next run of a watch.
function Server:renew()
  if not self.warned then self.waited_ms = 0 end
end

return Server

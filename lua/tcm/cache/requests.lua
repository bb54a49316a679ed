-- HTTP requests that tasks wait for, a bounded number at a time.
local async = require("tcm.async")
local http = require("tcm.host.http")
local lists = require("tcm.lists")
local uv = require("luv")

---@class PendingRequest
---@field url string
---@field body? string
---@field resume fun(reply: HttpReply)

---@class Requests
---@field private client HttpClient
---@field private poll uv.uv_poll_t
---@field private timer uv.uv_timer_t
---@field private unanswered table<integer, PendingRequest> by number
---@field private made integer
---@field private started integer
---@field private room integer for more to start
---@field private dropped? HttpReply what all get, once they have been dropped
local Requests = {}
Requests.__index = Requests

---@param settings HttpSettings
---@param at_once integer
---@return Requests?
---@return string? message
function Requests.open(settings, at_once)
  local client, message = http.open(settings)
  if not client then return nil, message end
  local self = setmetatable({ client = client, unanswered = {}, made = 0, started = 0, room = at_once }, Requests)
  self.poll, self.timer = assert(uv.new_poll(client:descriptor())), assert(uv.new_timer())
  self.poll:start("r", function() self:advance() end)
  return self
end

---@private
---@param ms integer
function Requests:advance_in(ms)
  uv.update_time()
  -- libuv would run a timer of 0 again and again without looking at anything else.
  self.timer:start(math.max(ms, 1), 0, function() self:advance() end)
end

---@private
---@param number integer
---@param reply HttpReply
function Requests:answer(number, reply)
  local request = self.unanswered[number]
  self.unanswered[number], self.room = nil, self.room + 1
  request.resume(reply)
end

---@package
function Requests:advance()
  while self.room > 0 and self.started < self.made do
    self.room, self.started = self.room - 1, self.started + 1
    local request = self.unanswered[self.started]
    if not self.client:start(self.started, request.url, request.body) then return self:drop("out of resources") end
  end
  local due_ms, any_answered = self.client:advance(), false
  if due_ms >= 0 then self:advance_in(due_ms) end
  for number, reply in self.client.next_reply, self.client do
    any_answered = true
    self:answer(number, reply)
    if self.dropped then return end
  end
  if any_answered and self.started < self.made then self:advance() end
end

---A PUT if there is a body, else a GET.
---@param url string
---@param body? string
---@return HttpReply
function Requests:send(url, body)
  return self.dropped
    or async.await(function(resume)
      self.made = self.made + 1
      self.unanswered[self.made] = { url = url, body = body, resume = resume }
      self:advance_in(0)
    end)
end

---Fails the requests under way and all later ones, and closes the connections.
---@param failure string
function Requests:drop(failure)
  if self.dropped then return end
  self.dropped = { failure = failure }
  self.poll:close()
  self.timer:close()
  self.client:close()
  for _, number in ipairs(lists.sorted_keys(self.unanswered)) do
    self:answer(number, self.dropped)
  end
end

return Requests

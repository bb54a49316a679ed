-- Turns a part of a trace into an observation. Each sort of input has a module, which adds to it through this one.
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")
local names = require("tcm.names")

---@class Observation
---@field started integer ns, on the clock of files
---@field inputs Dependency[] stamped, and checked against changes during the run
---@field own_inputs? Dependency[] in a batch, those that are not its runner's
---@field scripts Script[]
---@field own_scripts? Script[] likewise
---@field outputs string[] the names of what it wrote, made or removed
---@field doubts Doubt[] with any, the pass is not kept
---@field located? boolean a command may have given out the path of its folder
---@field counted integer the sum of V8's counts

---@class Observer
---@field trace Trace
---@field codebase Codebase
---@field wanted fun(open: table<string, true>): boolean whether what happened in these sections counts
---@field touches table<string, Touch> by path
---@field facts table<string, string[]> subjects by topic
---@field observation Observation
---@field private commands (string|false)[] by the place of their bit
---@field private known table<string, table<string, Dependency|true>> by kind or reason, and name
local Observer = {}
Observer.__index = Observer

local LAST_BIT = 63

---@param watched table<Execution, true>
---@param made? fun(open: table<string, true>): boolean
---@return table<integer, integer>
---@private
function Observer:choose_spans(watched, made)
  local chosen, places = {}, {}
  self.commands = {}
  for index, span in pairs(self.trace.processes.spans) do
    if watched[span.watched] or not span.watched and self.wanted(span.open) then
      local key = span.command or ""
      local place = places[key] or #self.commands + 1
      places[key], self.commands[place] = place, span.command or false
      chosen[index] = 1 << (math.min(place, LAST_BIT) - 1)
    elseif made and made(span.open) and not (span.watched and span.watched.service) then
      chosen[index] = 0
    end
  end
  return chosen
end

---Fills `touches` and `facts` anew.
---@param watched table<Execution, true> those of the follower's programs that count
---@param made? fun(open: table<string, true>): boolean
function Observer:fold(watched, made)
  local touches, facts = self.trace.log:fold(self:choose_spans(watched, made))
  self.touches, self.facts = {}, {}
  for _, touch in ipairs(touches) do
    self.touches[touch.path] = touch
  end
  for _, fact in ipairs(facts) do
    local topic, subject = fact:match("^(%S*) ?(.*)$")
    self.facts[topic] = self.facts[topic] or {}
    table.insert(self.facts[topic], subject)
  end
end

---@param trace Trace
---@param wanted fun(open: table<string, true>): boolean
---@param made? fun(open: table<string, true>): boolean for other spans: whether what they wrote is the run's own
---@return Observation
function Observer.observe(trace, wanted, made)
  local self = setmetatable({
    trace = trace,
    codebase = trace.codebase,
    wanted = wanted,
    known = {},
    observation = { started = trace.started, inputs = {}, scripts = {}, outputs = {}, doubts = {}, counted = 0 },
  }, Observer)
  require("tcm.trace.watched").fold(self, made)
  for _, doubt in ipairs(trace.doubts) do
    self:doubt(doubt.reason, doubt.subject)
  end
  for _, told in ipairs(self:told("doubt")) do
    self:doubt(told:match("^(%S*) (.*)$"))
  end
  self.observation.located = self.facts.located ~= nil
  local ran = require("tcm.trace.scripts").observe(self)
  require("tcm.trace.programs").observe(self)
  if self:told("addon")[1] then require("tcm.trace.addons").observe(self) end
  require("tcm.trace.variables").observe(self)
  require("tcm.trace.services").observe(self)
  require("tcm.trace.paths").observe(self, ran)
  return self.observation
end

---@param topic string
---@return string[] subjects
function Observer:told(topic) return self.facts[topic] or {} end

---@param group string
---@return table<string, Dependency|true>
---@private
function Observer:known_of(group)
  local known = self.known[group] or {}
  self.known[group] = known
  return known
end

---@param reason string
---@param subject? string
function Observer:doubt(reason, subject)
  local known = self:known_of("doubt " .. reason)
  if not known[subject or ""] then table.insert(self.observation.doubts, { reason = reason, subject = subject }) end
  known[subject or ""] = true
end

---Adds an input, unless it is there.
---@param kind string
---@param name string
---@param stamp? string as it is now, unless given
---@return Dependency
function Observer:depend(kind, name, stamp)
  local known = self:known_of(kind)
  if not known[name] then
    known[name] = stamp and { kind = kind, name = name, stamp = stamp } or dependencies.of(self.codebase, kind, name)
    table.insert(self.observation.inputs, known[name])
  end
  return known[name] --[[@as Dependency]]
end

---What was done to a path, to add to: for a use that no process was seen to make.
---@param file string
---@return Touch
function Observer:touch(file)
  self.touches[file] = self.touches[file] or { path = file, bits = 0 }
  return self.touches[file]
end

---A path's names, for each command under which it was touched.
---@param touch Touch
---@return string[]
function Observer:names_of(touch)
  if touch.bits <= 1 then
    return { names.of(self.codebase, touch.path, touch.bits == 1 and self.commands[1] or nil) }
  end
  local all = {}
  for place, command in ipairs(self.commands) do
    if touch.bits >> (math.min(place, LAST_BIT) - 1) & 1 == 1 then
      all = lists.concat(all, { names.of(self.codebase, touch.path, command or nil) })
    end
  end
  return all
end

return Observer

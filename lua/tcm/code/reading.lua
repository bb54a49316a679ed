-- Follows names from the code that ran, through definitions and across modules, to all that a run read.
local headway = require("tcm.code.headway")
local leads = require("tcm.code.leads")
local loadings = require("tcm.code.loading")
local uses = require("tcm.code.uses")

local DEFAULT = { { name = "default" } }

---What a run read of one module.
---@class Read
---@field loaded Loaded
---@field module Module
---@field loading Loading
---@field leads Leads with all that it read
---@field exits Lead[] those that leave the module, and are yet to be followed
---@field is_pending? boolean
---@field linked table<string, true> the names that ES modules import from it
---@field headway integer its units of a lower order are shown to have been evaluated
---@field is_whole? boolean its exports were taken as a whole
---@field counts_whole? boolean

---@class Follower
---@field graph Graph
---@field reads table<Loaded, Read>
---@field pending Read[] that have exits
---@field by_word? table<string, Read[]> by the parts of their paths
---@field took_all? boolean
local Follower = {}
Follower.__index = Follower

local walks = 0

---Reads leads, and all that they lead to within their module.
---@param read Read
---@param from Lead|Lead[]
function Follower:follow(read, from)
  read.leads.web:follow(from, read.exits)
  if read.exits[1] and not read.is_pending then
    read.is_pending, self.pending[#self.pending + 1] = true, read
  end
end

---@param read Read
---@param specifier string?
---@return Loaded[]
function Follower:targets(read, specifier)
  local loaded = read.loaded
  if not specifier then return { loaded } end
  loaded.targets[specifier] = loaded.targets[specifier] or self.graph.resolve(loaded, specifier)
  return loaded.targets[specifier]
end

---@param read Read
function Follower:all_exports(read)
  if read.is_whole then return end
  read.is_whole = true
  self:follow(read, read.leads:exports())
end

function Follower:take_all()
  if self.took_all then return end
  self.took_all = true
  for _, read in pairs(self.reads) do
    self:all_exports(read)
  end
end

---Whether an export is a function that, as it ran, never looked at its `this`.
---@param read Read
---@param name string
---@param hops integer
---@return boolean
function Follower:ignores_this(read, name, hops)
  local behind = uses.of_this(read.module, name)
  if behind.regions then
    for region in pairs(behind.regions) do
      if region ~= 0 and read.leads.web:has_reached(region) then return false end
    end
    return true
  end
  for _, request in ipairs(hops < 8 and behind.requests or {}) do
    local target = self.reads[read.loaded.sure[request.specifier]]
    -- The exports of CommonJS could have been patched.
    if target and target.module.is_es and self:ignores_this(target, behind.imported, hops + 1) then return true end
  end
  return false
end

---@param read Read
---@param access Access
---@param target Read
function Follower:look_at(read, access, target)
  local members, is_es, all = access.members, read.module.is_es, target.leads
  if access.by_default and target.module.is_es then members = DEFAULT end
  -- Between the two kinds of module, these names may stand for all the exports.
  local is_mixed = is_es ~= target.module.is_es and not (is_es and access.by_default)
  if is_mixed and target.module.is_es then self:follow(target, all:export("module.exports")) end
  local is_whole = not members or is_mixed and target.module.exports["module.exports"] ~= nil
  for _, member in ipairs(members or {}) do
    local name = member.name
    self:follow(target, all:export(name))
    is_whole = is_whole
      or is_mixed and is_es and (name == "default" or name == "module.exports")
      or member.is_called == true and not self:ignores_this(target, name, 0)
    if is_es and not target.module.is_es then self:follow(target, all:question(name .. "\tlink")) end
  end
  if is_whole then self:all_exports(target) end
end

---@param read Read
---@param access Access
function Follower:access(read, access)
  if access.specifier == "module" or access.specifier == "node:module" then return self:take_all() end
  local targets = self:targets(read, access.specifier)
  for index = 1, #targets do
    local target = self.reads[targets[index]]
    if target then self:look_at(read, access, target) end
  end
end

---@param reads table<Loaded, Read>
---@return table<string, Read[]>
local function group_by_word(reads)
  local by_word = {}
  for loaded, read in pairs(reads) do
    for word in loaded.script.name:gsub("%.%a+$", ""):gmatch("[^/]+") do
      by_word[word] = by_word[word] or {}
      table.insert(by_word[word], read)
    end
  end
  return by_word
end

---A path in the code may have told a package to load a module, as with `proxyquire("../lib")`.
---@param read Read
---@param text string
function Follower:path(read, text)
  local word = (text:match("([^/}]+)/*$") or ""):gsub("%.[cm]?[jt]sx?$", "")
  if word == "." or word == ".." then
    local targets, is_sure = self.graph.resolve(read.loaded, text)
    if is_sure and self.reads[targets[1]] then self:all_exports(self.reads[targets[1]]) end
    return
  end
  self.by_word = self.by_word or group_by_word(self.reads)
  for _, other in ipairs(self.by_word[word] or {}) do
    self:all_exports(other)
  end
end

---An ES module does not load unless each name that it imports is there.
---@param read Read
---@param request Request
---@param name string
function Follower:link(read, request, name)
  for _, loaded in ipairs(self:targets(read, request.specifier)) do
    local target, is_default = self.reads[loaded], name == "default"
    if target and not target.linked[name] and (target.module.is_es or not is_default) then
      target.linked[name] = true
      self:follow(target, target.leads:question(name .. "\tlink"))
      for _, star in ipairs(not target.module.exports[name] and not is_default and target.module.stars or {}) do
        self:link(target, star, name)
      end
    end
  end
end

---The units whose text was read, through a function's `toString`.
---@param read Read
---@param shown string
function Follower:shown_text(read, shown)
  local units = uses.of_text(read.module, shown)
  for _, unit in ipairs(units or {}) do
    self:follow(read, read.leads:question(unit.key .. " text"))
    self:follow(read, read.leads:unit(unit))
  end
  read.counts_whole = read.counts_whole or units and #units == 0
end

---@param read Read
function Follower:start(read)
  local loaded, all = read.loaded, read.leads
  self:follow(read, all:load())
  self:follow(read, loaded.ran)
  self:follow(read, all:units(headway.in_doubt(read))) -- a test may expect a module to throw as it loads
  for _, link in ipairs(read.module.links) do
    self:link(read, link.request, link.name)
  end
  for _, shown in ipairs(loaded.script.shown or {}) do
    self:shown_text(read, shown)
  end
  if loaded.is_entry or loaded.script.escaped then self:all_exports(read) end
end

---Follows the leads that leave their modules. That must wait until every region that ran is reached.
function Follower:finish()
  for _, read in ipairs(self.pending) do -- which grows meanwhile
    local exits, subjects = read.exits, read.leads.subjects
    read.exits, read.is_pending = {}, false
    for index = 1, #exits do
      local subject = subjects[exits[index]]
      if type(subject) == "table" then
        self:access(read, subject)
      elseif subject == true then
        self:take_all()
      else
        self:path(read, subject)
      end
    end
  end
end

---@param graph Graph
---@param rules string
---@return table<Loaded, Read> reads none for a module that counts whole
return function(graph, rules)
  walks = walks + 1
  local self = setmetatable({ graph = graph, reads = {}, pending = {} }, Follower)
  for _, loaded in ipairs(graph.all) do
    local module = loaded.module
    local loading = module and loadings.of(module, loaded.imports, rules)
    self.reads[loaded] = loading
      and {
        loaded = loaded,
        module = module,
        loading = loading,
        leads = leads.of(loading, walks),
        exits = {},
        linked = {},
        headway = 0,
      }
  end
  headway.measure(self.reads)
  for _, loaded in ipairs(graph.all) do
    if self.reads[loaded] then
      self:start(self.reads[loaded])
    else
      self:take_all()
    end
  end
  self:finish()
  return self.reads
end

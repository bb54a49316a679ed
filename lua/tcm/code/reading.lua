-- Follows names from the code that ran, through definitions and across modules, to all that a run read.
local details = require("tcm.code.details")
local headway = require("tcm.code.headway")
local lists = require("tcm.lists")
local loadings = require("tcm.code.loading")
local uses = require("tcm.code.uses")
local values = require("tcm.code.values")

---What a run read of one module.
---@class Read
---@field loaded Loaded
---@field module Module
---@field loading Loading
---@field details table<string, string>
---@field seen table<Unit|string, true> its units and names that have been followed
---@field headway integer its units of a lower order are shown to have been evaluated
---@field is_whole? boolean its exports were taken as a whole
---@field counts_whole? boolean
---@field has_run? table<integer, true>

---@class Follower
---@field graph Graph
---@field reads table<Loaded, Read>
---@field pending { read: Read, uses: Uses }[]
---@field by_word table<string, Read[]> by the parts of their paths
---@field took_all? boolean
local Follower = {}
Follower.__index = Follower

---@param read Read
---@param detail string
---@return boolean is_new
local function ask(read, detail)
  if read.details[detail] then return false end
  read.details[detail] = assert(details.answer(read.loading, detail))
  return true
end

---@param read Read
---@param specifier string?
---@return Read[]
function Follower:targets(read, specifier)
  if not specifier then return { read } end
  local loaded = read.loaded
  loaded.targets[specifier] = loaded.targets[specifier] or self.graph.resolve(loaded, specifier)
  return lists.map(loaded.targets[specifier], function(target) return self.reads[target] end)
end

---@param read Read
---@param place Unit|integer
function Follower:run(read, place)
  local found = uses.of(read.module, place)
  if found then self.pending[#self.pending + 1] = { read = read, uses = found } end
end

---@param read Read
---@param unit Unit
function Follower:unit(read, unit)
  if read.seen[unit] then return end
  read.seen[unit] = true
  self:run(read, unit)
  if unit.kind == "binding" then self:name(read, unit.name) end
  if unit.kind == "export" then self:export(read, unit.name) end
end

---@param read Read
---@param name string
function Follower:name(read, name)
  if read.seen[name] then return end
  read.seen[name] = true
  ask(read, details.of_name(read.module, name))
  local binding = read.module.bindings[name]
  local unit = binding and binding.unit
  if not unit then return end
  self:unit(read, unit)
  for _, toucher in ipairs(read.loading.touchers[unit] or {}) do
    self:unit(read, toucher)
  end
end

---@param read Read
---@param name string
function Follower:export(read, name)
  if not ask(read, name .. "\texport") then return end
  local module = read.module
  local export = module.exports[name]
  for _, request in ipairs(export and {} or module.stars) do
    self:access(read, { specifier = request.specifier, members = { { name = name } } })
  end
  for _, unit in ipairs(export and export.units or {}) do
    self:unit(read, unit)
  end
  if export and export.name then self:name(read, export.name) end
  local source = export and (export.request and export or module.bindings[export.name])
  if source and source.request then
    self:access(read, uses.access(module.tree, source --[[@as Binding]]))
  end
end

---@param read Read
function Follower:all_exports(read)
  if read.is_whole then return end
  read.is_whole = true
  ask(read, details.EXPORTS)
  for _, name in ipairs(read.module.export_names) do
    self:export(read, name)
    if not read.module.is_es then ask(read, name .. "\tlink") end
  end
  for _, request in ipairs(read.module.stars) do
    self:access(read, { specifier = request.specifier })
  end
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
  local module, export = read.module, read.module.exports[name]
  local unit, import = values.behind_export(module, name)
  local node = values.as_function(module, unit)
  if node and (export.name or #lists.filter(export.units, function(each) return each.value end) == 1) then
    read.has_run = read.has_run or lists.set(read.loaded.ran)
    for region in pairs(uses.of_this(module, node)) do
      if read.has_run[region] then return false end
    end
    return true
  end
  local source = import or export and export.request and export
  local requests = source and { source.request } or not export and module.stars or {}
  for _, request in ipairs(hops < 8 and requests or {}) do
    local target = self.reads[read.loaded.sure[request.specifier]]
    local imported = not source and name or source and source.imported
    local can_be_patched = target and not target.module.is_es
    if target and imported and not can_be_patched and self:ignores_this(target, imported, hops + 1) then return true end
  end
  return false
end

---@param read Read
---@param access Access
function Follower:access(read, access)
  if access.specifier == "module" or access.specifier == "node:module" then return self:take_all() end
  for _, target in ipairs(self:targets(read, access.specifier)) do
    local members = access.members
    if access.by_default and target.module.is_es then members = { { name = "default" } } end
    -- Between the two kinds of module, these names may stand for all the exports.
    local is_mixed = read.module.is_es ~= target.module.is_es and not (read.module.is_es and access.by_default)
    if is_mixed and target.module.is_es then self:export(target, "module.exports") end
    for _, member in ipairs(members or {}) do
      self:export(target, member.name)
      local is_alias = is_mixed and read.module.is_es and (member.name == "default" or member.name == "module.exports")
      if is_alias or member.is_called and not self:ignores_this(target, member.name, 0) then members = nil end
      if read.module.is_es and not target.module.is_es then ask(target, member.name .. "\tlink") end
    end
    if not members or is_mixed and target.module.exports["module.exports"] then self:all_exports(target) end
  end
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
  for _, other in ipairs(self.by_word[word] or {}) do
    self:all_exports(other)
  end
end

---An ES module does not load unless each name that it imports is there.
---@param read Read
---@param request Request
---@param name string
function Follower:link(read, request, name)
  for _, target in ipairs(self:targets(read, request.specifier)) do
    local module, is_default = target.module, name == "default"
    local export = module.exports[name]
    local key = "\tlinked " .. name
    if not target.seen[key] and (module.is_es or not is_default) then
      target.seen[key] = true
      ask(target, name .. "\tlink")
      for _, star in ipairs(not export and not is_default and module.stars or {}) do
        self:link(target, star, name)
      end
    end
  end
end

---The units whose text was read, through a function's `toString`.
---@param read Read
---@param shown string
function Follower:shown_text(read, shown)
  local module = read.module
  if not module.text:find(shown, 1, true) then return end
  local is_found = false
  for _, unit in ipairs(module.placed) do
    if module.tree:text(unit.node):find(shown, 1, true) then
      is_found = true
      ask(read, unit.key .. " text")
      self:unit(read, unit)
    end
  end
  read.counts_whole = read.counts_whole or not is_found
end

---@param read Read
function Follower:start(read)
  local loaded, module, loading = read.loaded, read.module, read.loading
  ask(read, details.LOAD)
  for unit in pairs(loading.loud) do
    self:unit(read, unit)
  end
  for _, number in ipairs(loaded.ran) do
    local region = module.regions[number]
    read.details[region.key] = region.hash
    self:run(read, number)
    if region.parent == 0 then self:unit(read, region.unit) end
  end
  for unit in pairs(loading.proofs) do
    -- What a constant takes from other modules must stay as it is, since only a change of its own module rechecks it.
    for _, access in ipairs(loading.reaches[unit].accesses) do
      self:access(read, access)
    end
    -- A test may expect a module to throw as it loads.
    if unit.order >= read.headway then self:unit(read, unit) end
  end
  for _, link in ipairs(module.links) do
    self:link(read, link.request, link.name)
  end
  for _, shown in ipairs(loaded.script.shown or {}) do
    self:shown_text(read, shown)
  end
  if loaded.is_entry or loaded.script.escaped then self:all_exports(read) end
end

function Follower:finish()
  while self.pending[1] do
    local next = table.remove(self.pending)
    local read, found = next.read, next.uses
    for name in pairs(found.names) do
      if not read.seen[name] then self:name(read, name) end
    end
    for _, access in ipairs(found.accesses) do
      self:access(read, access)
    end
    for _, text in ipairs(found.paths) do
      self:path(read, text)
    end
    if found.takes_any then self:take_all() end
  end
end

---@param graph Graph
---@param rules string
---@return table<Loaded, Read> reads none for a module that counts whole
return function(graph, rules)
  local self = setmetatable({ graph = graph, reads = {}, pending = {}, by_word = {} }, Follower)
  for _, loaded in ipairs(graph.all) do
    local module = loaded.module
    if module then
      local loading = loadings.of(module, loaded.imports, rules)
      local read = { loaded = loaded, module = module, loading = loading, details = {}, seen = {}, headway = 0 }
      self.reads[loaded] = read
      for word in loaded.script.name:gsub("%.%a+$", ""):gmatch("[^/]+") do
        self.by_word[word] = self.by_word[word] or {}
        table.insert(self.by_word[word], read)
      end
    end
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

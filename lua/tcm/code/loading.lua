-- Sorts a module's units into those that are part of what loading does, and those that count only when read.
local dependencies = require("tcm.dependencies")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local quiet = require("tcm.code.quiet")

local loading = {}

local RULES = { "QUIET_GLOBALS", "PURE_PACKAGES", "OUTSIDE_MEMBERS" }

---What a run showed of a module's imports, by their specifiers.
---@class Imports
---@field names table<string, string> the files that they are, where that is sure
---@field cyclic table<string, true> those that lead back to the module
---@field exposed table<string, true> those whose exports may have been changed or mocked
---@field meddled? true the built-ins may not be the language's, or what a regular expression leaves behind was read
---@field module fun(name: string): Module?

---@class Loading
---@field module Module
---@field imports Imports
---@field rules string the digest of the rules that shaped it
---@field followed table<string, string> the ids of the modules that shaped it ("" for none), by their specifiers
---@field trusted table<string, true> those of them on which a constant's being quiet rests
---@field loud table<Unit, true> the units that are part of what loading does
---@field place table<Unit, integer> how many of those come before each unit
---@field reaches table<Unit, Reach> of the others
---@field touchers table<Unit, Unit[]> for a definition that holds state, the quiet ones that may touch it, in order
---@field proofs table<Unit, string> for each quiet unit that could throw, a hash of all that decides whether it does
---@field has_effects table<Node, boolean>
---@field answers? table<string, string> kept by tcm.code.details
---@field proven? string likewise
---@field leads? Leads[] kept by tcm.code.leads
---@field earliest? table<Unit, integer> kept by tcm.code.headway
---@field hash string
local Loading = {}
Loading.__index = Loading

---@type Imports
local NO_IMPORTS = { names = {}, cyclic = {}, exposed = {}, module = function() end }

---@param imports Imports
---@param specifier string
---@return Module?
local function followable(imports, specifier)
  local name = not imports.cyclic[specifier] and not imports.exposed[specifier] and imports.names[specifier]
  return name and imports.module(name) or nil
end

---An imported module that may be looked into. Its own imports are not followed in turn.
---@param specifier string
---@return Loading?
function Loading:follow(specifier)
  local other = followable(self.imports, specifier)
  self.followed[specifier] = other and other.id or ""
  return other and loading.of(other, NO_IMPORTS, self.rules)
end

---@param reach Reach
---@return string
local function hash_of_reach(reach)
  local fields = lists.map(reach.units, function(unit) return unit.hash .. unit.key end)
  for _, name in ipairs(lists.sorted_keys(reach.imports)) do
    fields[#fields + 1] = name .. reach.imports[name].hash
  end
  for _, borrowed in ipairs(reach.borrowed) do
    fields[#fields + 1] = hash_of_reach(borrowed.reach)
  end
  return hash.of(table.concat(fields, "\n"))
end

---@param self Loading
---@param unit Unit
---@param reach Reach
---@param parts Parts
local function add_quiet(self, unit, reach, parts)
  local tree, fields = self.module.tree, {}
  self.reaches[unit] = reach
  for _, borrowed in ipairs(reach.borrowed) do
    self.trusted[borrowed.specifier] = true
  end
  for state in pairs(reach.state) do
    local touchers = self.touchers[state] or {}
    local previous = touchers[#touchers]
    fields[#fields + 1] = previous and previous.hash .. (self.proofs[previous] or "")
    self.touchers[state], touchers[#touchers + 1] = touchers, unit
  end
  if not reach.is_computed then return end
  table.sort(fields)
  for _, node in ipairs(lists.concat(parts.evaluated, parts.bases)) do
    fields[#fields + 1] = tree:hash(tree:type(node) == "identifier" and tree:parent(node) or node)
  end
  self.proofs[unit] = hash.of(unit.key, self.place[unit], hash_of_reach(reach), table.concat(fields))
end

---@param module Module
---@param imports Imports
---@param rules string
---@return Loading
local function judge(module, imports, rules)
  local self = setmetatable({ module = module, imports = imports, rules = rules }, Loading)
  self.followed, self.loud, self.place, self.reaches, self.touchers = {}, {}, {}, {}, {}
  self.proofs, self.has_effects, self.trusted = {}, {}, {}
  local steps = {}
  for _, unit in ipairs(module.units) do
    self.place[unit] = #steps
    local reach, parts
    if unit.kind == "binding" or unit.kind == "export" then
      reach, parts = quiet.reach(self, unit)
    end
    if reach then
      add_quiet(self, unit, reach, parts)
    else
      self.loud[unit], steps[#steps + 1] = true, hash.of(unit.kind, unit.name, unit.hash)
    end
  end
  local hoisted = lists.filter(lists.sorted_keys(module.declared), function(name) return not module.bindings[name] end)
  local mode = (module.is_es and "es " or "") .. (module.is_strict and "strict" or "")
  self.hash = hash.of(mode, table.concat(steps), table.concat(hoisted, " "))
  return self
end

---@param known Loading
---@param imports Imports
---@return boolean
local function fits(known, imports)
  for specifier, id in pairs(known.followed) do
    local other = followable(imports, specifier)
    if id ~= (other and other.id or "") then return false end
  end
  return true
end

---@param codebase Codebase
---@return string digest
---@return Dependency[] rules
function loading.rules(codebase)
  local rules = lists.map(RULES, function(rule) return dependencies.of(codebase, "rule", rule) end)
  return hash.of(table.concat(lists.map(rules, function(rule) return rule.stamp end))), rules
end

---@param module Module
---@param imports Imports
---@param rules string the digest that `rules` gives
---@return Loading
function loading.of(module, imports, rules)
  local key = imports.meddled and rules .. "!" or rules
  if next(imports.cyclic) then key = key .. "\t" .. table.concat(lists.sorted_keys(imports.cyclic), "\t") end
  local known = module.loadings[key] or {}
  module.loadings[key] = known
  for _, each in ipairs(known) do
    if fits(each, imports) then return each end
  end
  local judged = judge(module, imports, rules)
  judged.imports = lists.merge(NO_IMPORTS, { cyclic = imports.cyclic, meddled = imports.meddled }) -- lets go of the run
  table.insert(known, judged)
  return judged
end

return loading

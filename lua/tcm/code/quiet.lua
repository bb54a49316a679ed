-- Examines all that evaluating a definition can reach, to tell whether it is quiet.
local effects = require("tcm.code.effects")
local nodes = require("tcm.code.nodes")
local tcm = require("tcm")
local uses = require("tcm.code.uses")
local values = require("tcm.code.values")

local quiet = {}

-- A definition that reaches more than this is not worth the proof.
local MAX_REACHED = 200

---What evaluating a quiet definition may touch.
---@class Reach
---@field loading Loading of its module
---@field limit integer the order of the definition, before which all that it needs must stand
---@field units Unit[] the definitions that it may run or read
---@field seen table<Unit, true>
---@field state table<Unit, true> those of them that it may mutate, or whose value may differ with its place
---@field imports table<string, Binding> that it evaluates, by their names
---@field accesses Access[] its looks at other modules
---@field borrowed { specifier: string, name: string, unit: Unit, reach: Reach }[] their exports that it evaluates
---@field is_computed? boolean so that it could throw

---@param loading Loading
---@param limit integer
---@return Reach
local function new_reach(loading, limit)
  return {
    loading = loading,
    limit = limit,
    units = {},
    seen = {},
    state = {},
    imports = {},
    accesses = {},
    borrowed = {},
  }
end

---@param specifier string
---@return string
local function package_of(specifier)
  local name = specifier:gsub("^node:", "")
  return name:match("^@[^/]+/[^/]+") or name:match("^[^/]*")
end

---@param request Request
---@return boolean
function quiet.is_pure(request) return tcm.rules.PURE_PACKAGES[package_of(request.specifier)] or false end

---@param reach Reach
---@param binding Binding
---@return boolean
local function is_initialized(reach, binding)
  local unit, request = binding.unit, binding.request
  if unit then return unit.declared == "function" or unit.order < reach.limit end
  return request ~= nil and not reach.loading.imports.cyclic[request.specifier]
end

---Whether a call leaves the function itself as it is: it has no name of its own to change itself by.
---@param module Module
---@param unit Unit
---@return boolean
local function is_plain_function(module, unit)
  local node = values.as_function(module, unit)
  return node ~= nil and (node == unit.node or not module.tree:child(node, "name"))
end

---@type fun(reach: Reach, node: Node): boolean
local examine

---@param reach Reach
---@param unit Unit
---@return boolean
local function examine_unit(reach, unit)
  if reach.seen[unit] then return true end
  reach.seen[unit], reach.units[#reach.units + 1] = true, unit
  if reach.loading.loud[unit] or #reach.units > MAX_REACHED then return false end
  return not unit.value or examine(reach, unit.value)
end

---Of another module, only what holds no state may be used: a primitive, or a call of a function that reaches none.
---@param reach Reach
---@param mention Node
---@param binding Binding
---@return boolean
local function examine_import(reach, mention, binding)
  local tree, request = reach.loading.module.tree, assert(binding.request)
  reach.imports[tree:text(mention)] = binding
  if quiet.is_pure(request) then
    local imported = binding.imported ~= "default" and binding.imported or nil
    return effects.only_uses(tree, mention, package_of(request.specifier), imported)
  end
  local other = reach.loading:follow(request.specifier)
  if not other then return false end
  local access = uses.access(tree, binding, mention)
  local is_default = access.by_default and other.module.is_es
  local is_member = not is_default and (access.by_default or not binding.imported)
  local member = is_default and { name = "default" } or access.members and #access.members == 1 and access.members[1]
  local node = is_member and nodes.member_taken(tree, mention) or not is_member and mention
  local unit = member and node and values.behind_export(other.module, member.name)
  if not (member and node and unit) then return false end

  local is_call = nodes.called(tree, node) and is_plain_function(other.module, unit)
  if is_call and next(uses.of_receiver(other.module, assert(values.as_function(other.module, unit)))) then
    return false
  end
  if not (is_call or values.is_primitive(other.module, unit)) then return false end
  local beyond = new_reach(other, math.maxinteger)
  table.insert(reach.accesses, access)
  table.insert(reach.borrowed, { specifier = request.specifier, name = member.name, unit = unit, reach = beyond })
  return examine_unit(beyond, unit) and not next(beyond.state)
end

---@param reach Reach
---@param mention Node
---@return boolean
local function examine_mention(reach, mention)
  local module = reach.loading.module
  local tree, name = module.tree, module.tree:text(mention)
  local binding = module.bindings[name]
  if not binding then
    return not module.declared[name] and tcm.rules.QUIET_GLOBALS[name] and effects.only_uses(tree, mention, name)
  end
  if not is_initialized(reach, binding) then return false end
  if binding.request then return examine_import(reach, mention, binding) end
  local unit = assert(binding.unit)
  local is_stateless = values.is_primitive(module, unit)
    or nodes.called(tree, mention) and is_plain_function(module, unit)
  if binding.mutable or not is_stateless then reach.state[unit] = true end
  return examine_unit(reach, unit)
end

function examine(reach, node)
  local loading = reach.loading
  if loading.has_effects[node] == nil then loading.has_effects[node] = effects.are_in(loading.module, node) end
  if loading.has_effects[node] then return false end
  for _, mention in ipairs(loading.module.tree:mentions(node)) do
    if not examine_mention(reach, mention) then return false end
  end
  return true
end

---Storing a name's value does nothing, as long as it has one.
---@param reach Reach
---@param mention Node
---@return boolean
local function can_store(reach, mention)
  local module = reach.loading.module
  local name = module.tree:text(mention)
  local binding = module.bindings[name]
  if not binding then return not module.declared[name] and tcm.rules.QUIET_GLOBALS[name] or false end
  if binding.mutable then reach.state[binding.unit] = true end
  return is_initialized(reach, binding)
end

---Extending a class reads its prototype and runs nothing, but throws if it is no class.
---@param reach Reach
---@param mention Node
---@return boolean
local function can_extend(reach, mention)
  local module = reach.loading.module
  local tree, name = module.tree, module.tree:text(mention)
  local binding = module.bindings[name]
  local unit = binding and not binding.mutable and binding.unit
  if unit and unit.value and nodes.CLASSES[tree:type(unit.value)] then return is_initialized(reach, binding) end
  reach.is_computed = true
  if not (binding and binding.request) then return examine_mention(reach, mention) end
  reach.imports[name] = binding
  table.insert(reach.accesses, uses.access(tree, binding, mention))
  return is_initialized(reach, binding)
end

---@param reach Reach
---@param some Node[]
---@param passes fun(reach: Reach, node: Node): boolean
---@return boolean
local function all(reach, some, passes)
  for _, node in ipairs(some) do
    if not passes(reach, node) then return false end
  end
  return true
end

---What a literal or quiet definition reaches; nil if it is part of what loading does. Those before it must be judged.
---@param loading Loading
---@param unit Unit
---@return Reach?
---@return Parts
function quiet.reach(loading, unit)
  local parts, reach = values.parts(loading.module, unit), new_reach(loading, unit.order)
  reach.is_computed = #parts.evaluated > 0
  local is_variable = unit.declared == "let" or unit.declared == "var"
  local is_quiet = not (is_variable and reach.is_computed)
    and not (loading.imports.meddled and (reach.is_computed or parts.holds))
    and all(reach, parts.stored, can_store)
    and all(reach, parts.bases, can_extend)
    and all(reach, parts.evaluated, examine)
  return is_quiet and reach or nil, parts
end

return quiet

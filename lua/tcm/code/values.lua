-- What making a definition's value takes: the names that it merely stores, and the code that it evaluates.
local esbuild = require("tcm.code.esbuild")
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")

local values = {}

---@class Parts
---@field stored Node[] mentions
---@field evaluated Node[] expressions and static blocks
---@field holds? boolean it calls `Object.freeze`, `Set` or `Map`, to hold what is stored
---@field bases Node[] the mentions in `extends Base` and `extends imported.Base`

local PLAIN = lists.set { "number", "string", "regex", "true", "false", "null" }
local MENTIONS = lists.set { "identifier", "undefined", "shorthand_property_identifier" }
local PRIMITIVE = lists.set { "number", "string", "template_string", "true", "false", "null", "unary_expression" }
local PRIMITIVE_CALLS = lists.set { "Symbol", "Symbol.for", "String", "Number", "BigInt" }
local HOLDERS = { ["Object.freeze"] = "Object", ["new Set"] = "Set", ["new Map"] = "Map" }
local LOGICAL = lists.set { "&&", "||", "??" }

---@param module Module
---@param node Node
---@return Binding?
local function import_under(module, node)
  local object, name = nodes.member(module.tree, node)
  local binding = object and name and module.bindings[nodes.path(module.tree, object)]
  return binding and binding.request and binding or nil
end

---A value without its parentheses, and without the call that gives a function its name.
---@param module Module
---@param outer Node
---@return Node
---@return string type
local function plain_value(module, outer)
  local node, type = nodes.inner(module.tree, outer)
  local named = esbuild.named(module, node)
  local named_type = module.tree:type(named or node)
  if named and (nodes.FUNCTIONS[named_type] or nodes.CLASSES[named_type]) then return named, named_type end
  return node, type
end

---@type fun(module: Module, node: Node, parts: Parts)
local split

---A property of an object, or a member of a class.
---@param module Module
---@param member Node
---@param parts Parts
local function split_member(module, member, parts)
  local tree = module.tree
  local type = tree:type(member)
  local key = tree:child(member, "key") or tree:child(member, "name") or tree:child(member, "property")
  if esbuild.names_class(module, member) then return end
  if not key then return split(module, member, parts) end
  if tree:type(key) == "computed_property_name" then table.insert(parts.evaluated, key + 1) end
  local value = (type == "pair" or tree:has(member, "static")) and tree:child(member, "value")
  if value then split(module, value, parts) end
end

---@param module Module
---@param class Node
---@param parts Parts
local function split_class(module, class, parts)
  local tree, body, before = module.tree, module.tree:child(class, "body"), #parts.evaluated
  for _, member in ipairs(tree:children(body)) do
    split_member(module, member, parts)
  end
  -- Through its inner name, what it evaluates could reach any of its methods.
  local has_inner_name = tree:type(class) == "class" and tree:child(class, "name")
  if has_inner_name and #parts.evaluated > before then table.insert(parts.evaluated, class) end

  local heritage = lists.find(tree:children(class), function(node) return tree:type(node) == "class_heritage" end)
  local base = heritage and heritage + 2
  if base and (tree:type(base) == "identifier" or import_under(module, base)) then
    table.insert(parts.bases, tree:mentions(base)[1])
  elseif base then
    table.insert(parts.evaluated, base)
  end
end

---The literal in `Object.freeze({…})`, `new Set([…])` or `new Map([[…]])`, which do no more than hold it.
---@param module Module
---@param node Node
---@return Node?
local function held_literal(module, node)
  local tree = module.tree
  local holder, arguments = nodes.call(tree, node)
  if tree:type(node) == "new_expression" and tree:child(node, "arguments") then
    holder = "new " .. (nodes.path(tree, tree:child(node, "constructor")) or "")
    arguments = tree:children(tree:child(node, "arguments"))
  end
  local global, literal = HOLDERS[holder], arguments[1]
  if not global or #arguments ~= 1 or module.declared[global] or module.bindings[global] then return nil end
  local type = tree:type(literal)
  local function is_no_entry(entry) return tree:type(entry) ~= "array" end
  if global == "Map" and (tree:has(literal, ",") or lists.find(tree:children(literal), is_no_entry)) then return nil end
  return (type == "array" or type == "object" and global == "Object") and literal or nil
end

function split(module, outer, parts)
  local tree = module.tree
  local node, type = plain_value(module, outer)
  local import, held = import_under(module, node), held_literal(module, node)
  if PLAIN[type] or nodes.FUNCTIONS[type] or type == "template_string" and tree:after(node) == node + 1 then return end
  if type == "unary_expression" and tree:text(node):find("^[-!~v][oid ]*[%d.]+$") then return end
  if MENTIONS[type] then
    table.insert(parts.stored, node)
  elseif import and import.request.form == "vite" then
    table.insert(parts.stored, node + 1) -- in the source, it was a plain name
  elseif held then
    table.insert(parts.stored, tree:mentions(node)[1])
    parts.holds = true
    split(module, held, parts)
  elseif nodes.CLASSES[type] then
    split_class(module, node, parts)
  elseif type == "array" or type == "object" then
    for _, member in ipairs(tree:children(node)) do
      (type == "array" and split or split_member)(module, member, parts)
    end
  else
    table.insert(parts.evaluated, node)
  end
end

---@param module Module
---@param unit Unit
---@return Parts
function values.parts(module, unit)
  local parts = { stored = {}, evaluated = {}, bases = {} }
  local is_method = unit.value and module.tree:type(unit.value) == "method_definition"
  if unit.value and not is_method then split(module, unit.value, parts) end
  return parts
end

---Whether a definition's value is sure to be one that nothing can mutate.
---@param module Module
---@param unit Unit
---@return boolean
function values.is_primitive(module, unit)
  if not unit.value then return true end
  local tree = module.tree
  local node, type = nodes.inner(tree, unit.value)
  if type == "binary_expression" then return not LOGICAL[tree:text(tree:child(node, "operator"))] end
  local callee = nodes.call(tree, node)
  if PRIMITIVE_CALLS[callee] then return not module.bindings[assert(callee):match("^%a+")] end
  return PRIMITIVE[type] or false
end

---The function that a definition is, if it is written out as one.
---@param module Module
---@param unit Unit?
---@return Node?
function values.as_function(module, unit)
  if not (unit and unit.value) then return nil end
  local node, type = plain_value(module, unit.value)
  return nodes.FUNCTIONS[type] and node or nil
end

---The definition behind an export, through the names that only pass it on within its module.
---@param module Module
---@param name string
---@return Unit? unit
---@return Binding? import if it is passed on from another module
function values.behind_export(module, name)
  local export, tree = module.exports[name], module.tree
  if not export or export.request or export.is_defined then return nil end
  local binding_name, unit = export.name, export.units and export.units[#export.units]
  if unit and unit.kind == "binding" then return unit end
  if unit and not (unit.value and MENTIONS[tree:type(unit.value)]) then return unit end
  local binding = module.bindings[unit and tree:text(unit.value) or binding_name]
  if not binding or binding.mutable then return nil end
  if binding.request then return nil, binding end
  return binding.unit
end

return values

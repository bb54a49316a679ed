-- Whether a piece of code, taken by itself, could do anything that is seen outside its module's definitions.
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")
local tcm = require("tcm")

local effects = {}

local PRIMITIVE_GLOBALS = lists.set { "undefined", "NaN", "Infinity" }
local WELL_KNOWN_SYMBOLS = tcm.set([[
  asyncDispose asyncIterator dispose hasInstance isConcatSpreadable iterator match matchAll replace search species split
  toPrimitive toStringTag unscopables
]])
local GLOBAL_OBJECTS = lists.set { "globalThis", "global" }
local STACK_SETTINGS = lists.set { "prepareStackTrace", "stackTraceLimit" }
local READING_METHODS = tcm.set("apply bind call construct create getOwnPropertyDescriptor has hasOwn")
local CONVERTERS = lists.set { "Boolean", "Number", "String" }
local CALLING_METHODS = lists.set { "map", "filter", "some", "every", "find" }

---@param root string
---@param member string?
---@return boolean
local function reaches_outside(root, member)
  local outside = tcm.rules.OUTSIDE_MEMBERS
  return outside[member and root .. "." .. member or root] or member and outside[root .. ".*"] or false
end

---`Math.PI` or `Symbol.iterator`.
---@param root string
---@param member string
---@return boolean
local function is_constant(root, member)
  if root == "Symbol" then return WELL_KNOWN_SYMBOLS[member] or false end
  return member:find("^[%u%d_]+$") ~= nil
end

---`list.filter(Boolean)`: a built-in is passed on, but only to be called.
---@param tree Tree
---@param mention Node
---@return boolean
local function is_converter_argument(tree, mention)
  local arguments, type = tree:parent(mention)
  if type ~= "arguments" or not CONVERTERS[tree:text(mention)] then return false end
  return CALLING_METHODS[select(2, nodes.member(tree, tree:parent(arguments) + 1))] or false
end

---Whether a built-in, or a pure package, is used in a way that can't change it or hand it to something that might.
---@param tree Tree
---@param mention Node
---@param root string the global, or the package
---@param imported? string
---@return boolean
function effects.only_uses(tree, mention, root, imported)
  local path, node = { imported }, mention
  while nodes.member_taken(tree, node) do
    local access, name = nodes.member_taken(tree, node)
    node, path[#path + 1] = assert(access), name or "?"
  end
  if nodes.is_written(tree, node) then return false end
  local outer, parent, type = nodes.outer(tree, node)
  if nodes.called(tree, node) or type == "new_expression" then
    -- `Array.prototype.push(1)` would change the prototype, which `.call(list, 1)` does not.
    local is_borrowed = #path == 3 and path[1] == "prototype" and (path[3] == "call" or path[3] == "apply")
    return (#path <= 1 or is_borrowed) and path[1] ~= "?" and not reaches_outside(root, path[1])
  end
  if #path == 1 then return is_constant(root, path[1]) end
  return #path == 0
    and (
      PRIMITIVE_GLOBALS[root]
      or type == "class_heritage"
      or type == "unary_expression"
      or type == "binary_expression" and tree:has(parent, "instanceof") and outer ~= parent + 1
      or is_converter_argument(tree, node)
    )
end

---`JSON.parse = …`, `globalThis.JSON = …`, `mock.method(JSON, "parse")` or `Object.assign(Array.prototype, …)`.
---@param tree Tree
---@param node Node that gives a built-in
---@return boolean
local function is_changed(tree, node)
  local access, name = nodes.member_taken(tree, node)
  if access and name == "prototype" then return is_changed(tree, access) end
  if access then return nodes.is_written(tree, access) and not STACK_SETTINGS[name] end
  local outer, parent, type = nodes.outer(tree, node)
  if type ~= "arguments" then return nodes.is_written(tree, node) end
  local _, method = nodes.member(tree, tree:parent(parent) + 1)
  return outer == parent + 1 and #tree:children(parent) > 1 and not READING_METHODS[method]
end

---@param module Module
---@return table<integer, true> regions with 0 for the top level
local function find_changes(module)
  local tree, regions = module.tree, {}
  for name, mentions in pairs(module.mentions) do
    local is_object = GLOBAL_OBJECTS[name]
    for _, mention in
      ipairs((is_object or tcm.rules.QUIET_GLOBALS[name]) and not module.bindings[name] and mentions or {})
    do
      local node, global =
        mention, --[[@as Node?]]
        name --[[@as string?]]
      if is_object then
        node, global = nodes.member_taken(tree, mention)
      end
      if node and tcm.rules.QUIET_GLOBALS[global] and not PRIMITIVE_GLOBALS[global] and is_changed(tree, node) then
        regions[tree:region(mention)] = true
      end
    end
  end
  return regions
end

---Whether the code that ran of a module changes a built-in by name, or hands one to what might.
---@param module Module
---@param ran integer[]
---@return boolean
function effects.change_built_in(module, ran)
  local changes = module.changes or find_changes(module)
  module.changes = changes
  return changes[0] or next(changes) ~= nil and lists.find(ran, function(region) return changes[region] end) ~= nil
end

---@param module Module
---@param node Node a `this` or `super`
---@param root Node
---@return boolean
local function could_be_anything(module, node, root)
  local tree = module.tree
  local receiver = nodes.receiver_of(tree, node)
  if not receiver or receiver < root then return true end
  if receiver == root and tree:type(root) == "class_static_block" then return true end -- any of the class's methods
  return not module.is_strict and select(2, tree:parent(receiver)) ~= "class_body" -- sloppy code gets `globalThis`
end

---Whether code waits, loads, or finds a way to the built-ins or the global object. Its mentions are not looked at.
---@param module Module
---@param root Node
---@return boolean
function effects.are_in(module, root)
  local tree, outside = module.tree, tcm.rules.OUTSIDE_MEMBERS
  if tree:find(root, "await", true)[1] or tree:find(root, "async", true)[1] then return true end
  if tree:find(root, "import", true)[1] or tree:find(root, "import")[1] then return true end
  local receivers = lists.concat(tree:find(root, "this"), tree:find(root, "super"))
  if lists.find(receivers, function(node) return could_be_anything(module, node, root) end) then return true end
  local names = lists.concat(
    tree:find(root, "property_identifier"),
    tree:find(root, "shorthand_property_identifier_pattern"),
    tree:find(root, "string"),
    tree:find(root, "template_string")
  )
  return lists.find(
    names,
    function(node)
      return outside["*." .. (nodes.name(tree, node) or "")] and select(2, tree:parent(node)) ~= "method_definition"
    end
  ) ~= nil
end

return effects

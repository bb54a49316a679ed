-- The usual forms of import and export in CommonJS, and in what compilers and Vite make of an ES module. Any other
-- form is a statement like the rest, which takes the exports that it mentions as a whole.
local esbuild = require("tcm.code.esbuild")
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")

local commonjs = {}

local ACCESSOR_KEYS = lists.set { "enumerable", "configurable", "get" }
local VALUE_KEYS = lists.set { "enumerable", "configurable", "writable", "value" }

-- Setting these does more than bind a name.
local MAGIC_NAMES = lists.set { "__proto__", "then" }

---@param outline Outline
---@param node Node
---@return Request?
---@return string how all else that decides what it does
local function request_in(outline, node)
  local tree = outline.tree
  local is_awaited = tree:type(node) == "await_expression"
  local callee, arguments = nodes.call(tree, is_awaited and node + 2 or node)
  local specifier = nodes.string(tree, arguments[1])
  if not specifier or outline.declared[callee] or outline.bindings[callee] then return nil, "" end
  if is_awaited and callee == "__vite_ssr_import__" then
    -- Vite checks the names that are imported from a package.
    local is_own = specifier:find("^/") and not specifier:find("/node_modules/", 1, true)
    return { specifier = specifier, form = "vite" }, is_own and "" or tree:hash(node)
  end
  local is_require = not is_awaited and callee == "require" and #arguments == 1 and not outline.is_es
  return is_require and { specifier = specifier, form = "require" } or nil, ""
end

---`x = require("x")`, `x = require("x").x` or `{ x, y: z } = require("x")`.
---@param outline Outline
---@param declarator Node
---@param keyword string
---@return boolean
local function read_import(outline, declarator, keyword)
  local tree, target, value = outline.tree, declarator + 1, outline.tree:child(declarator, "value")
  local object, member = nodes.member(tree, value)
  local request, how = request_in(outline, object or value)
  if not request or object and not member then return false end
  local is_name = tree:type(target) == "identifier"
  local taken = is_name and { { key = member, target = target } } or not member and nodes.pattern_keys(tree, target)
  for _, part in ipairs(taken or {}) do
    local name = tree:text(part.target)
    if not (outline.declared[name] and outline:is_fixed(name, keyword)) then return false end
  end
  if not taken then return false end
  local unit = outline:add_request(request, declarator, how)
  for _, part in ipairs(taken) do
    outline:bind_import(tree:text(part.target), request, part.key, unit)
  end
  return true
end

---@param outline Outline
---@param path string?
---@return boolean
local function is_exports(outline, path)
  if outline.is_es or outline.declared.exports or outline.declared.module then return false end
  if path == "exports" then return not outline.has_replaced_exports end
  return path == "module.exports" or path == "__vite_ssr_exports__"
end

---The properties of an object literal, if they are plain ones with distinct names.
---@param tree Tree
---@param object Node
---@return { name: string, node: Node, value: Node }[]?
local function properties_of(tree, object)
  if tree:type(object) ~= "object" then return nil end
  local properties, seen = {}, {}
  for _, node in ipairs(tree:children(object)) do
    local type = tree:type(node)
    local name = type ~= "spread_element"
      and nodes.name(tree, tree:child(node, "key") or tree:child(node, "name") or node)
    if not name or seen[name] or MAGIC_NAMES[name] or tree:has(node, "get") or tree:has(node, "set") then return nil end
    seen[name] = true
    properties[#properties + 1] = { name = name, node = node, value = tree:child(node, "value") or node }
  end
  return properties
end

---@param outline Outline
---@param object Node
---@param is_lexed boolean Node finds these names when an ES module imports them
---@return boolean
local function export_properties(outline, object, is_lexed)
  local tree = outline.tree
  local properties = not outline.has_commonjs_exports and properties_of(tree, object)
  for _, property in ipairs(properties or {}) do
    -- Node's lexer stops after the first property that is more than a name.
    local is_name = tree:type(property.value):find("identifier$") ~= nil
    local lexed = is_lexed and (is_name and "name" or tree:hash(property.node)) or nil
    outline:export_value(property.name, property.node, property.value).lexed = lexed
    is_lexed = is_lexed and is_name
  end
  if properties then outline.has_commonjs_exports = true end
  return properties and true or false
end

---The `module.exports = name` that is a constant's only mention.
---@param outline Outline
---@param name string
---@return Node? statement
local function sole_export_of(outline, name)
  local tree, mentions = outline.tree, outline.mentions[name]
  if not (mentions and #mentions == 1 and is_exports(outline, "module.exports")) then return nil end
  local assignment, type = tree:parent(mentions[1])
  local statement = tree:parent(assignment)
  local is_export = type == "assignment_expression" and nodes.path(tree, assignment + 1) == "module.exports"
  local is_first = is_export and outline.mentions.module[1] > statement and not outline.mentions.exports
  return is_first and tree:parent(statement) == tree:body() and statement + 1 == assignment and statement or nil
end

---@param outline Outline
---@param declarator Node
---@param keyword string
---@return boolean taken
function commonjs.read_declarator(outline, declarator, keyword)
  local tree = outline.tree
  local value, name = tree:child(declarator, "value"), tree:text(declarator + 1)
  if not value then return false end
  if read_import(outline, declarator, keyword) then return true end
  local statement = keyword == "const" and outline.declared[name] and sole_export_of(outline, name)
  if not (statement and statement > declarator and export_properties(outline, value, false)) then return false end
  outline.replacement = statement
  return true
end

---The export that an assignment sets.
---@param outline Outline
---@param assignment Node
---@return string?
local function assigned_export(outline, assignment)
  local tree = outline.tree
  if tree:type(assignment) ~= "assignment_expression" then return nil end
  local object, name = nodes.member(tree, assignment + 1)
  local known = outline.exports[name]
  if not (object and name) or MAGIC_NAMES[name] or known and known.is_defined then return nil end
  return is_exports(outline, nodes.path(tree, object)) and name or nil
end

---`exports.x = …`, and `exports.x = exports.y = void 0`, with which compilers begin.
---@param outline Outline
---@param assignment Node
---@return boolean
local function read_assignment(outline, assignment)
  local tree, chain, value = outline.tree, {}, assignment
  while assigned_export(outline, value) do
    table.insert(chain, 1, value)
    value = tree:child(value, "right")
  end
  if #chain == 0 or #chain > 1 and tree:text(value) ~= "void 0" then return false end
  for _, link in ipairs(chain) do
    local name = assert(assigned_export(outline, link))
    local is_blank = tree:text(value) == "void 0"
    outline:export_value(name, is_blank and link + 1 or link, not is_blank and value or nil).lexed = "assigned"
  end
  return true
end

---Babel's `const x = exports.x = value` is one definition, which is exported too.
---@param outline Outline
---@param unit Unit
function commonjs.read_exported_value(outline, unit)
  local name = unit.value and assigned_export(outline, unit.value)
  if not name then return end
  unit.value = outline.tree:child(unit.value, "right")
  unit.code = unit.value
  local export = outline:export(name, { lexed = "assigned" })
  export.units, outline.has_commonjs_exports = lists.concat(export.units or {}, { unit }), true
end

---@param outline Outline
---@param statement Node
---@return boolean
local function read_getters(outline, statement)
  local getters, replacement = esbuild.exports(outline, statement)
  local is_first = getters and is_exports(outline, "exports") and #outline.export_names == 0
  if not (getters and is_first and not outline.tree:find(getters, "this")[1]) then return false end
  for _, property in ipairs(properties_of(outline.tree, getters) or {}) do
    if outline.tree:type(property.value) ~= "arrow_function" then return false end
  end
  if not export_properties(outline, getters, false) then return false end
  for _, export in pairs(outline.exports) do
    export.is_defined = true
  end
  outline.replacement = replacement
  return true
end

---@param tree Tree
---@param descriptor Node
---@return boolean
local function is_plain_descriptor(tree, descriptor)
  local properties = properties_of(tree, descriptor)
  if not properties or tree:find(descriptor, "this")[1] then return false end
  local getter = lists.find(properties, function(property) return property.name == "get" end)
  if getter and not nodes.FUNCTIONS[tree:type(getter.value)] then return false end
  local allowed = getter and ACCESSOR_KEYS or VALUE_KEYS
  return not lists.find(properties, function(property) return not allowed[property.name] end)
end

---`Object.defineProperty(exports, "x", {…})` or `__vite_ssr_exportName__("x", getter)`.
---@param outline Outline
---@param call Node
---@return boolean
local function read_definition(outline, call)
  local tree = outline.tree
  local callee, arguments = nodes.call(tree, call)
  if callee == "Object.defineProperty" and #arguments == 3 and not outline.declared.Object then
    local target = nodes.path(tree, table.remove(arguments, 1))
    if not (is_exports(outline, target) and is_plain_descriptor(tree, arguments[2])) then return false end
  elseif callee ~= "__vite_ssr_exportName__" or #arguments ~= 2 then
    return false
  end
  local name = nodes.string(tree, arguments[1])
  if not name or outline.exports[name] or MAGIC_NAMES[name] then return false end
  local export = outline:export_value(name, call, arguments[2])
  export.is_defined, export.lexed = true, tree:text(call)
  return true
end

---@param outline Outline
---@param statement Node
---@return boolean taken
function commonjs.read_statement(outline, statement)
  local tree, expression = outline.tree, statement + 1
  if tree:type(statement) ~= "expression_statement" then return false end
  local is_replacement = tree:type(expression) == "assignment_expression"
    and nodes.path(tree, expression + 1) == "module.exports"
    and is_exports(outline, "module.exports")
  if is_replacement then
    local is_read = statement == outline.replacement
    if not (is_read or export_properties(outline, tree:child(expression, "right"), true)) then return false end
    local how = tree:type(tree:child(expression, "right"))
    outline:add { kind = "statement", name = "module.exports", node = expression + 1, hash = how }
    outline.has_replaced_exports = true
    return true
  end
  local request, how = request_in(outline, expression)
  if request then return outline:add_request(request, statement, how) ~= nil end
  if
    not (
      read_assignment(outline, expression)
      or read_definition(outline, expression)
      or read_getters(outline, statement)
    )
  then
    return false
  end
  outline.has_commonjs_exports = true
  return true
end

return commonjs

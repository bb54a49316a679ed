-- A module's top level as a list of units, with the names that it binds, imports and exports.
local commonjs = require("tcm.code.commonjs")
local es = require("tcm.code.es")
local esbuild = require("tcm.code.esbuild")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")

---A piece of the top level: a definition, an export of a value, the loading of a module, or any other statement.
---@class Unit
---@field kind "binding"|"export"|"request"|"statement"
---@field name string
---@field node Node
---@field hash string
---@field code? Node the part whose mentions it makes
---@field value? Node what a definition or an export is set to
---@field declared? "function"|"class"|"const"|"let"|"var"
---@field order integer
---@field key string tells it from the other units in a detail

---@class Request
---@field specifier string
---@field form "import"|"require"|"vite"

---A name that must exist for an ES module to link.
---@class Link
---@field request Request
---@field name string

---What a name of the top level stands for.
---@class Binding
---@field unit? Unit where it gets its value; none if that is unclear
---@field request? Request for an import
---@field imported? string none for the whole namespace
---@field mutable? boolean something assigns to it
---@field hash string

---@class Export
---@field units? Unit[] that set it
---@field name? string of the binding that it is
---@field request? Request for a re-export
---@field imported? string none for the whole namespace
---@field lexed? string how it is written, which decides whether an ES module can import it from CommonJS
---@field is_defined? boolean by `Object.defineProperty`

---@class Outline
---@field tree Tree
---@field units Unit[]
---@field placed Unit[] those with `code`, in the order of the text
---@field bindings table<string, Binding>
---@field exports table<string, Export>
---@field export_names string[] in order
---@field stars Request[] of `export *`
---@field imported table<string, Request> those of ES imports, by their specifiers
---@field links Link[]
---@field declared table<string, Node[]>
---@field mentions table<string, Node[]>
---@field is_es boolean it has syntax that only an ES module may have
---@field is_strict boolean
---@field has_commonjs_exports? boolean
---@field has_replaced_exports? boolean
---@field replacement? Node a later `module.exports = …` whose exports have been read already
---@field lexer_hints? string
---@field is_unclear? boolean it names an import or an export in a way that can't be compared
---@field private counts table<string, integer>
local Outline = {}
Outline.__index = Outline

local KEY_MARKS = { binding = "=", export = ".", request = "<", statement = "!" }

---@param unit table a Unit without its `order` and `key`
---@return Unit
function Outline:add(unit)
  local key = unit.name .. "\t" .. KEY_MARKS[unit.kind]
  self.counts[key] = (self.counts[key] or 0) + 1
  unit.key, unit.order = key .. self.counts[key], #self.units + 1
  self.units[unit.order] = unit
  if unit.code then table.insert(self.placed, unit) end
  return unit
end

---`Shape.prototype.area = …` goes by `Shape#area`.
---@param tree Tree
---@param statement Node
---@return string?
local function assigned_name(tree, statement)
  local is_assignment = tree:type(statement) == "expression_statement"
    and tree:type(statement + 1) == "assignment_expression"
  local path = is_assignment and nodes.path(tree, statement + 2)
  if not path or path == "module.exports" then return path or nil end
  return (path:gsub("^module%.exports%.", ""):gsub("^exports%.", ""):gsub("%.prototype%.", "."):gsub("%.", "#"))
end

---@param node Node
---@param keyword? string what stands before it
---@return Unit
function Outline:add_statement(node, keyword)
  local digest = hash.of(keyword or "", self.tree:hash(node))
  local name = assigned_name(self.tree, node) or hash.hex(digest):sub(1, 8)
  return self:add { kind = "statement", name = name, node = node, code = node, hash = digest }
end

---@param request Request
---@param node Node
---@param how string all else that decides what the request does
---@return Unit
function Outline:add_request(request, node, how)
  local digest = hash.of(request.form, request.specifier, how)
  return self:add { kind = "request", name = request.specifier, node = node, hash = digest }
end

---@param name string
---@param request Request
---@param imported string?
---@param unit? Unit none for an ES import, which is bound before any code runs
function Outline:bind_import(name, request, imported, unit)
  local digest = hash.of(request.form, request.specifier, imported and "name" or "all", imported or "")
  self.bindings[name] = { request = request, imported = imported, unit = unit, hash = digest }
end

---@param name string
---@param export Export
---@return Export
function Outline:export(name, export)
  if not self.exports[name] then
    self.exports[name] = export
    table.insert(self.export_names, name)
  end
  return self.exports[name]
end

---@param name string
---@param node Node
---@param value Node?
---@return Export
function Outline:export_value(name, node, value)
  local export, digest = self:export(name, {}), self.tree:hash(node)
  local unit = self:add { kind = "export", name = name, node = node, code = value, value = value, hash = digest }
  export.units = lists.concat(export.units or {}, { unit })
  return export
end

---@param name string
---@return boolean
function Outline:is_written(name)
  return lists.find(self.mentions[name] or {}, function(node) return nodes.is_written(self.tree, node) end) ~= nil
end

---Whether a name keeps the value of its one declaration.
---@param name string
---@param keyword string
---@return boolean
function Outline:is_fixed(name, keyword)
  return #self.declared[name] == 1 and (keyword == "const" or not self:is_written(name))
end

---@param node Node a function, a class or a declarator
---@param declared string
function Outline:define(node, declared)
  local tree = self.tree
  local target = tree:child(node, "name")
  local name = tree:text(target)
  if tree:type(target) ~= "identifier" or #self.declared[name] > 1 then
    local unit = self:add_statement(node, declared)
    for _, key in ipairs(nodes.pattern_keys(tree, target) or {}) do
      name = tree:text(key.target)
      if self.declared[name] and self:is_fixed(name, declared) then self.bindings[name] = { unit = unit, hash = "" } end
    end
    return
  end
  local value = tree:type(node) ~= "variable_declarator" and node or tree:child(node, "value")
  local digest = hash.of(declared, tree:hash(node))
  local unit = { kind = "binding", name = name, node = node, code = node, value = value, hash = digest }
  unit.declared = declared
  commonjs.read_exported_value(self, unit)
  self.bindings[name] = { unit = self:add(unit), hash = digest, mutable = not self:is_fixed(name, declared) }
end

---@param node Node
function Outline:read_statement(node)
  local tree = self.tree
  local type = tree:type(node)
  if type == "import_statement" then
    es.read_import(self, node)
  elseif type == "export_statement" then
    es.read_export(self, node)
  elseif nodes.FUNCTIONS[type] or nodes.CLASSES[type] then
    self:define(node, nodes.CLASSES[type] and "class" or "function")
  elseif type == "lexical_declaration" or type == "variable_declaration" then
    local keyword = tree:text(node + 1)
    for _, declarator in ipairs(tree:children(node)) do
      if not commonjs.read_declarator(self, declarator, keyword) then self:define(declarator, keyword) end
    end
  elseif
    type ~= "empty_statement" and not (commonjs.read_statement(self, node) or esbuild.read_statement(self, node))
  then
    self:add_statement(node)
  end
end

---@param tree Tree
---@param block Node
---@return boolean
local function says_strict(tree, block)
  for _, statement in ipairs(tree:children(block)) do
    local type = tree:type(statement)
    local is_directive = type == "expression_statement" and tree:type(statement + 1) == "string"
    if not is_directive and type ~= "hash_bang_line" then return false end
    if is_directive and nodes.string(tree, statement + 1) == "use strict" then return true end
  end
  return false
end

---@param tree Tree
---@param identifiers Node[]
---@return table<string, Node[]>
local function by_name(tree, identifiers)
  return (lists.group(identifiers, function(node) return tree:text(node) end))
end

---Of all that stands around a module, but for its absolute path.
---@param tree Tree
---@return string
local function wrapper_hash(tree)
  return table.concat(
    lists.map(
      tree:children(0),
      function(statement)
        return not tree:text(statement):find('^__filename ?= ?"[^"]*";$') and tree:hash(statement) or nil
      end
    )
  )
end

---@param tree Tree
---@return Outline
return function(tree)
  local self = setmetatable({
    tree = tree,
    units = {},
    placed = {},
    bindings = {},
    exports = {},
    export_names = {},
    stars = {},
    imported = {},
    links = {},
    counts = {},
    declared = by_name(tree, tree:declarations()),
    mentions = by_name(tree, tree:mentions(0)),
    is_es = es.has_module_syntax(tree),
  }, Outline)
  local body = tree:body()
  local is_function_body = nodes.FUNCTIONS[select(2, tree:parent(body))]
  self.is_strict = self.is_es or says_strict(tree, 0) or is_function_body and says_strict(tree, body) or false
  if body ~= 0 then self:add { kind = "statement", name = "", node = 0, hash = wrapper_hash(tree) } end
  for _, statement in ipairs(tree:children(body)) do
    self:read_statement(statement)
  end
  return self
end

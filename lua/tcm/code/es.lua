-- The imports and exports of an ES module.
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")

local es = {}

---@param tree Tree
---@return boolean
function es.has_module_syntax(tree)
  if tree:body() ~= 0 then return false end
  local function is_top_level(node)
    while node ~= 0 and not nodes.FUNCTIONS[tree:type(node)] do
      node = tree:parent(node)
    end
    return node == 0
  end
  return #tree:find(0, "import_statement") + #tree:find(0, "export_statement") + #tree:find(0, "meta", true) > 0
    or lists.find(tree:find(0, "await", true), is_top_level) ~= nil
end

---@param outline Outline
---@param node Node?
---@return string
local function name_of(outline, node)
  local name = nodes.name(outline.tree, node)
  if not name then outline.is_unclear = true end
  return name or ""
end

---A module is loaded once, however many statements name it.
---@param outline Outline
---@param statement Node
---@return Request
local function request_of(outline, statement)
  local tree = outline.tree
  local specifier = name_of(outline, tree:child(statement, "source"))
  local attributes = tree:find(statement, "import_attribute")[1]
  local known = outline.imported[specifier]
  local request = known or { specifier = specifier, form = "import" }
  outline.imported[specifier] = request
  if attributes or not known then
    outline:add_request(request, statement, attributes and tree:hash(attributes) or "")
  end
  return request
end

---@param outline Outline
---@param specifier Node `name` or `name as alias`
---@return string name
---@return string alias
local function names_in(outline, specifier)
  local tree = outline.tree
  local name = name_of(outline, tree:child(specifier, "name"))
  local alias = tree:child(specifier, "alias")
  return name, alias and name_of(outline, alias) or name
end

---@param outline Outline
---@param statement Node
function es.read_import(outline, statement)
  local tree, request = outline.tree, request_of(outline, statement)
  local function bind(imported, name)
    outline:bind_import(name, request, imported)
    table.insert(outline.links, { request = request, name = imported })
  end
  local clause = tree:find(statement, "import_clause")[1]
  for _, part in ipairs(clause and tree:children(clause) or {}) do
    local type = tree:type(part)
    if type == "identifier" then bind("default", tree:text(part)) end
    if type == "namespace_import" then outline:bind_import(tree:text(tree:after(part) - 1), request, nil) end
    for _, specifier in ipairs(tree:find(part, "import_specifier")) do
      bind(names_in(outline, specifier))
    end
  end
end

---@param outline Outline
---@param statement Node
---@param declaration Node
local function export_declaration(outline, statement, declaration)
  local tree = outline.tree
  outline:read_statement(declaration)
  local is_default = tree:has(statement, "default")
  local targets = tree:child(declaration, "name") and { declaration } or tree:children(declaration)
  for _, target in ipairs(targets) do
    local pattern = tree:child(target, "name")
    for node = pattern, tree:after(pattern) - 1 do
      local name = tree:text(node)
      if lists.set(outline.declared[name] or {})[node] then
        outline:export(is_default and "default" or name, { name = name })
      end
    end
  end
end

---@param outline Outline
---@param statement Node
function es.read_export(outline, statement)
  local tree = outline.tree
  local declaration, value = tree:child(statement, "declaration"), tree:child(statement, "value")
  if declaration then return export_declaration(outline, statement, declaration) end
  if value then
    outline:export_value("default", statement, value)
    return
  end

  local request = tree:child(statement, "source") and request_of(outline, statement)
  local namespace = tree:find(statement, "namespace_export")[1]
  if namespace then outline:export(name_of(outline, tree:after(namespace) - 1), { request = request }) end
  if tree:has(statement, "*") then table.insert(outline.stars, request) end
  for _, specifier in ipairs(tree:find(statement, "export_specifier")) do
    local name, alias = names_in(outline, specifier)
    outline:export(alias, request and { request = request, imported = name } or { name = name })
    if request then table.insert(outline.links, { request = request, name = name }) end
  end
end

return es

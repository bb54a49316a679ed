-- What each unit and region refers to, should it run: names of its module, and exports of any.
local lists = require("tcm.lists")
local modules = require("tcm.code.module")
local nodes = require("tcm.code.nodes")
local values = require("tcm.code.values")

local uses = {}

---@class MemberRead
---@field name string
---@field is_called? boolean so the object is its `this`

---A look at a module's exports.
---@class Access
---@field specifier? string none for the module's own
---@field members? MemberRead[] none if the exports are taken as a whole
---@field by_default? boolean through an ES default import: of CommonJS that is the exports, and else the export

---@class Uses
---@field names table<string, true>
---@field accesses Access[]
---@field paths string[] strings that may tell a package which module to load
---@field takes_any? boolean it could get hold of any module

local LOADERS = lists.set { "require", "__vite_ssr_import__", "__vite_ssr_dynamic_import__" }
local HARMLESS_OF_MODULE = lists.set { "id", "filename", "path", "paths", "loaded" }
local HARMLESS_OF_REQUIRE = lists.set { "resolve", "extensions" }
local COMPARISONS = lists.set { "===", "!==", "==", "!=" }

---Whether a value is only compared or tested, so that nothing gets hold of it.
---@param tree Tree
---@param node Node
---@return boolean
local function is_only_tested(tree, node)
  local _, parent, type = nodes.outer(tree, node)
  if type == "binary_expression" then return COMPARISONS[tree:text(tree:child(parent, "operator"))] or false end
  return type == "expression_statement"
    or type == "if_statement"
    or type == "unary_expression" and (tree:has(parent, "typeof") or tree:has(parent, "!"))
end

---The members that are read of the object which `node` gives; nil if more is done with it.
---@param tree Tree
---@param node Node
---@return MemberRead[]?
local function members_read(tree, node)
  local access, name = nodes.member_taken(tree, node)
  if access then
    local is_read = name and not nodes.is_written(tree, access)
    return is_read and { { name = name, is_called = nodes.called(tree, access) ~= nil } } or nil
  end
  local _, parent, type = nodes.outer(tree, node)
  local keys = type == "variable_declarator" and nodes.pattern_keys(tree, parent + 1)
  if keys then
    return lists.map(keys, function(part) return { name = part.key } end)
  end
  return is_only_tested(tree, node) and {} or nil
end

---The look at another module's exports that a mention of an import is.
---@param tree Tree
---@param binding Binding
---@param mention Node? none for a use that can't be followed
---@return Access
function uses.access(tree, binding, mention)
  local request, imported = assert(binding.request), binding.imported
  local by_default = imported == "default" and request.form == "import"
  if imported and not by_default then return { specifier = request.specifier, members = { { name = imported } } } end
  return { specifier = request.specifier, members = mention and members_read(tree, mention), by_default = by_default }
end

---`require(…)` or `import(…)`, anywhere.
---@param tree Tree
---@param loader Node
---@param found Uses
local function add_load(tree, loader, found)
  local specifier = nodes.loaded_by(tree, loader)
  if specifier then
    local members = tree:text(loader) == "require" and members_read(tree, assert(nodes.called(tree, loader))) or nil
    table.insert(found.accesses, { specifier = specifier, members = members })
    return
  end
  local access, member = nodes.member_taken(tree, loader)
  local is_harmless = HARMLESS_OF_REQUIRE[member]
    or (member == "main" or not access) and is_only_tested(tree, access or loader)
  found.takes_any = found.takes_any or not is_harmless
end

---@param tree Tree
---@param mention Node of `module`
---@param found Uses
local function add_module_use(tree, mention, found)
  local access, member = nodes.member_taken(tree, mention)
  if access and member == "exports" then
    table.insert(found.accesses, { members = members_read(tree, access) })
  elseif not (HARMLESS_OF_MODULE[member] or is_only_tested(tree, member == "parent" and access or mention)) then
    found.takes_any = true
  end
end

---@param module Module
---@param name string
---@param mention Node
---@param found Uses
local function add_mention(module, name, mention, found)
  local tree, binding = module.tree, module.bindings[name]
  found.names[name] = true
  if binding and binding.request then
    table.insert(found.accesses, uses.access(tree, binding, mention))
  elseif LOADERS[name] then
    add_load(tree, mention, found)
  elseif name == "exports" or name == "__vite_ssr_exports__" then
    table.insert(found.accesses, { members = members_read(tree, mention) })
  elseif name == "module" and not module.is_es then
    add_module_use(tree, mention, found)
  elseif name == "arguments" then
    found.takes_any = true
  elseif name == "__vite_ssr_exportName__" then
    table.insert(found.accesses, {})
  end
end

---Whether a string may be all or part of a path, other than the specifier of an import.
---@param tree Tree
---@param node Node
---@param text string
---@return boolean
local function is_path(tree, node, text)
  local parent, type = tree:parent(node)
  local callee = type == "arguments" and tree:text(parent - 1) or "" -- its last name
  if (LOADERS[callee] or callee == "import") and tree:parent(parent) == parent - 2 then return false end
  if text:find("^%.%.?/") or text == ".." or text:find("%.[cm]?[jt]sx?$") then return true end
  if callee:find("join$") or callee:find("resolve$") then return true end
  return (type == "binary_expression" or tree:type(node) == "template_string")
    and tree:text(type == "binary_expression" and parent or node):find("dirname", 1, true) ~= nil
end

---@param module Module
---@return table<Unit|integer, Uses>
local function find_all(module)
  local tree, all = module.tree, {}
  local function uses_at(node)
    local region = tree:region(node)
    local place = region ~= 0 and region or modules.unit_at(module, node) or module -- the module: nobody's
    all[place] = all[place] or { names = {}, accesses = {}, paths = {} }
    return all[place]
  end

  for name, mentions in pairs(module.mentions) do
    for _, mention in ipairs(mentions) do
      add_mention(module, name, mention, uses_at(mention))
    end
  end
  for _, loader in ipairs(tree:find(0, "import")) do
    add_load(tree, loader, uses_at(loader))
  end
  module.receivers = {}
  for _, node in ipairs(lists.concat(tree:find(0, "this"), tree:find(0, "super"))) do
    local receiver = nodes.receiver_of(tree, node)
    if receiver then
      module.receivers[receiver] = module.receivers[receiver] or {}
      module.receivers[receiver][tree:region(node)] = true
    elseif not module.is_es then
      table.insert(uses_at(node).accesses, { members = members_read(tree, node) })
    end
  end
  for _, node in ipairs(lists.concat(tree:find(0, "string"), tree:find(0, "template_string"))) do
    local text = tree:text(node):sub(2, -2)
    if #text < 200 and is_path(tree, node, text) then table.insert(uses_at(node).paths, text) end
  end
  return all
end

---@param module Module
---@param place Unit|integer a unit, without the regions in it, or a region by its number
---@return Uses?
function uses.of(module, place)
  module.uses = module.uses or find_all(module)
  return module.uses[place]
end

---The regions in which a function looks at its `this`.
---@param module Module
---@param node Node
---@return table<integer, true>
function uses.of_receiver(module, node)
  module.uses = module.uses or find_all(module)
  return module.receivers[node] or {}
end

---What decides whether an export looks at its `this`.
---@class ThisUse
---@field regions? table<integer, true> those in which it does, if it is a function of the module
---@field requests? Request[] or else where it may come from
---@field imported? string under this name

---@param module Module
---@param name string
---@return ThisUse
local function find_this_use(module, name)
  local export, unit, import = module.exports[name], values.behind_export(module, name)
  local node = values.as_function(module, unit)
  if node and (export.name or #lists.filter(export.units, function(each) return each.value end) == 1) then
    return { regions = uses.of_receiver(module, node) }
  end
  local source = import or export and export.request and export
  if source then return source.imported and { requests = { source.request }, imported = source.imported } or {} end
  return export and {} or { requests = module.stars, imported = name }
end

---@param module Module
---@param name string of an export
---@return ThisUse
function uses.of_this(module, name)
  module.this_uses = module.this_uses or {}
  module.this_uses[name] = module.this_uses[name] or find_this_use(module, name)
  return module.this_uses[name]
end

---The units in which a text stands; nil if it is not in the module at all.
---@param module Module
---@param text string
---@return Unit[]?
function uses.of_text(module, text)
  module.showing = module.showing or {}
  if not module.showing[text] and module.text:find(text, 1, true) then
    local function has_text(unit) return module.tree:text(unit.node):find(text, 1, true) end
    module.showing[text] = lists.filter(module.placed, has_text)
  end
  return module.showing[text]
end

return uses

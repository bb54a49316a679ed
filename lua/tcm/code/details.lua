-- The questions that a run asks of a module, and their answers. A detail is a definition's name, a tab, and one of:
--
--   load       what loading the module does           name     what the name stands for at the top level
--   exports    the names of all exports               export   what is exported under the name
--   link       whether an ES module can import it     =1/2/1   a region, by its unit and its place in that
--   =1 text    a unit letter by letter
--
-- Two more are notes for a later answer, and always hold: `imports …` and `proven …`.
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local nodes = require("tcm.code.nodes")

local details = { LOAD = "\tload", EXPORTS = "\texports", NOTED = ("\0"):rep(16) }

local PROOF_DIGITS = 16
local MEDDLED = "meddled"

---A unit where it stands among the things that loading does.
---@param loading Loading
---@param unit Unit
---@return string
local function placed(loading, unit)
  return unit.hash .. (unit.declared == "function" and "" or loading.place[unit] .. ";")
end

---@type table<string, fun(loading: Loading, name: string): string>
local questions = {}

-- Vite resolves the target of an `import()` as it transforms the module, whether or not that ever runs. Only a run
-- records what a new one depends on.
function questions.load(loading)
  local module = loading.module
  local mentions = module.mentions.__vite_ssr_dynamic_import__ or {}
  local targets = lists.map(mentions, function(mention) return nodes.loaded_by(module.tree, mention) end)
  return targets[1] and hash.of(loading.hash, table.concat(lists.sorted_keys(lists.set(targets)), "\t")) or loading.hash
end

function questions.name(loading, name)
  local module = loading.module
  name = name:gsub("#$", "")
  local binding, tree = module.bindings[name], module.tree
  if not binding then
    local declarations = lists.map(
      module.declared[name] or {},
      function(node) return (select(2, tree:parent(node))) end
    )
    return hash.of("unbound", table.concat(declarations, " "))
  end
  local unit = binding.unit
  local touchers = lists.map(loading.touchers[unit] or {}, function(each) return each.key .. placed(loading, each) end)
  return hash.of(binding.hash, unit and placed(loading, unit) or "", table.concat(touchers))
end

---@param module Module
---@return string
local function stars_of(module)
  return table.concat(lists.map(module.stars, function(request) return request.specifier end), "\t")
end

---Where an export comes from, if that is another module.
---@param module Module
---@param name string
---@return string
local function source_of(module, name)
  local export = module.exports[name]
  if not export then return hash.of("none", stars_of(module)) end
  local source = export.request and export or module.bindings[export.name]
  return source and source.request and hash.of(source.request.specifier, source.imported or "\t") or ""
end

function questions.export(loading, name)
  local export = loading.module.exports[name] or {}
  local units = lists.map(export.units or {}, function(unit) return placed(loading, unit) end)
  return hash.of(source_of(loading.module, name), export.name or "", table.concat(units))
end

---What Node's lexer may find in code that never ran, such as esbuild's `0 && (module.exports = { a })`.
---@param module Module
---@return string
local function lexed_in_regions(module)
  local mentions = lists.concat(module.mentions.exports or {}, module.mentions.module or {})
  return (module.lexer_hints or "")
    .. table.concat(lists.map(mentions, function(node)
      local region = module.regions[module.tree:region(node)]
      return region and region.hash
    end))
end

function questions.link(loading, name)
  local module = loading.module
  local export = module.exports[name]
  if module.is_es then return hash.of(source_of(module, name)) end
  return hash.of(export and export.lexed or lexed_in_regions(module))
end

function questions.exports(loading)
  local module = loading.module
  local names = module.is_es and lists.sorted_keys(module.exports) or module.export_names
  return hash.of(table.concat(names, "\t"), stars_of(module))
end

---@param detail string
---@return string name
---@return string question
function details.split(detail)
  local name, question = detail:match("^([^\t]*)\t(.*)$")
  return name or "", question or ""
end

---The answer to any detail but a region.
---@param loading Loading
---@param detail string
---@return string?
function details.work_out(loading, detail)
  local module, name, question = loading.module, details.split(detail)
  if question:find("^imports\t") or question:find("^proven\t") then return details.NOTED end
  local key = detail:match("^(.*) text$")
  local unit = key and lists.find(module.units, function(each) return each.key == key end)
  local ask = questions[question]
  return unit and hash.of(module.tree:text(unit.node)) or ask and ask(loading, name) or nil
end

---@param loading Loading
---@param detail string
---@return string?
function details.answer(loading, detail)
  local region = loading.module.by_key[detail]
  if region then return region.hash end
  loading.answers = loading.answers or {}
  loading.answers[detail] = loading.answers[detail] or details.work_out(loading, detail)
  return loading.answers[detail]
end

---@param module Module
---@param name string
---@return string
function details.of_name(module, name)
  local binding = module.bindings[name]
  return name .. (binding and binding.unit and binding.unit.declared == "class" and "#\tname" or "\tname")
end

---@param recorded table<string, string>
---@param topic string
---@return string
local function note_in(recorded, topic)
  local pattern = "^\t" .. topic .. "\t(.*)"
  for detail in pairs(recorded) do
    local note = detail:match(pattern)
    if note then return note end
  end
  return ""
end

---@param imports Imports
---@param specifiers string[] sorted
---@return string? detail
function details.of_imports(imports, specifiers)
  local lines = {}
  for _, specifier in ipairs(specifiers) do
    local name, is_cyclic = imports.names[specifier], imports.cyclic[specifier]
    local marks = (is_cyclic and "\tc" or "\t") .. (imports.exposed[specifier] and "e\t" or "\t")
    if name or is_cyclic then lines[#lines + 1] = specifier .. marks .. (name or "") .. "\n" end
  end
  if imports.meddled then table.insert(lines, MEDDLED) end
  return lines[1] and "\timports\t" .. table.concat(lines)
end

---@param recorded table<string, string>
---@param module_named fun(name: string): Module?
---@return Imports
function details.imports_in(recorded, module_named)
  local imports = { names = {}, cyclic = {}, exposed = {}, module = module_named }
  local note = note_in(recorded, "imports")
  imports.meddled = note:sub(-#MEDDLED) == MEDDLED or nil
  for specifier, marks, name in note:gmatch("([^\t]*)\t(%a*)\t([^\n]*)\n") do
    imports.names[specifier] = name ~= "" and name or nil
    imports.cyclic[specifier] = marks:find("c") and true
    imports.exposed[specifier] = marks:find("e") and true
  end
  return imports
end

---@param proof string
---@return string
function details.proof(proof) return hash.hex(proof):sub(1, PROOF_DIGITS) end

---@param link Link
---@return string
function details.link_proof(link) return details.proof(hash.of(link.request.specifier, link.name)) end

---A module that was loaded has shown that its constants don't throw, and that its imports exist.
---@param loading Loading
---@return string? detail
function details.of_proofs(loading)
  if not loading.proven then
    local proofs = lists.map(loading.module.links, details.link_proof)
    for _, proof in pairs(loading.proofs) do
      proofs[#proofs + 1] = details.proof(proof)
    end
    table.sort(proofs)
    loading.proven = proofs[1] and "\tproven\t" .. table.concat(proofs) or ""
  end
  return loading.proven ~= "" and loading.proven or nil
end

---@param recorded table<string, string>
---@return table<string, true>
function details.proofs_in(recorded)
  local proofs = {}
  for proof in note_in(recorded, "proven"):gmatch(("%x"):rep(PROOF_DIGITS)) do
    proofs[proof] = true
  end
  return proofs
end

return details

-- Turns the code that a run loaded, with V8's coverage of it, into dependencies. tcm.kinds.code answers them later.
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local modules = require("tcm.code.module")
local nodes = require("tcm.code.nodes")
local values = require("tcm.code.values")

local code = {}

---Notes which imports could have been changed or mocked. Whether that unsettles a constant's being quiet is returned.
---@param reads table<Loaded, Read>
---@return boolean
local function note_exposed(reads)
  local unsettled = false
  for loaded, read in pairs(reads) do
    for specifier in pairs(loaded.imports.names) do
      local target = reads[loaded.sure[specifier]]
      if not target or target.is_whole then
        loaded.imports.exposed[specifier] = true
        unsettled = unsettled or read.loading.trusted[specifier] or false
      end
    end
  end
  return unsettled
end

---@param codebase Codebase
---@param scripts Script[]
---@param test? Test
---@return Dependency[]
---@return Script[] proven
local function work_out(codebase, scripts, test)
  if #scripts == 0 then return {}, {} end
  local details, headway = require("tcm.code.details"), require("tcm.code.headway")
  local graph, rules, of_rules =
    require("tcm.code.graph")(codebase, scripts), require("tcm.code.loading").rules(codebase)
  for _, loaded in ipairs(graph.all) do
    if test and loaded.script.name == test.file then
      loaded.is_entry, loaded.is_test = true, true
    end
  end
  local reads
  repeat
    reads = require("tcm.code.reading")(graph, rules)
  until not note_exposed(reads)

  local found, proven = {}, {}
  for index, loaded in ipairs(graph.all) do
    local script, read = loaded.script, reads[loaded]
    found[index] = { kind = "code", name = script.name, stamp = script.stamp }
    if read and not read.counts_whole then
      found[index].via = script.via
      found[index].details = read.leads:details(details.of_imports(loaded.imports, read.module.specifiers.top))
    end
    proven[#proven + 1] = read and headway.is_enough(read) and script or nil
  end
  return lists.concat(found, of_rules), proven
end

---@type table<Test, { scripts: Script[], found: Dependency[], proven: Script[] }>
local rehearsed = setmetatable({}, { __mode = "k" })

---Does the work of `dependencies` ahead, for the scripts that a test is likely to turn out to have run.
---@param codebase Codebase
---@param scripts Script[]
---@param test Test
function code.rehearse(codebase, scripts, test)
  local found, proven = work_out(codebase, scripts, test)
  rehearsed[test] = { scripts = scripts, found = found, proven = proven }
end

---@param codebase Codebase
---@param scripts Script[]
---@param test? Test
---@return Dependency[]
---@return Script[] proven the modules that the run shows to load
function code.dependencies(codebase, scripts, test)
  local known = rehearsed[test]
  if test then rehearsed[test] = nil end
  if known and lists.are_equal(known.scripts, scripts) then return known.found, known.proven end
  return work_out(codebase, scripts, test)
end

---@param module Module
---@param name string
---@return boolean
local function may_be_function(module, name)
  local tree, unit = module.tree, values.behind_export(module, name)
  if not unit then return true end
  if values.as_function(module, unit) then return true end
  -- As in `withServer(async () => {…})`.
  local _, arguments = nodes.call(tree, unit.value or 0)
  return lists.find(arguments, function(node) return nodes.FUNCTIONS[tree:type(node)] end) ~= nil
end

---TypeScript has no index until it is transformed, but it declares its exports at the start of a line.
---@param text string
---@return string[]
local function declared_tests(text)
  local names = {}
  for line in text:gmatch("[^\n]+") do
    names[#names + 1] = line:match("^export%s+[async%s]*function%s+(test[%w_$]*)")
      or line:match("^export%s+const%s+(test[%w_$]*)[^=]*=%s*[async%s]*function%W")
      or line:match("^export%s+const%s+(test[%w_$]*).-=%s*[async%s]*%(.*=>")
  end
  return names
end

---The functions named `test…` that a test file exports, in order.
---@param text string
---@return string[] names
---@return boolean has_others it exports more by such names, which only a run can show to be functions
function code.exported_tests(text)
  local module = modules.parse(text)
  if not module then
    local names = declared_tests(text)
    return names, select(2, text:gsub("%f[%w_]export%s[^=(;]-%f[%w_]test", "")) > #names
  end
  local all = lists.filter(module.export_names, function(name) return name:find("^test") end)
  local names = lists.filter(all, function(name) return may_be_function(module, name) end)
  return names, #all > #names
end

---A module's definitions, each with a hash of its syntax. Nothing if the text does not parse.
---@param text string
---@return { name: string, hash: string }[]
function code.definitions(text)
  local module = modules.parse(text)
  if not module or module.is_unclear then return {} end
  local function is_definition(unit) return unit.kind == "binding" or unit.kind == "export" end
  local parts = lists.concat(lists.filter(module.units, is_definition), module.regions)
  local groups, names = lists.group(parts, function(part)
    local name = part.key:match("^[^\t]*")
    local unit = (part --[[@as KeyedRegion]]).unit or part
    return unit.declared == "class" and name == unit.name and name .. "#" or name
  end)
  return lists.map(names, function(name)
    return { name = name, hash = hash.of(table.concat(lists.map(groups[name], function(part) return part.hash end))) }
  end)
end

return code

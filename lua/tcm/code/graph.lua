-- The modules of one run, and how they import each other.
local effects = require("tcm.code.effects")
local lists = require("tcm.lists")
local modules = require("tcm.code.module")
local nodes = require("tcm.code.nodes")
local path = require("tcm.path")
local resolve = require("tcm.code.resolve")

---A module as one run met it.
---@class Loaded
---@field script Script with the takes of all processes
---@field folder string
---@field module? Module none if it counts whole
---@field ran integer[] its regions
---@field targets table<string, Loaded[]> what its specifiers may mean
---@field sure table<string, Loaded> what those of its top level do mean
---@field leads_to Loaded[] what it may load while it is loading
---@field cycle table the same for modules that lead to each other
---@field is_entry boolean nothing that can be followed imports it, or its cycle
---@field is_test? boolean it is the file of the test that passed
---@field imports Imports

---The modules that a module names.
---@class Specifiers
---@field all string[] with those that a function requires
---@field top string[] those of its top level, sorted
---@field order table<string, integer> for each of those, the first unit that loads it

---@class Graph
---@field all Loaded[]
---@field resolve Resolver

---The scripts of a file that went through one transformer, as one.
---@param same Script[]
---@return Script
local function united(same)
  if #same == 1 then return same[1] end
  local script = lists.merge(same[1], { takes = {}, shown = {} })
  for _, each in ipairs(same) do
    table.move(each.takes, 1, #each.takes, #script.takes + 1, script.takes)
    script.shown = lists.concat(script.shown, each.shown or {})
    script.escaped = script.escaped or each.escaped
    script.whole = script.whole or each.whole or each.text ~= script.text or each.stamp ~= script.stamp
  end
  return script
end

---@param script Script
---@return boolean
local function has_known_text(script) return not script.whole and (script.text == nil) == (script.via == nil) end

---@param script Script
---@param module Module?
---@return Loaded
local function new_loaded(script, module)
  local ran = module and module.tree:ran(script.takes)
  local folder = path.parent(script.path)
  module = ran and module
  return { script = script, folder = folder, module = module, ran = ran, targets = {}, sure = {}, leads_to = {} }
end

---@param module Module
---@return Specifiers
local function find_specifiers(module)
  local order, all = {}, {}
  for _, unit in ipairs(module.units) do
    if unit.kind == "request" then
      order[unit.name], all[unit.name] = order[unit.name] or unit.order, true
    end
  end
  for _, mention in ipairs(module.mentions.require or {}) do
    local specifier = nodes.loaded_by(module.tree, mention)
    if specifier then all[specifier] = true end
  end
  return { all = lists.keys(all), top = lists.sorted_keys(order), order = order }
end

---@param graph Graph
---@param loaded Loaded
---@param module Module
local function resolve_imports(graph, loaded, module)
  module.specifiers = module.specifiers or find_specifiers(module)
  for _, specifier in ipairs(module.specifiers.all) do
    local targets, is_sure = graph.resolve(loaded, specifier)
    loaded.targets[specifier] = targets
    if is_sure then loaded.leads_to[#loaded.leads_to + 1] = targets[1] end
    if is_sure and module.specifiers.order[specifier] then loaded.sure[specifier] = targets[1] end
  end
end

---Tarjan's strongly connected components.
---@param all Loaded[]
local function find_cycles(all)
  local stack, height = {}, {}
  local function visit(loaded)
    table.insert(stack, loaded)
    local own = #stack
    height[loaded] = own
    for _, target in ipairs(loaded.leads_to) do
      if not height[target] then visit(target) end
      if not target.cycle then height[loaded] = math.min(height[loaded], height[target]) end
    end
    for at = #stack, height[loaded] == own and own or math.maxinteger, -1 do
      table.remove(stack, at).cycle = loaded
    end
  end
  for _, loaded in ipairs(all) do
    if not height[loaded] then visit(loaded) end
  end
end

---@param loaded Loaded
---@param module_named fun(name: string): Module?
---@return Imports
local function imports_of(loaded, module_named)
  local imports = { names = {}, cyclic = {}, exposed = {}, module = module_named }
  for _, specifier in ipairs(loaded.module and loaded.module.specifiers.top or {}) do
    local target = loaded.sure[specifier]
    local is_cyclic = target and target.cycle == loaded.cycle or not target and #loaded.targets[specifier] > 0
    imports.cyclic[specifier] = is_cyclic or nil
    local is_plain = target and not target.script.via and not target.script.name:find("%c")
    imports.names[specifier] = is_plain and target.script.name or nil
  end
  return imports
end

---The probe can't see a built-in that is changed and put back between two of its looks, so the code is asked too.
---@param loaded Loaded
---@return boolean
local function meddles(loaded)
  return loaded.script.meddled or loaded.module ~= nil and effects.change_built_in(loaded.module, loaded.ran)
end

---@param codebase Codebase
---@param scripts Script[]
---@return Graph
return function(codebase, scripts)
  local groups, keys = lists.group(scripts, function(script) return script.name .. "\0" .. (script.via or "") end)
  scripts = lists.map(keys, function(key) return united(groups[key]) end)
  local module_of = modules.of_all(codebase, lists.filter(scripts, has_known_text))
  local all = lists.map(scripts, function(script) return new_loaded(script, module_of(script)) end)
  local graph = { all = all, resolve = resolve.among(codebase, all) }
  for _, loaded in ipairs(all) do
    if loaded.module then resolve_imports(graph, loaded, loaded.module) end
  end
  find_cycles(all)

  local entered, by_name = {}, lists.group(all, function(loaded) return loaded.script.name end)
  for _, loaded in ipairs(all) do
    for _, target in pairs(loaded.sure) do
      if target.cycle ~= loaded.cycle then entered[target.cycle] = true end
    end
  end
  local function module_named(name)
    return (by_name[name][1] --[[@as Loaded]]).module
  end
  local meddled = lists.find(all, meddles) and true
  for _, loaded in ipairs(all) do
    loaded.is_entry, loaded.imports = not entered[loaded.cycle], imports_of(loaded, module_named)
    loaded.imports.meddled = meddled
  end
  return graph
end

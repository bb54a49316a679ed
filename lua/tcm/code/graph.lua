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

---@class Graph
---@field all Loaded[]
---@field resolve Resolver

---The scripts of a file that went through one transformer, as one.
---@param same Script[]
---@return Script
local function united(same)
  local script = lists.merge(same[1], { takes = {}, shown = {} })
  for _, each in ipairs(same) do
    table.move(each.takes, 1, #each.takes, #script.takes + 1, script.takes)
    script.shown = lists.concat(script.shown, each.shown or {})
    script.escaped = script.escaped or each.escaped
    script.whole = script.whole or each.whole or each.text ~= script.text or each.stamp ~= script.stamp
  end
  return script
end

---@param codebase Codebase
---@param script Script
---@return Module?
local function module_of(codebase, script)
  if script.whole or (script.text == nil) ~= (script.via == nil) then return nil end
  if script.text then return modules.of(script.text, true) end
  return modules.of_file(codebase, script.name, script.stamp)
end

---@param codebase Codebase
---@param script Script
---@return Loaded
local function new_loaded(codebase, script)
  local module = module_of(codebase, script)
  local ran = module and module.tree:ran(script.takes)
  local folder = path.parent(script.path)
  module = ran and module
  return { script = script, folder = folder, module = module, ran = ran, targets = {}, sure = {}, leads_to = {} }
end

---@param graph Graph
---@param loaded Loaded
---@param module Module
local function resolve_imports(graph, loaded, module)
  for _, request in ipairs(module.requests) do
    local targets, is_sure = graph.resolve(loaded, request.specifier)
    loaded.targets[request.specifier], loaded.sure[request.specifier] = targets, is_sure and targets[1] or nil
    loaded.leads_to[#loaded.leads_to + 1] = loaded.sure[request.specifier]
  end
  for _, mention in ipairs(module.mentions.require or {}) do
    local specifier = nodes.loaded_by(module.tree, mention)
    if specifier and not loaded.targets[specifier] then
      local targets, is_sure = graph.resolve(loaded, specifier)
      loaded.targets[specifier], loaded.leads_to[#loaded.leads_to + 1] = targets, is_sure and targets[1] or nil
    end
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
---@param by_name table<string, Loaded[]>
---@return Imports
local function imports_of(loaded, by_name)
  local imports = { names = {}, cyclic = {}, exposed = {}, module = function(name) return by_name[name][1].module end }
  for _, request in ipairs(loaded.module and loaded.module.requests or {}) do
    local specifier = request.specifier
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
  local all = lists.map(keys, function(key) return new_loaded(codebase, united(groups[key])) end)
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
  local meddled = lists.find(all, meddles) and true
  for _, loaded in ipairs(all) do
    loaded.is_entry, loaded.imports = not entered[loaded.cycle], imports_of(loaded, by_name)
    loaded.imports.meddled = meddled
  end
  return graph
end

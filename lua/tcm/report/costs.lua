-- How much test time a change to each definition would rerun, going by each test's newest kept run.
local details = require("tcm.code.details")
local newest_runs = require("tcm.newest_runs")

---@class Cost
---@field name string
---@field tests integer
---@field ms number

---@class Costs
---@field tests integer
---@field ms number
---@field definitions Cost[]  costliest first

---Makes a memory of which names are constants or variables of a module, and not imports, globals or functions.
---@param codebase Codebase
---@return fun(file: string, name: string): boolean
local function values_of(codebase)
  local modules = {}
  return function(file, name)
    if modules[file] == nil then modules[file] = require("tcm.code.module").of_file(codebase, file) or false end
    local binding = modules[file] and modules[file].bindings[name]
    local unit = binding and not binding.request and binding.unit
    return unit and unit.declared ~= "function" and unit.declared ~= "class" or false
  end
end

---The definitions that a run executed, and the values that it read. A file that counts whole stands for all its own.
---@param run KeptRun
---@param own_file string
---@param is_value fun(file: string, name: string): boolean
---@return table<string, true>
local function definitions_of(run, own_file, is_value)
  local names = {}
  for _, dependency in ipairs(run.dependencies) do
    local file = dependency.name
    if dependency.kind == "code" and file ~= own_file then
      if not dependency.details then names[file .. " (whole file)"] = true end
      for detail in pairs(dependency.details or {}) do
        local name, question = details.split(detail)
        local is_used = question:sub(1, 1) == "=" or question == "name" and is_value(file, name)
        if name ~= "" and is_used then names[file .. "#" .. name] = true end
      end
    end
  end
  return names
end

---@param codebase Codebase
---@return Costs
return function(codebase)
  local by_name, is_value = {}, values_of(codebase)
  local costs = { tests = 0, ms = 0, definitions = {} }
  for _, run, file in newest_runs(codebase) do
    costs.tests, costs.ms = costs.tests + 1, costs.ms + run.ms
    for name in pairs(definitions_of(run, file, is_value)) do
      local cost = by_name[name] or { name = name, tests = 0, ms = 0 }
      if not by_name[name] then table.insert(costs.definitions, cost) end
      by_name[name], cost.tests, cost.ms = cost, cost.tests + 1, cost.ms + run.ms
    end
  end
  table.sort(costs.definitions, function(a, b) return a.ms > b.ms or a.ms == b.ms and a.name < b.name end)
  return costs
end

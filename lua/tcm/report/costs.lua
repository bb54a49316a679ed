-- How much test time a change to each definition would rerun, going by each test's newest kept run.
local dependencies = require("tcm.dependencies")
local files = require("tcm.files")

---@class Cost
---@field name string
---@field tests integer
---@field ms number

---@class Costs
---@field tests integer
---@field ms number
---@field definitions Cost[]  costliest first

---The definitions that a run depends on. A file that counts whole stands for all of its own.
---@param run KeptRun
---@param own_file string
---@return table<string, true>
local function definitions_of(run, own_file)
  local names = {}
  for _, dependency in ipairs(run.dependencies) do
    if dependency.kind == "code" and dependency.name ~= own_file then
      if not dependency.details then names[dependency.name .. " (whole file)"] = true end
      for detail in pairs(dependency.details or {}) do
        local definition = dependencies.kinds.code.definition(detail)
        if definition then names[dependency.name .. "#" .. definition] = true end
      end
    end
  end
  return names
end

---@param codebase Codebase
---@return Costs
return function(codebase)
  local store, by_name = codebase.store, {}
  local costs = { tests = 0, ms = 0, definitions = {} }
  for _, test in ipairs(store:tests()) do
    local file = files.type(codebase.root .. "/" .. test) and test or test:match("^(.*)#") or test
    local newest = files.type(codebase.root .. "/" .. file) and store:runs(test, 1)[1]
    local run = newest and store:load(newest.id)
    if run then
      costs.tests, costs.ms = costs.tests + 1, costs.ms + run.ms
      for name in pairs(definitions_of(run, file)) do
        local cost = by_name[name] or { name = name, tests = 0, ms = 0 }
        if not by_name[name] then table.insert(costs.definitions, cost) end
        by_name[name], cost.tests, cost.ms = cost, cost.tests + 1, cost.ms + run.ms
      end
    end
  end
  table.sort(costs.definitions, function(a, b) return a.ms > b.ms or a.ms == b.ms and a.name < b.name end)
  return costs
end

-- How far a run shows that each module got with loading. A test can pass though one threw on the way.
local lists = require("tcm.lists")
local modules = require("tcm.code.module")
local nodes = require("tcm.code.nodes")
local values = require("tcm.code.values")

local headway = {}

local END = math.maxinteger

---For each unit, the order of the first step of loading that could run a function in it.
---@param loading Loading
---@return table<Unit, integer> earliest without those that only a loaded module can run
local function find_earliest(loading)
  local module, tree = loading.module, loading.module.tree
  local earliest, exports, sees_exports = {}, {}, false

  ---@param first Unit?
  ---@param order integer
  local function reach(first, order)
    local pending = { first }
    for _, unit in ipairs(pending) do -- which grows meanwhile
      for _, mention in ipairs(not earliest[unit] and unit.code and tree:mentions(unit.code) or {}) do
        local name = tree:text(mention)
        sees_exports = sees_exports or name == "exports" or name == "module"
        pending[#pending + 1] = module.bindings[name] and module.bindings[name].unit
      end
      earliest[unit] = earliest[unit] or order
    end
  end

  -- A compiler's helpers are called by imports and exports, which have no code of their own.
  for name, binding in pairs(module.bindings) do
    for _, mention in ipairs(module.mentions[name] or {}) do
      local is_call = tree:region(mention) == 0 and nodes.called(tree, mention)
      if is_call and not modules.unit_at(module, mention) then reach(binding.unit, 0) end
    end
  end
  for _, unit in ipairs(module.units) do
    if loading.loud[unit] or loading.proofs[unit] and values.parts(module, unit).evaluated[1] then
      reach(unit, unit.order)
      while sees_exports and exports[1] do
        reach(table.remove(exports), unit.order)
      end
    end
    if unit.kind == "export" then table.insert(exports, unit) end
  end
  return earliest
end

---What the module's own functions show, by having run. In a cycle, another module could have called them at any time.
---@param read Read
---@return integer
local function shown_by_functions(read)
  local loaded, loading, furthest = read.loaded, read.loading, 0
  if not loaded.ran[1] or lists.find(loaded.leads_to, function(to) return to.cycle == loaded.cycle end) then
    return 0
  end
  loading.earliest = loading.earliest or find_earliest(loading)
  for _, number in ipairs(loaded.ran) do
    local unit = read.module.regions[number].unit
    furthest = math.max(furthest, unit and (loading.earliest[unit] or END) or 0)
  end
  return furthest
end

---Gives each read its `headway`. The test's own file has loaded, and so has whatever a module got past importing.
---@param reads table<Loaded, Read>
function headway.measure(reads)
  ---@param read Read?
  ---@param order integer
  local function advance(read, order)
    if not read or order <= read.headway then return end
    read.headway = order
    for specifier, target in pairs(read.loaded.sure) do
      if read.module.specifiers.order[specifier] < order then advance(reads[target], END) end
    end
  end
  for loaded, read in pairs(reads) do
    if loaded.is_test then advance(read, END) end
  end
  for _, read in pairs(reads) do
    if read.headway < END then advance(read, shown_by_functions(read)) end
  end
end

---The quiet constants that could have thrown, for all that the run shows.
---@param read Read
---@return Unit[]
function headway.in_doubt(read)
  if read.headway == END then return {} end
  return lists.filter(lists.keys(read.loading.proofs), function(unit) return unit.order >= read.headway end)
end

---Whether a module is shown to have linked, and to have got past all its quiet constants, with no harm to a built-in.
---@param read Read
---@return boolean
function headway.is_enough(read)
  return read.headway > 0 and #headway.in_doubt(read) == 0 and not read.loading.imports.meddled
end

return headway

-- Which stages a run needs, checked before any of them starts.
local errors = require("tcm.errors")
local lists = require("tcm.lists")
local spelling = require("tcm.cli.spelling")

---@param stages Stage[]
---@param by_name table<string, Stage>
---@return Stage[] ordered  these and those they need, each after its needs
local function with_needs(stages, by_name)
  local ordered, placed, trail = {}, {}, {}

  ---@param stage Stage
  local function place(stage)
    if placed[stage] then return end
    for index, name in ipairs(trail) do
      if name == stage.name then
        local cycle = table.concat(trail, " -> ", index)
        errors.mistake("%s: stages need each other: %s -> %s", stage.origin, cycle, name)
      end
    end
    table.insert(trail, stage.name)
    for _, need in ipairs(stage.needs) do
      if not by_name[need] then
        local format = "%s: the stage %s needs %s, which does not exist%s"
        errors.mistake(format, stage.origin, stage.name, need, spelling.hint(need, by_name))
      end
      place(by_name[need])
    end
    table.remove(trail)
    placed[stage] = true
    table.insert(ordered, stage)
  end

  for _, stage in ipairs(stages) do
    place(stage)
  end
  return ordered
end

---@param stages Stage[]  all that are declared
---@param names string[]  those asked for; none means all
---@return Stage[] ordered  each after its needs
return function(stages, names)
  local by_name = {}
  for _, stage in ipairs(stages) do
    by_name[stage.name] = stage
  end
  local all = with_needs(stages, by_name)
  local asked = lists.map(names, function(name)
    local format = "there is no stage %s; the stages are %s"
    return by_name[name] or errors.mistake(format, name, table.concat(lists.sorted_keys(by_name), ", "))
  end)
  return #asked > 0 and with_needs(asked, by_name) or all
end

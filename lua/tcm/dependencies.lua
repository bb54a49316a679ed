-- The one shape of everything that a run depends on. What differs between kinds is in tcm.kinds.
local dependencies = {}

---@type table<string, Kind>
local kinds = setmetatable({}, {
  __index = function(loaded, name)
    loaded[name] = require("tcm.kinds." .. name)
    return loaded[name]
  end,
})
dependencies.kinds = kinds

---Whether a kind that a store or a cache names is one of this tcm's.
---@param kind string
---@return boolean
function dependencies.is_kind(kind)
  return rawget(kinds, kind) ~= nil or (kind:find("^[%l_]+$") ~= nil and pcall(require, "tcm.kinds." .. kind))
end

---The stamp of a subject as it is now.
---@param codebase Codebase
---@param kind string
---@param name string
---@return string
function dependencies.stamp(codebase, kind, name)
  local facet = kinds[kind].stamped_as
  if facet then return (codebase.world:stamp(facet, name)) end
  return kinds[kind].stamp(codebase, name)
end

---A dependency on the whole of a subject, as it is now.
---@param codebase Codebase
---@param kind string
---@param name string
---@return Dependency
function dependencies.of(codebase, kind, name)
  return { kind = kind, name = name, stamp = dependencies.stamp(codebase, kind, name) }
end

return dependencies

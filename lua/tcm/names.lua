-- Names of paths that mean the same in every checkout. src/world/world.h resolves them.
local path = require("tcm.path")
local uv = require("luv")

local names = {}

---The name by which a path outside the root is found on a walk up from it, if it can have been found so.
---@param root string
---@param file string
---@return string?
local function name_above(root, file)
  for folder in path.upwards(path.parent(root)) do
    local rest = path.inside(folder, file)
    if rest then
      -- The system's files and the user's settings are found by their own paths, wherever the checkout is.
      local of_system = folder == "/" and rest:find("/") and not rest:find("^node_modules/")
      local of_user = folder == uv.os_homedir() and rest:find("^%.")
      return not (of_system or of_user) and "<above>/" .. rest or nil
    end
  end
end

---The names under which a run depends on an absolute path. The way down to the root has none.
---@param codebase Codebase
---@param file string
---@param command? string the command whose process used it
---@return string ...
function names.of(codebase, file, command)
  local build = command and codebase.mounts[command]
  local in_build = build and path.inside(build, file)
  if in_build then return ("<%s>/%s"):format(command, in_build) end
  local own = path.inside(codebase.root, file)
  if own then return own:sub(1, 1) == "<" and "./" .. own or own end
  if path.inside(file, codebase.root) then return end
  local above = name_above(codebase.root, file)
  if above then return file, above end
  return file
end

return names

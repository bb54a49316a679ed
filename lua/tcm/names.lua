-- Names of paths that mean the same in every checkout. src/world/world.h resolves them.
local lists = require("tcm.lists")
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

---@param codebase Codebase
---@param file string
---@return string ...
local function plain_names(codebase, file)
  local own = path.inside(codebase.root, file)
  if own then return own:sub(1, 1) == "<" and "./" .. own or own end
  if path.inside(file, codebase.root) then return end
  local above = name_above(codebase.root, file)
  if above then return file, above end
  return file
end

---A path's name below a mount. Dependencies have none: they are the codebase's, or count with the build as a whole.
---@param codebase Codebase
---@param label string
---@param file string
---@return string?
local function mounted_name(codebase, label, file)
  local rest = codebase.mounts[label] and path.inside(codebase.mounts[label], file)
  return rest and not path.inside("node_modules", rest) and ("<%s>/%s"):format(label, rest) or nil
end

---What tcm made (tcm.made) counts by the builds that it holds: a command's own, if it is in one of those.
---@param codebase Codebase
---@param file string
---@param command? string
---@return string[]
local function names_in_builds(codebase, file, command)
  local all = {}
  for _, label in ipairs(lists.sorted_keys(codebase.mounts)) do
    local name = path.inside(codebase.state_dir, codebase.mounts[label]) and mounted_name(codebase, label, file)
    if name and label:match("^[^:]*") == command then return { name } end
    all[#all + 1] = name or nil
  end
  return all
end

---The names under which a run depends on an absolute path. The way down to the root has none. A path in the
---codebase's own build has two, the build's first; tcm.suites.observation says why.
---@param codebase Codebase
---@param file string
---@param command? string the command whose process used it
---@return string ...
function names.of(codebase, file, command)
  local made = path.inside(codebase.state_dir .. "/made", file)
  if made then
    -- Above an unpacked build, links lead to the codebase's own node_modules folders (tcm.pack.unpack).
    local link, mirrored = made:match("^(%x+/.-%f[^/]node_modules)%f[/\0]"), made:match("^%x+/[^/]+(/.*)")
    if link and uv.fs_readlink(codebase.state_dir .. "/made/" .. link) then
      if link == made then return end
      return plain_names(codebase, mirrored)
    end
    return table.unpack(names_in_builds(codebase, file, command))
  end
  -- Nor has the way down to the runners, which differs between worktrees.
  if next(codebase.mounts) and path.inside(file, codebase.state_dir) and file ~= codebase.root then return end
  local in_build = command and mounted_name(codebase, command, file)
  if in_build then return in_build, plain_names(codebase, file) end
  return plain_names(codebase, file)
end

return names

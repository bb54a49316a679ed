-- Most of a run's inputs are the module loader's look-ups inside installed packages. A package's folder changes only
-- with the package, so its listing can stand for them all, and every later run has a third of the subjects to check.
local path = require("tcm.path")
local uv = require("luv")

---@class PackageFolder
---@field listing Dependency
---@field settles table<string, string|false> by name, the stamp of a type that follows from the listing

---@type table<string, PackageFolder|false> by name; false where a listing says nothing
local folders = {}

---@param name string
---@return string? folder the one around it, if that is part of an installed package
local function package_folder(name)
  if not name:find("node_modules/", 1, true) or name:find("^[/<]") then return nil end
  local folder = path.parent(name)
  return (folder:find("node_modules/[^@.]") or folder:find("node_modules/@[^/]*/")) and folder or nil
end

---@param world World
---@param name string
---@param started integer
---@return PackageFolder? folder unless it has changed since `started`, or can't be listed
local function look_at(world, name, started)
  local stamp, found, changed_at = world:stamp("listing", name)
  if changed_at >= started then return nil end
  if not folders[name] or folders[name].listing.stamp ~= stamp then
    local is_listed = not found or uv.fs_access(assert(world:path(name)), "R")
    folders[name] = is_listed and { listing = { kind = "listing", name = name, stamp = stamp }, settles = {} } or false
  end
  return folders[name] or nil
end

---@param world World
---@param folder PackageFolder
---@param look_up Dependency
---@return boolean
local function settles(world, folder, look_up)
  if folder.settles[look_up.name] == nil then
    local stamp, _, _, _, is_link = world:stamp("type", look_up.name)
    local is_as_listed = world:stamp("listing", folder.listing.name) == folder.listing.stamp
    folder.settles[look_up.name] = is_as_listed and not is_link and stamp
  end
  return folder.settles[look_up.name] == look_up.stamp
end

---A run's inputs, fewer and no weaker.
---@param world World
---@param all Dependency[]
---@param started integer when the run did
---@return Dependency[]
return function(world, all, started)
  local inputs, seen, added = {}, {}, {}
  for _, input in ipairs(all) do
    local name = input.kind == "type" and package_folder(input.name)
    if name and seen[name] == nil then seen[name] = look_at(world, name, started) or false end
    local folder = name and seen[name]
    if not (folder and settles(world, folder, input)) then
      inputs[#inputs + 1] = input
    elseif not added[folder] then
      inputs[#inputs + 1], added[folder] = folder.listing, true
    end
  end
  return inputs
end

-- The files that go into a pack, known by their stamps, so that nothing is read while the pack is at hand.
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local path = require("tcm.path")
local uv = require("luv")

local contents = {}

---@class PackedFile
---@field name string in the pack
---@field file string absolute
---@field mode integer
---@field stamp string

contents.PROGRAM, contents.ORDINARY = tonumber("755", 8), tonumber("644", 8)

---All that a pack keeps of a mode is whether the file is a program, so no umask changes a pack.
---@param mode integer
---@return integer
function contents.plain_mode(mode) return mode & tonumber("111", 8) ~= 0 and contents.PROGRAM or contents.ORDINARY end

---@param codebase Codebase
---@param file string
---@return string
local function name_of(codebase, file) return path.inside(codebase.root, file) or file end

---@param codebase Codebase
---@param folder string
---@param names string[] below it
---@param prefix? string for their names in the pack
---@return PackedFile[]
function contents.of(codebase, folder, names, prefix)
  return lists.map(names, function(name)
    local file = folder .. "/" .. name
    local stat, message = uv.fs_stat(file)
    if not stat then return errors.mistake("can't pack %s: %s", name, message) end
    local stamp = codebase.world:stamp("content", name_of(codebase, file))
    return { name = (prefix or "") .. name, file = file, mode = contents.plain_mode(stat.mode), stamp = stamp }
  end)
end

---The files that npm would pack, without tcm's state.
---@param codebase Codebase
---@param package Package
---@return string[]
function contents.names(codebase, package)
  return lists.filter(
    require("tcm.pack.list").files(package),
    function(name) return not path.inside(codebase.state_dir, package.folder .. "/" .. name) end
  )
end

---The files in a folder and below it. Links are left out, as they are of a pack.
---@param folder string
---@param skipped? fun(folder: string): any
---@return string[] sorted
function contents.below(folder, skipped)
  local names = {}
  ---@param prefix string
  local function walk(prefix)
    for name, type in files.list(folder .. "/" .. prefix) do
      local file = folder .. "/" .. prefix .. name
      type = type or assert(uv.fs_lstat(file)).type
      if type == "file" then table.insert(names, prefix .. name) end
      if type == "directory" and not (skipped and skipped(file)) then walk(prefix .. name .. "/") end
    end
  end
  walk("")
  table.sort(names)
  return names
end

---@param packed PackedFile[]
---@return string
function contents.hash(packed)
  return hash.of(table.concat(lists.map(packed, function(each) return hash.of(each.name, each.mode, each.stamp) end)))
end

---The bytes that the file had when it was stamped.
---@param codebase Codebase
---@param packed PackedFile
---@return string
function contents.read(codebase, packed)
  local bytes, stamp = codebase.world:read(name_of(codebase, packed.file))
  if not bytes then return errors.mistake("can't read %s", packed.file) end
  if stamp ~= packed.stamp then errors.mistake("%s changed while it was being packed", packed.file) end
  return bytes
end

return contents

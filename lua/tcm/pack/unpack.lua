-- Unpacks a package where it finds the codebase's installed dependencies. Only files and folders are ever made, in
-- a new folder, so no entry can lead another one out of it.
local contents = require("tcm.pack.contents")
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local made = require("tcm.made")
local path = require("tcm.path")
local uv = require("luv")

local unpack = {}

local MAX_BYTES, MAX_FILES, MAX_NAME = 2 << 30, 200000, 1024
-- The state folder may lie in the project, where Jest and Vitest would take a package's tests and manifest for the
-- project's own. Of the names that they skip, only this one does not make Node take its code for a dependency.
local MIRROR = "/.git"
local FOLDER = tonumber("755", 8) -- as in a checkout; the folder above them all is private

---Where the files of one archive go.
---@class Unpacking
---@field private folder string
---@field private source string for messages
---@field private bytes integer
---@field private count integer
local Unpacking = {}
Unpacking.__index = Unpacking

---Raises a mistake that names the archive, unless there is a value.
---@generic T
---@param value T?
---@param message? string
---@return T
function Unpacking:check(value, message)
  if value == nil then errors.mistake("can't unpack %s: %s", self.source, message) end
  return value
end

---Makes a file, for `write` to fill.
---@param name string
---@param mode integer
---@param size integer
---@param write fun(fd: integer): any, string?
function Unpacking:file(name, mode, size, write)
  self.bytes, self.count = self.bytes + math.min(size, MAX_BYTES + 1), self.count + 1
  if self.bytes > MAX_BYTES then self:check(nil, ("it holds more than %d GiB"):format(MAX_BYTES >> 30)) end
  if self.count > MAX_FILES then self:check(nil, ("it holds more than %d files"):format(MAX_FILES)) end
  if #name > MAX_NAME then self:check(nil, ("a name in it is longer than %d bytes"):format(MAX_NAME)) end
  if name:find("^/") or name:find("\0", 1, true) or ("/" .. name .. "/"):find("/../", 1, true) then
    self:check(nil, ("its entry %q leads out of the package"):format(name))
  end
  local file = path.resolve(self.folder, name)
  self:check(files.make_folder(path.parent(file), FOLDER))
  local fd = self:check(uv.fs_open(file, "w", contents.plain_mode(mode)))
  local written, message = write(fd)
  uv.fs_close(fd)
  self:check(written, message)
end

---@param name string
---@param mode integer
---@param bytes string
function Unpacking:add(name, mode, bytes)
  self:file(name, mode, #bytes, function(fd)
    local written, message = uv.fs_write(fd, bytes)
    return written == #bytes or nil, message or "the disk is full"
  end)
end

---Unpacks once for `key`. The folders above the package mirror `home` and those above it, each with a link to its
---node_modules, so Node looks up a dependency just as it would from `home`. tcm.names reads the mirror back.
---@param state_dir string
---@param key string
---@param source string
---@param home string
---@param fill fun(into: Unpacking)
---@return string folder of the package
function unpack.once(state_dir, key, source, home, fill)
  local below = path.normalize(MIRROR .. home .. "/package")
  return made.folder(state_dir, hash.of("unpacked", key, home), function(draft)
    made.check(files.make_folder(draft .. below, FOLDER))
    fill(setmetatable({ folder = draft .. below, source = source, bytes = 0, count = 0 }, Unpacking))
    for above in path.upwards(home) do
      local modules = path.normalize(above .. "/node_modules")
      local link = draft .. MIRROR .. modules
      if not files.type(link) then made.check(uv.fs_symlink(modules, link)) end
    end
  end) .. below
end

---Unpacks a tarball as npm does: without its top folder, and without links.
---@param codebase Codebase
---@param file string
---@param home string
---@return string folder
function unpack.tarball(codebase, file, home)
  local stamp = codebase.world:stamp("content", file)
  return unpack.once(codebase.state_dir, stamp, file, home, function(into)
    local reader <close> = into:check(require("tcm.host.tarball").open(file, MAX_BYTES))
    for entry in function() return into:check(reader:next()) or nil end do
      local name = entry.name:gsub("^%./", ""):match("^[^/]+/(.+)")
      if entry.is_file then
        if not name or entry.name:find("^%.%./") then
          into:check(nil, ("its entry %q lies outside the package"):format(entry.name))
        end
        into:file(name, entry.mode, entry.size, function(fd) return reader:save(fd) end)
      end
    end
    if codebase.world:stamp("content", file) ~= stamp then into:check(nil, "it changed meanwhile") end
  end)
end

---Copies a folder, without its history and the dependencies installed in it.
---@param codebase Codebase
---@param folder string
---@param home string
---@return string folder
function unpack.folder(codebase, folder, home)
  local names = contents.below(
    folder,
    function(below)
      return below == folder .. "/node_modules"
        or below == codebase.state_dir
        or below:find("/%.git$")
        or below:find("/%.tcm/state$")
    end
  )
  local packed = contents.of(codebase, folder, names)
  return unpack.once(codebase.state_dir, contents.hash(packed), folder, home, function(into)
    for _, each in ipairs(packed) do
      into:add(each.name, each.mode, contents.read(codebase, each))
    end
  end)
end

return unpack

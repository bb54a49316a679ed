-- Watches folders and not files, so that a file that is replaced by a rename, or does not exist yet, is seen too.
local events = require("tcm.events")
local files = require("tcm.files")
local path = require("tcm.path")
local uv = require("luv")

local MAX_FOLDERS = 20000
-- Below these, only the folders of what a test depends on are watched.
local NOT_ENTERED = { [".git"] = true, node_modules = true }

---@class Folders
---@field private root string
---@field private left_out string  tcm's own folder
---@field private on_change fun(file: string, renamed?: boolean)
---@field private handles table<string, uv.uv_fs_event_t>
---@field private count integer
---@field private warned? boolean
local Folders = {}
Folders.__index = Folders

---@param folder string
---@return boolean
function Folders:enters(folder)
  local inside = path.inside(self.root, folder)
  for name in (inside or ""):gmatch("[^/]+") do
    if NOT_ENTERED[name] then return false end
  end
  return inside ~= nil and folder ~= self.left_out
end

---A watch stays with the folder that was moved or removed, so it is of no use for a new one of that name.
---@param folder string
function Folders:forget(folder)
  if not self.handles[folder] then return end
  for watched, handle in pairs(self.handles) do
    if path.inside(folder, watched) then
      handle:close()
      self.handles[watched], self.count = nil, self.count - 1
    end
  end
end

---@param file string
---@param renamed? boolean  it appeared or went
function Folders:changed(file, renamed)
  if path.inside(self.left_out, file) then return end
  if renamed then
    self:forget(file)
    local stat = uv.fs_lstat(file)
    if stat and stat.type == "directory" and self:enters(file) then self:add_tree(file) end
  end
  self.on_change(file, renamed)
end

---@param folder string
---@return boolean watched
function Folders:add(folder)
  if self.handles[folder] then return true end
  local handle, prefix = assert(uv.new_fs_event()), folder == "/" and "" or folder
  local started, _, code = false, nil, "ENOSPC"
  if self.count < MAX_FOLDERS then
    started, _, code = handle:start(
      folder,
      {},
      function(_, name, what) self:changed(prefix .. "/" .. (name or ""), what and what.rename) end
    )
  end
  if started then
    self.handles[folder], self.count = handle, self.count + 1
    return true
  end
  handle:close()
  if (code == "ENOSPC" or code == "EMFILE") and not self.warned then
    self.warned = true
    local format = "can watch only %d folders (the limits are %d and fs.inotify's), so saves in %s and others go unseen"
    events.warning(format, self.count, MAX_FOLDERS, folder)
  end
  return false
end

---@param folder string
function Folders:add_tree(folder)
  if not self:add(folder) then return end
  for name, type in files.list(folder) do
    local inner = folder .. "/" .. name
    if type == "directory" and self:enters(inner) then self:add_tree(inner) end
  end
end

---Watches the folder in which a file is, or the nearest above it that exists.
---@param file string
function Folders:add_for(file)
  for folder in path.upwards(path.parent(file)) do
    if self:add(folder) then return end
  end
end

---Watches the codebase's own folders, now and as they appear.
---@param root string
---@param left_out string
---@param on_change fun(file: string, renamed?: boolean)
---@return Folders
return function(root, left_out, on_change)
  local folders =
    setmetatable({ root = root, left_out = left_out, on_change = on_change, handles = {}, count = 0 }, Folders)
  folders:add_tree(root)
  return folders
end

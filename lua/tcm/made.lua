-- Folders that tcm makes once for a hash: runners, unpacked builds, packed apps. `tcm gc` removes those long unused.
local defer = require("tcm.defer")
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local uv = require("luv")

local made = {}

local TOUCH_AFTER_SECONDS = 3600

---The time of all that is made: 1985-10-26 08:15 UTC, as in npm's tarballs. Any other shows that a test wrote there.
made.MTIME = 499162500

---Raises what the disk refused as a mistake, since nothing can run without the folder.
---@generic T
---@param value T?
---@param message? string
---@return T
function made.check(value, message)
  if not value then errors.mistake("can't write to tcm's state folder: %s", message) end
  return value
end

---@param folder string
---@param holds fun(file: string): any
---@return boolean holds of all that is below the folder
local function for_all(folder, holds)
  for name, type in files.list(folder) do
    local file = folder .. "/" .. name
    type = type or (uv.fs_lstat(file) or {}).type
    if not holds(file) or type == "directory" and not for_all(file, holds) then return false end
  end
  return true
end

---@param file string
---@return boolean
local function is_as_made(file)
  local stat = uv.fs_lstat(file)
  return stat ~= nil and stat.mtime.sec == made.MTIME
end

---The folder for `key`. If none is as it was made, `fill` fills a draft, which then appears whole or not at all.
---@param state_dir string
---@param key string a hash of all that `fill` depends on
---@param fill fun(draft: string)
---@return string
function made.folder(state_dir, key, fill)
  local folder = ("%s/made/%s"):format(state_dir, hash.hex(key))
  local stat, now = uv.fs_stat(folder), os.time()
  if stat and for_all(folder, is_as_made) then
    if now - stat.mtime.sec > TOUCH_AFTER_SECONDS then uv.fs_utime(folder, now, now) end
    return folder
  end
  made.check(files.private_folder(state_dir .. "/made"))
  local draft = made.check(uv.fs_mkdtemp(state_dir .. "/made/draft-XXXXXX"))
  local _ <close> = defer(function() files.remove(draft) end)
  if stat then -- In one step, so that no run finds a part of it.
    uv.fs_rename(folder, draft .. "-spoilt")
    files.remove(draft .. "-spoilt")
  end
  fill(draft)
  for_all(draft, function(file) return made.check(uv.fs_lutime(file, made.MTIME, made.MTIME)) end)
  local renamed, message = uv.fs_rename(draft, folder)
  made.check(renamed or files.type(folder), message) -- Another run may have been quicker.
  return folder
end

return made

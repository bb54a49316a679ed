-- Folders that tcm makes once for a hash: runners, unpacked builds, packed apps. `tcm gc` removes those long unused.
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local uv = require("luv")

local made = {}

local TOUCH_AFTER_SECONDS = 3600

---Raises what the disk refused as a mistake, since nothing can run without the folder.
---@generic T
---@param value T?
---@param message? string
---@return T
function made.check(value, message)
  if not value then errors.mistake("can't write to tcm's state folder: %s", message) end
  return value
end

---The folder for `key`. If there is none, `fill` fills a draft, which then appears whole, or not at all.
---@param state_dir string
---@param key string a hash of all that `fill` depends on
---@param fill fun(draft: string)
---@return string
function made.folder(state_dir, key, fill)
  local folder = ("%s/made/%s"):format(state_dir, hash.hex(key))
  local stat, now = uv.fs_stat(folder), os.time()
  if stat then
    if now - stat.mtime.sec > TOUCH_AFTER_SECONDS then uv.fs_utime(folder, now, now) end
    return folder
  end
  made.check(files.private_folder(state_dir .. "/made"))
  local draft = made.check(uv.fs_mkdtemp(state_dir .. "/made/draft-XXXXXX"))
  local _ <close> = setmetatable({}, { __close = function() files.remove(draft) end })
  fill(draft)
  local renamed, message = uv.fs_rename(draft, folder)
  made.check(renamed or files.type(folder), message) -- Another run may have been quicker.
  return folder
end

return made

local errors = require("tcm.errors")
local files = require("tcm.files")
local path = require("tcm.path")

local ORDINARY_FOLDER = tonumber("777", 8)

---Writes a report where the user asked for it: in place, since that may be a link, a pipe or a device.
---@param file string
---@param bytes string
return function(file, bytes)
  files.make_folder(path.parent(file), ORDINARY_FOLDER)
  local handle <close>, message = io.open(file, "wb")
  if not handle then errors.mistake("can't write %s", message) end
  ---@cast handle -?
  handle:setvbuf("no")
  local written, problem = handle:write(bytes)
  if not written then errors.mistake("can't write %s: %s", file, problem) end
end

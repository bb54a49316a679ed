-- Opens examples/shop, whose files the inputs name, with a new store in the build folder.
local files = require("tcm.files")
local uv = require("luv")

local root = assert(uv.cwd())

return function(name)
  local state = ("%s/build-fuzz/state/%s"):format(root, name)
  files.remove(state)
  uv.os_setenv("TCM_STATE_DIR", state)
  uv.os_setenv("PATH", state)
  local codebase = require("tcm.codebase").open(root .. "/examples/shop")
  codebase.store.connection.db:script("PRAGMA synchronous = OFF") -- Or each input would wait for the disk.
  return codebase
end

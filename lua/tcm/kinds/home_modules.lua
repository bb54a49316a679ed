-- What HOME is to a Node that starts: the place of two folders of modules. While it has neither, any home is as good.
local env = require("tcm.kinds.env")
local files = require("tcm.files")
local hash = require("tcm.host.hash")

---@type Kind
return {
  stamp = function(codebase)
    local home = os.getenv("HOME") or ""
    local has_any = home ~= "" and (files.type(home .. "/.node_modules") or files.type(home .. "/.node_libraries"))
    return has_any and env.stamp(codebase, "HOME") or hash.of("none")
  end,
  describe = function() return "Node's folders of modules in HOME" end,
}

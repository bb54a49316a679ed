-- The program that a name finds on tcm's own PATH, by its content. For Node, that stands for its version.
local command = require("tcm.process.command")
local hash = require("tcm.host.hash")

---@type Kind
return {
  stamp = function(codebase, name)
    local file = command.which(name)
    return file and codebase.world:stamp("content", file) or hash.of("none")
  end,
  describe = function(name) return name == "node" and "Node's version" or "the program " .. name end,
}

-- Which TypeScript files a folder has, tests apart. For a checker of types, a new one may declare a global.
local glob = require("tcm.glob")
local hash = require("tcm.host.hash")
local path = require("tcm.path")

local SOURCES = { "**/*.{ts,tsx,cts,mts}", "!**/*.{test,spec}.{ts,tsx,cts,mts}" }

---@type Kind
return {
  stamp = function(codebase, name)
    return hash.of(table.concat(glob.find(path.resolve(codebase.root, name), SOURCES, { dot = true }), "\0"))
  end,
  describe = function() return "the set of TypeScript files" end,
}

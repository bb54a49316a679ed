-- What Jest's file map decides for a folder: a new file in `__mocks__`, or a new package, is used with no other change.
local files = require("tcm.files")
local glob = require("tcm.glob")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local path = require("tcm.path")

---@type Kind
return {
  stamp = function(codebase, name)
    local folder = path.resolve(codebase.root, name)
    local found = glob.find(folder, { "**/__mocks__/**", "**/package.json" }, { dot = true })
    local entries = lists.map(found, function(file)
      local manifest = path.base(file) == "package.json" and files.read(folder .. "/" .. file) or ""
      return file .. "\0" .. (manifest:match('"name"%s*:%s*"(.-)"') or "")
    end)
    return hash.of(table.concat(entries, "\0"))
  end,
  describe = function(name) return "the set of mocks and packages" .. (name == "." and "" or " in " .. name) end,
}

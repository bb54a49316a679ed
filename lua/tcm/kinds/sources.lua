-- The codebase's top folder, as a resolver listed it: without git's and tcm's entries, which differ between worktrees.
local files = require("tcm.files")
local hash = require("tcm.host.hash")

---@class SourcesKind: Kind
local sources = {
  stamped_as = "listing",
  describe = require("tcm.kinds.listing").describe,
  LEFT_OUT = { [".git"] = true, [".tcm"] = true },
}

---@param folder string
---@return { entries: string }
function sources.details(folder)
  local entries = {}
  for name, type in files.list(folder) do
    if not sources.LEFT_OUT[name] then entries[#entries + 1] = ("%s/%s"):format(name, type) end
  end
  table.sort(entries)
  return { entries = hash.of(table.concat(entries, "/")) }
end

---@param codebase Codebase
---@return string
function sources.answer(codebase) return sources.details(codebase.root).entries end

return sources

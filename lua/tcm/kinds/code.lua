-- A module of the codebase, by the parts of it that a run used. tcm.code makes these, and tcm.code.details lists them.
local changed = require("tcm.code.changed")
local details = require("tcm.code.details")
local modules = require("tcm.code.module")

local WITHOUT_NAME = { load = "what loading %s does", exports = "the set of exports of %s" }

---@param detail string
---@return string? name
---@return string question
local function split(detail)
  local name, question = details.split(detail)
  return name ~= "" and name or nil, question
end

---@param codebase Codebase
---@param name string
---@param detail string
---@return string place where in its definition a region lies now, if that says more than the definition's name
local function place_of(codebase, name, detail)
  local module = modules.of_file(codebase, name)
  local region = module and module.by_key[detail]
  if not (module and region) then return "" end
  local is_definition = region.parent == 0 and not region.branch and not detail:find("^%x%x%x%x%x%x%x%x\t!")
  local line = select(2, module.text:sub(1, (module.tree:span(region.first))):gsub("\n", "")) + 1
  local what = region.sequel > 0 and "code from" or region.branch and "branch at" or "function at"
  return is_definition and "" or (" (the %s line %d)"):format(what, line)
end

---@type Kind
return {
  stamped_as = "content",

  prepare = changed.prepare,

  answer = function(codebase, change, detail)
    local now = changed.of(codebase, change)
    return now and details.answer(now.loading, detail)
  end,

  confirm = function(codebase, changes) return require("tcm.code.confirm").changes(codebase, changes) end,

  definition = function(detail)
    local name, question = split(detail)
    return question ~= "link" and name or nil
  end,

  describe = function(file, detail, codebase)
    if not detail or changed.counts_whole[file] then return file end
    local name, question = split(detail)
    if not name then return (WITHOUT_NAME[question] or "%s"):format(file) end
    if question == "link" then return ("the export %s#%s"):format(file, name) end
    if question:find(" text$") then return ("the text of %s#%s"):format(file, name) end
    return file .. "#" .. name .. (codebase and question:find("/") and place_of(codebase, file, detail) or "")
  end,
}

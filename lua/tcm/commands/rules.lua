-- tcm rules
local console = require("tcm.report.console")
local lists = require("tcm.lists")
local rules = require("tcm.rules")
local text = require("tcm.report.text")

---A value on one line. A set is its names.
---@param value any
---@param is_set? boolean
---@return string
local function shown(value, is_set)
  if type(value) == "string" then
    return ('"%s"'):format(value)
  elseif type(value) ~= "table" then
    return type(value) == "function" and "function" or tostring(value)
  elseif is_set then
    return "{" .. table.concat(lists.sorted_keys(value), ", ") .. "}"
  end
  local named = {}
  for key, item in pairs(value) do
    if math.type(key) ~= "integer" or key < 1 or key > #value then
      named[#named + 1] = ("%s = %s"):format(key, shown(item))
    end
  end
  table.sort(named)
  return "{" .. table.concat(lists.concat(lists.map(value, shown), named), ", ") .. "}"
end

local LUA_TYPES = { set = "table<string, true?>", list = "string[]" }

---The public API's annotations, with a field for each rule that is declared now.
---@return string
local function annotations()
  local all = rules.all()
  local fields = lists.map(lists.sorted_keys(all), function(name)
    local rule = all[name]
    local lua_type = rule.signature or LUA_TYPES[rule.type] or rule.type
    return ("---%s\n---@field %s %s"):format(text.visible(rule.help), text.visible(name), lua_type)
  end)
  local api = assert(require("tcm.host.assets").get("meta/api.lua"))
  local filled = api:gsub("%-%-%-@field %[string%] any[^\n]*", function() return table.concat(fields, "\n") end, 1)
  return filled:gsub("^%-%-%-@meta", "%0 tcm") .. "\nreturn tcm\n"
end

---@param options { names: string[], annotations?: boolean }
---@return integer status
return function(options)
  local _codebase <close> = require("tcm.codebase").open()
  local stdout, all = console.stdout, rules.all()
  if options.annotations then
    stdout:write(annotations())
    return 0
  end
  local asked = #options.names > 0
  for _, name in ipairs(asked and options.names or lists.sorted_keys(all)) do
    local rule = all[name] or require("tcm.rules.check").unknown(name, all)
    local value = text.visible(shown(rule.value, rule.type == "set"))
    local origin =
      stdout:paint(rule.origin:find("^%.tcm/") and "yellow" or "dim", "(" .. text.visible(rule.origin) .. ")")
    stdout:write(("%s = %s  %s\n"):format(stdout:paint("bold", text.visible(name)), value, origin))
    if asked then stdout:line(("  %s: %s"):format(rule.type, rule.help)) end
  end
  return 0
end

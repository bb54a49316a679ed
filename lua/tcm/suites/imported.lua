-- Which of the scripts that ran are imported from some files, by relative paths all the way.
local lists = require("tcm.lists")
local path = require("tcm.path")

local IMPORTS = { "%f[%w]require%s*%(", "%f[%w]import%s*%(?", "%f[%w]from" }
local ENDINGS = { "", ".js", "/index.js", ".ts", "/index.ts" }

---@param codebase Codebase
---@param entries string[] absolute paths
---@param scripts Script[]
---@return table<string, true> paths
return function(codebase, entries, scripts)
  ---@type table<string, Script[]>
  local by_path = lists.group(scripts, function(script) return script.path end)
  local reached = {}
  ---@param base string
  local function visit(base)
    local ending = lists.find(ENDINGS, function(ending) return by_path[base .. ending] end)
    local file = ending and base .. ending or base:gsub("js$", "ts")
    if reached[file] or not by_path[file] then return end
    reached[file] = true
    local text = codebase.world:read(by_path[file][1].name) or ""
    for _, import in ipairs(IMPORTS) do
      for specifier in text:gmatch(import .. "%s*['\"](%.[^'\"\n]*)['\"]") do
        visit(path.resolve(path.parent(file), specifier))
      end
    end
  end
  for _, entry in ipairs(entries) do
    visit(entry)
  end
  return reached
end

-- The workspaces that a script's filters choose. A filter that tcm can't work out leaves none out.
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")

---@param all Package[]
---@param filter string a name or a folder, or a glob of either
---@return Package[] found none if it goes by dependencies or by git's history
local function matching(all, filter)
  if filter == "" or filter:find("...", 1, true) or filter:find("[][^]") then return {} end
  local function matcher(pattern) return require("tcm.glob").matcher({ pattern }, { dot = true }) end
  local folder = path.normalize(filter:match("^{([^,]*)}$") or filter)
  -- In a name, `*` also stands for the slash after the scope.
  local is_named, is_at, is_below = matcher((filter:gsub("/", ":"))), matcher(folder), matcher(folder .. "/*")
  return lists.filter(all, function(package)
    local place = package.prefix:sub(1, -2)
    return is_named((package.name:gsub("/", ":"))) or is_at(place) or is_below(place)
  end)
end

---@param codebase Codebase
---@param filters string[] `!` excludes
---@return table<Package, true>
return function(codebase, filters)
  local all = { table.unpack(packages.list(codebase), 2) }
  local taken, left = {}, {}
  for _, filter in ipairs(filters) do
    local negation, pattern = filter:match("^(!?)(.*)")
    local found = matching(all, pattern)
    if negation == "!" then
      left = lists.concat(left, found)
    else
      taken = lists.concat(taken, found[1] and found or all)
    end
  end
  local chosen = lists.set(taken[1] and taken or all)
  for _, package in ipairs(left) do
    chosen[package] = nil
  end
  return chosen
end

-- The files that `npm pack` takes. It follows npm-packlist 10 (npm 11), oddities included.
local errors = require("tcm.errors")
local files = require("tcm.files")
local glob = require("tcm.glob")
local ignore = require("tcm.pack.ignore")
local json = require("tcm.json")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")
local uv = require("luv")

local list = {}

---@param words string
---@return IgnoreRule[]
local function rules_in(words) return ignore.parse((words:gsub("%s+", "\n"))) end

-- Left out in every folder, unless a later rule takes them.
local DEFAULTS = rules_in([[
  .npmignore .gitignore **/.git **/.svn **/.hg **/CVS **/.git/** **/.svn/** **/.hg/** **/CVS/** /.lock-wscript
  /.wafpickle-* /build/config.gypi npm-debug.log **/.npmrc .*.swp .DS_Store **/.DS_Store/** ._* **/._*/** *.orig
  /archived-packages/**]])
-- In or out, whatever the package says.
local ALWAYS = rules_in([[
  /.git !/package.json !/readme{,.*[^~$]} !/copying{,.*[^~$]} !/license{,.*[^~$]} !/licence{,.*[^~$]}
  /node_modules .npmrc /package-lock.json /yarn.lock /pnpm-lock.yaml /bun.lockb]])
local ALWAYS_BELOW = rules_in("/.git")

---@class PackLevel a folder on the way down
---@field folder string
---@field rules IgnoreRule[]
---@field parent? PackLevel
---@field exact? boolean it was taken by its own name, so its rules may overrule its parents'

---@param lines string[]
---@return IgnoreRule[]
local function parse(lines) return ignore.parse(table.concat(lines, "\n")) end

---@param folder string
---@return IgnoreRule[]
local function ignore_file(folder)
  for _, file in ipairs { folder .. "/.npmignore", folder .. "/.gitignore" } do
    -- To pass over one that can't be read would publish what it hides.
    if files.type(file) == "file" then
      return ignore.parse(files.read_text(file) or errors.mistake("can't read %s", file))
    end
  end
  return {}
end

---@param value any
---@return table
local function table_or_empty(value) return type(value) == "table" and value or {} end

---npm's own workspaces: it does not know pnpm's.
---@param manifest table
---@return string[]
local function workspaces_of(manifest)
  local globs = table_or_empty(manifest.workspaces)
  return lists.filter(table_or_empty(globs.packages or globs), function(each) return type(each) == "string" end)
end

---What the ignore files above a workspace leave out, from the workspaces' root down.
---@param folder string
---@return IgnoreRule[]
local function inherited_rules(folder)
  local between = {}
  for above in path.upwards(path.parent(folder)) do
    table.insert(between, 1, above)
    local ok, manifest = pcall(json.read, above .. "/package.json")
    local workspaces = ok and workspaces_of(manifest) or {}
    if #workspaces > 0 and glob.matcher(workspaces)(assert(path.inside(above, folder))) then
      return lists.concat(table.unpack(lists.map(between, ignore_file)))
    end
  end
  return {}
end

---Sorts the entries of `files` into patterns and single files, which no ignore file in their own folder overrules.
---@param package Package
---@return string[] patterns
---@return string[] singles
local function listed_files(package)
  local patterns, singles, listed = { "*" }, {}, package.manifest.files
  if type(listed) ~= "table" or lists.find(listed, function(entry) return type(entry) ~= "string" end) then
    errors.mistake("%s/package.json: files must be a list of strings", package.folder)
  end
  for _, entry in ipairs(listed) do
    entry = entry:gsub("^%./", "/"):gsub("/%*$", "/**")
    local stat = uv.fs_lstat(path.normalize(package.folder .. "/" .. entry:gsub("^!+", "")))
    if not stat or stat.type == "directory" then table.insert(patterns, "!" .. entry) end
    if stat and stat.type == "directory" then table.insert(patterns, "!" .. entry .. "/**") end
    if stat and stat.type == "file" then table.insert(singles, 1, "!" .. entry) end
  end
  return patterns, singles
end

---@param package Package
---@return IgnoreRule[]
local function entry_points(package)
  local lines = {}
  for _, file in pairs(lists.merge(packages.commands(package), { package.manifest.browser, package.manifest.main })) do
    if type(file) == "string" then table.insert(lines, "!/" .. file) end
  end
  return parse(lines)
end

---@param level PackLevel
---@param file string
---@param as_folder? boolean
---@return boolean
local function includes(level, file, as_folder)
  local included = not level.parent or includes(level.parent, path.base(level.folder) .. "/" .. file, as_folder)
  if not included and not level.exact then return false end
  return ignore.includes(level.rules, file, included, as_folder)
end

---Adds the absolute paths of one package's files to `found`.
---@param package Package
---@param defaults? IgnoreRule[] nil for an installed package, which has been through its ignore files already
---@param found table<string, true>
local function walk_package(package, defaults, found)
  local chosen, singles = defaults and ignore_file(package.folder) or {}, {}
  if package.manifest.files and package.manifest.files ~= json.null then
    local patterns
    patterns, singles = listed_files(package)
    chosen = parse(patterns)
  end
  local has_workspaces = #workspaces_of(package.manifest) > 0

  ---@param folder string
  ---@return IgnoreRule[]
  local function rules_below(folder)
    local required = lists.map(singles, function(line)
      local top, name = line:match("^!/?([^/]+)/([^/]+)$")
      return top and package.folder .. "/" .. top == folder and "!" .. name or nil
    end)
    local unruled = has_workspaces and files.type(folder .. "/package.json")
    return lists.concat(DEFAULTS, unruled and {} or ignore_file(folder), ALWAYS_BELOW, parse(required))
  end

  ---@param level PackLevel
  local function walk(level)
    if not uv.fs_access(level.folder, "R") then errors.mistake("can't read %s", level.folder) end
    for name, type in files.list(level.folder) do
      local file = level.folder .. "/" .. name
      type = name:find("*", 1, true) and "unfit for Windows" or type or assert(uv.fs_lstat(file)).type
      if type == "file" and includes(level, name) then found[file] = true end
      if type == "directory" and includes(level, name, true) then
        local exact = includes(level, name) or includes(level, name .. "/")
        walk { folder = file, rules = rules_below(file), parent = level, exact = exact }
      end
    end
  end
  walk {
    folder = package.folder,
    rules = lists.concat(defaults or {}, chosen, parse(singles), ALWAYS, entry_points(package)),
  }
end

---@param manifest table
---@return table<string, any>
local function needed(manifest)
  return lists.merge(table_or_empty(manifest.dependencies), table_or_empty(manifest.optionalDependencies))
end

---@param manifest table
---@return string[]
local function bundled_names(manifest)
  local names = manifest.bundleDependencies
  if names == nil then names = manifest.bundledDependencies end
  names = table_or_empty(names == true and manifest.dependencies or names)
  local dependencies, for_development = needed(manifest), table_or_empty(manifest.devDependencies)
  return lists.filter(
    names[1] and names or lists.sorted_keys(names),
    function(name) return dependencies[name] and not for_development[name] end
  )
end

---Adds the packages that `folder` finds by these names, and those that they need.
---@param folder string
---@param names string[]
---@param found table<string, true>
---@param seen table<string, true>
local function walk_bundled(folder, names, found, seen)
  for _, name in ipairs(names) do
    local installed = packages.installed(folder, name)
    local real = installed and uv.fs_realpath(installed)
    if installed and real and not seen[real] then
      seen[real] = true
      local manifest = json.read(installed .. "/package.json")
      local package = { name = name, folder = installed, prefix = "", manifest = manifest }
      walk_package(package, real ~= installed and DEFAULTS or nil, found)
      walk_bundled(installed, lists.sorted_keys(needed(manifest)), found, seen)
    end
  end
end

---@param package Package
---@return string[] names in order, relative to its folder
function list.files(package)
  local found = {}
  walk_package(package, lists.concat(DEFAULTS, inherited_rules(package.folder)), found)
  walk_bundled(package.folder, bundled_names(package.manifest), found, {})
  return lists.map(lists.sorted_keys(found), function(file) return path.inside(package.folder, file) end)
end

return list

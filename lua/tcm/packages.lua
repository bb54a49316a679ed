-- The codebase's packages: the one at its root, and its npm, Yarn or pnpm workspaces.
local errors = require("tcm.errors")
local files = require("tcm.files")
local json = require("tcm.json")
local lists = require("tcm.lists")
local path = require("tcm.path")

local packages = {}

---@class Package
---@field name string
---@field folder string absolute
---@field prefix string what the names of its files start with: "" or "packages/a/"
---@field manifest table with a `tcm` field that is well formed, or none

---@param value any
---@return boolean
local function is_object(value) return type(value) == "table" and value[1] == nil end

---@param value any
---@return boolean
local function is_strings(value)
  if type(value) ~= "table" then return false end
  for key, item in pairs(value) do
    if type(key) ~= "number" or type(item) ~= "string" or item == "" then return false end
  end
  return true
end

---@param value any
---@return boolean
local function is_suites(value)
  if not is_object(value) then return false end
  for _, namespaces in pairs(value) do
    if not is_strings(namespaces) then return false end
  end
  return true
end

---@type table<string, { wants: string, fits: fun(value: any): boolean }>
local SETTINGS = {
  tests = { wants = "a list of globs", fits = is_strings },
  runner = { wants = "a runner's name", fits = function(value) return type(value) == "string" end },
  suites = { wants = "an object that gives each command a list of folders or files", fits = is_suites },
  apps = { wants = "a list of folders", fits = is_strings },
  libraries = { wants = "a list of folders", fits = is_strings },
}

---@param manifest table
---@param name string
local function check(manifest, name)
  for _, field in ipairs { "scripts", "tcm" } do
    if manifest[field] == json.null then manifest[field] = nil end
    if not is_object(manifest[field] or {}) then errors.mistake("%s: `%s` must be an object", name, field) end
  end
  for key, value in pairs(manifest.tcm or {}) do
    local setting = SETTINGS[key]
    if not setting then
      errors.mistake("%s: `tcm.%s` is not one of %s", name, key, table.concat(lists.sorted_keys(SETTINGS), ", "))
    elseif not setting.fits(value) then
      errors.mistake("%s: `tcm.%s` must be %s", name, key, setting.wants)
    end
  end
end

---The package in a folder of the codebase.
---@param codebase Codebase
---@param folder string relative to the root
---@return Package
function packages.open(codebase, folder)
  local prefix = folder == "." and "" or folder .. "/"
  local absolute = path.resolve(codebase.root, folder)
  local manifest = prefix == "" and codebase.manifest or json.read(absolute .. "/package.json")
  check(manifest, prefix .. "package.json")
  local name = type(manifest.name) == "string" and manifest.name or path.base(absolute)
  return { name = name, folder = absolute, prefix = prefix, manifest = manifest }
end

---@param codebase Codebase
---@return string[]
local function workspace_globs(codebase)
  local pnpm = codebase.root .. "/pnpm-workspace.yaml"
  if files.type(pnpm) then return require("tcm.yaml").list(pnpm, "packages") or {} end
  local globs = codebase.manifest.workspaces or {}
  if is_object(globs) then globs = globs.packages or {} end
  if not is_strings(globs) then errors.mistake("package.json: `workspaces` must be a list of globs") end
  return globs
end

---@type table<table, Package[]> by the root's manifest, which is read anew with the codebase
local listed = setmetatable({}, { __mode = "k" })

---The root's package, then its workspaces.
---@param codebase Codebase
---@return Package[]
function packages.list(codebase)
  if listed[codebase.manifest] then return listed[codebase.manifest] end
  local all = { packages.open(codebase, ".") }
  local globs = lists.map(workspace_globs(codebase), function(folders) return folders .. "/package.json" end)
  for _, file in ipairs(#globs > 0 and require("tcm.glob").find(codebase.root, globs) or {}) do
    if file ~= "package.json" then table.insert(all, packages.open(codebase, path.parent(file))) end
  end
  listed[codebase.manifest] = all
  return all
end

---The workspaces, each after those that it depends on.
---@param codebase Codebase
---@return Package[]
function packages.in_build_order(codebase)
  local workspaces = { table.unpack(packages.list(codebase), 2) }
  local named, seen, ordered = lists.group(workspaces, function(package) return package.name end), {}, {}
  local function visit(package)
    if seen[package] then return end
    seen[package] = true
    for _, field in ipairs { "dependencies", "devDependencies" } do
      for _, name in ipairs(lists.sorted_keys(is_object(package.manifest[field]) and package.manifest[field] or {})) do
        if named[name] then visit(named[name][1]) end
      end
    end
    table.insert(ordered, package)
  end
  for _, package in ipairs(workspaces) do
    visit(package)
  end
  return ordered
end

---The innermost package that holds a file.
---@param codebase Codebase
---@param name string relative to the root
---@return Package
function packages.of(codebase, name)
  local all = packages.list(codebase)
  local owner = all[1]
  for _, package in ipairs(all) do
    if #package.prefix > #owner.prefix and name:sub(1, #package.prefix) == package.prefix then owner = package end
  end
  return owner
end

---@param package Package
---@param name string
---@return string?
function packages.script(package, name)
  local script = (package.manifest.scripts or {})[name]
  return type(script) == "string" and script or nil
end

---The files of a manifest's `bin`, by command.
---@param package { manifest: table, name: string }
---@return table<string, string>
function packages.commands(package)
  local bin, commands = package.manifest.bin, {}
  for command, file in pairs(is_object(bin) and bin or { [package.name] = bin }) do
    if type(file) == "string" then commands[path.base(command)] = path.normalize(file) end
  end
  return commands
end

---The folder of a dependency, as Node would find it from `folder`.
---@param folder string
---@param name string
---@return string?
function packages.installed(folder, name)
  for above in path.upwards(folder) do
    local candidate = path.resolve(above, "node_modules/" .. name)
    if files.type(candidate .. "/package.json") then return candidate end
  end
end

---Where Yarn's Plug'n'Play has its files, if it stands in for `node_modules`.
---@param folder string
---@return string?
function packages.plug_n_play(folder)
  for above in path.upwards(folder) do
    if files.type(above .. "/.pnp.cjs") then return above end
    if files.type(above .. "/node_modules") then return nil end
  end
end

---@param variables table<string, string>
---@param name string
---@param value any
local function flatten(variables, name, value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      flatten(variables, name .. "_" .. (type(key) == "number" and key - 1 or key), item)
    end
  elseif value ~= nil then
    local whole = type(value) == "number" and math.tointeger(value)
    variables[name] = value ~= json.null and tostring(whole or value or "") or ""
  end
end

---The variables that `npm run` sets for a script.
---@param package Package
---@param script string
---@return table<string, string>
function packages.environment(package, script)
  local search = {}
  for above in path.upwards(package.folder) do
    search[#search + 1] = path.resolve(above, "node_modules/.bin")
  end
  search[#search + 1] = os.getenv("PATH")
  local variables = {
    PATH = table.concat(search, ":"),
    PWD = package.folder,
    INIT_CWD = package.folder,
    _ = "npm", -- What the user's shell started last. yargs reads it, so tcm's own would count.
    npm_lifecycle_event = script,
    npm_package_json = package.folder .. "/package.json",
  }
  local yarn = packages.plug_n_play(package.folder)
  if yarn then
    local options = { ("--require %q"):format(yarn .. "/.pnp.cjs") }
    local loader = yarn .. "/.pnp.loader.mjs"
    options[#options + 1] = files.type(loader) and ("--experimental-loader %q"):format(loader)
    options[#options + 1] = os.getenv("NODE_OPTIONS")
    variables.NODE_OPTIONS = table.concat(options, " ")
  end
  for _, field in ipairs { "name", "version", "config" } do
    flatten(variables, "npm_package_" .. field, package.manifest[field])
  end
  return variables
end

return packages

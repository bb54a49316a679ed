-- The apps and libraries that a package ships: built, and packed once for their contents.
local async = require("tcm.async")
local builds = require("tcm.builds")
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local json = require("tcm.json")
local lists = require("tcm.lists")
local made = require("tcm.made")
local path = require("tcm.path")
local uv = require("luv")

local shipping = {}

---The two folders of the layout: their keys in the manifest, their variables, and their places in a pack.
shipping.PARTS = {
  { key = "apps", variable = "TCM_APPS", packed = "tcm/apps" },
  { key = "libraries", variable = "TCM_SHIPPED_LIBRARIES", packed = "tcm/libraries" },
}

---@alias Shipped { apps?: string, libraries?: string } the folder of each part that there is

---The packages that a manifest lists.
---@param package Package
---@param key "apps"|"libraries"
---@return Package[]
function shipping.listed(package, key)
  local taken = {}
  return lists.map((package.manifest.tcm or {})[key] or {}, function(listed)
    local folder, where = path.resolve(package.folder, listed), ("%spackage.json: tcm.%s"):format(package.prefix, key)
    if not files.type(folder .. "/package.json") then
      errors.mistake("%s lists %s, which has no package.json", where, listed)
    end
    local manifest = json.read(folder .. "/package.json")
    local name = manifest.name or path.base(folder)
    if type(name) ~= "string" or not name:gsub("^@[^/]+/", ""):find("^[^./%z][^/%z]*$") then
      errors.mistake("%s lists %s, whose name is not a package's", where, listed)
    end
    if taken[name] then errors.mistake("%s lists two packages named %s", where, name) end
    taken[name] = true
    return {
      name = name,
      folder = folder,
      prefix = path.normalize(package.prefix .. listed) .. "/",
      manifest = manifest,
    }
  end)
end

---@param codebase Codebase
---@param package Package
---@param prefix? string
---@return PackedFile[]
local function packed_files(codebase, package, prefix)
  local contents = require("tcm.pack.contents")
  return contents.of(codebase, package.folder, contents.names(codebase, package), prefix)
end

---Builds apps side by side, and packs each.
---@param codebase Codebase
---@param apps Package[]
---@return string[] the codebase.sqlite of each
function shipping.pack_apps(codebase, apps)
  async.each(apps, function(app) builds.package(codebase, app) end)
  return lists.map(
    apps,
    function(app)
      return require("tcm.shipping.database").make(codebase, packed_files(codebase, app)) .. "/codebase.sqlite"
    end
  )
end

---@param codebase Codebase
---@param apps Package[]
---@return string
local function apps_folder(codebase, apps)
  local databases, key = shipping.pack_apps(codebase, apps), "apps"
  for index, app in ipairs(apps) do
    key = hash.of(key, app.name, databases[index])
  end
  return made.folder(codebase.state_dir, key, function(draft)
    for index, app in ipairs(apps) do
      local place = ("%s/%s/codebase.sqlite"):format(draft, app.name)
      made.check(files.make_folder(path.parent(place)))
      if not uv.fs_link(databases[index], place) then made.check(uv.fs_copyfile(databases[index], place)) end
    end
  end)
end

---@param codebase Codebase
---@param libraries Package[]
---@return string
local function libraries_folder(codebase, libraries)
  local packed = {}
  for _, library in ipairs(libraries) do
    builds.package(codebase, library)
    packed = lists.concat(packed, packed_files(codebase, library, library.name .. "/"))
  end
  return require("tcm.shipping.database").make(codebase, packed)
end

---Builds and packs all that a package ships. Libraries come first, since an app may be built on them.
---@param codebase Codebase
---@param package Package
---@return Shipped
function shipping.prepare(codebase, package)
  local apps, libraries = shipping.listed(package, "apps"), shipping.listed(package, "libraries")
  local shipped = { libraries = libraries[1] and libraries_folder(codebase, libraries) }
  shipped.apps = apps[1] and apps_folder(codebase, apps)
  return shipped
end

---What an unpacked build ships. Each part gets a folder of its own, so that what a command reads through the
---variables has the same name as in the codebase, and what it reads beside itself has not. A part that only
---the codebase ships is an empty folder, so a command that asks only whether the variable is set learns the same.
---@param codebase Codebase
---@param package Package of the codebase
---@param build string its folder
---@return Shipped
function shipping.of_build(codebase, package, build)
  local shipped = {}
  for _, part in ipairs(shipping.PARTS) do
    local folder = build .. "/" .. part.packed
    if files.type(folder) == "directory" or #shipping.listed(package, part.key) > 0 then
      shipped[part.key] = made.folder(codebase.state_dir, hash.of("shipped", folder), function(draft)
        for _, name in ipairs(require("tcm.pack.contents").below(folder)) do
          made.check(files.make_folder(path.parent(draft .. "/" .. name)))
          made.check(uv.fs_copyfile(folder .. "/" .. name, draft .. "/" .. name))
        end
      end)
    end
  end
  return shipped
end

return shipping

-- A package as a tarball that npm installs, with the apps and libraries that it ships.
local builds = require("tcm.builds")
local contents = require("tcm.pack.contents")
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local made = require("tcm.made")
local packages = require("tcm.packages")
local path = require("tcm.path")
local shipping = require("tcm.shipping")
local tarball = require("tcm.host.tarball")
local uv = require("luv")

local pack = {}

---What npm calls the package's tarball.
---@param package Package
---@return string
function pack.file_name(package)
  local name, version = package.manifest.name, package.manifest.version
  if type(name) ~= "string" or type(version) ~= "string" then
    errors.mistake("%spackage.json needs a name and a version to be packed", package.prefix)
  end
  return (("%s-%s.tgz"):format(name, version):gsub("^@", ""):gsub("[/\\]", "-"))
end

---@param codebase Codebase
---@param package Package
---@param without? string
---@return PackedFile[]
local function packed_files(codebase, package, without)
  local shipped, by_name = shipping.prepare(codebase, package), {}
  builds.settle()
  local names = lists.filter(
    contents.names(codebase, package),
    function(name) return package.folder .. "/" .. name ~= without end
  )
  local packed = contents.of(codebase, package.folder, names)
  for _, part in ipairs(shipping.PARTS) do
    local folder = shipped[part.key]
    if folder then
      packed = lists.concat(packed, contents.of(codebase, folder, contents.below(folder), part.packed .. "/"))
    end
  end
  for _, each in ipairs(packed) do
    by_name[each.name] = each
  end
  for _, file in pairs(packages.commands(package)) do
    if by_name[file] then by_name[file].mode = contents.PROGRAM end
  end
  return lists.map(lists.sorted_keys(by_name), function(name) return by_name[name] end)
end

---Packs a package, once for its contents. One with commands is built first, as it is for its suites.
---@param codebase Codebase
---@param package Package
---@param without? string a file to leave out: where the tarball is going
---@return string tarball in the state folder
function pack.make(codebase, package, without)
  local name = pack.file_name(package)
  if next(packages.commands(package)) then builds.package(codebase, package) end
  local packed = packed_files(codebase, package, without)
  local folder = made.folder(codebase.state_dir, hash.of("tarball", name, contents.hash(packed)), function(draft)
    local writer <close> = made.check(tarball.create(draft .. "/" .. name))
    for _, each in ipairs(packed) do
      made.check(writer:add("package/" .. each.name, each.mode, contents.read(codebase, each)))
    end
    made.check(writer:finish())
  end)
  return folder .. "/" .. name
end

---Puts a copy of a tarball at a path, whole or not at all.
---@param made_tarball string
---@param out string
function pack.save(made_tarball, out)
  local written, message = files.write(out, made.check(files.read(made_tarball)))
  -- The system's message goes on to name the draft.
  if not written then errors.mistake("can't write %s: %s", out, (tostring(message):gsub(": /.*", ""))) end
end

---Builds and packs the named apps of the root's package, or else the package and all of them.
---@param codebase Codebase
---@param names string[] of apps, or of their folders
---@return { name: string, file: string }[]
function pack.build(codebase, names)
  local package = packages.list(codebase)[1]
  local apps = shipping.listed(package, "apps")
  local chosen = #names == 0 and apps
    or lists.map(names, function(name)
      local folder = path.resolve(assert(uv.cwd()), name)
      return lists.find(apps, function(app) return app.name == name end)
        or lists.find(apps, function(app) return app.folder == folder or path.base(app.folder) == name end)
        or errors.mistake("there is no app %s in package.json's tcm.apps", name)
    end)
  local results = {}
  if #names == 0 then
    builds.package(codebase, package)
    results[1] = { name = package.name, file = pack.make(codebase, package) }
  end
  for index, file in ipairs(shipping.pack_apps(codebase, chosen)) do
    table.insert(results, { name = chosen[index].name, file = file })
  end
  return results
end

return pack

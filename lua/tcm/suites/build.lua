-- A build of a command: the codebase's own, or one from a tarball, a folder or a lone file.
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local json = require("tcm.json")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")
local shipping = require("tcm.shipping")

local build = {}

---@class Build
---@field command string
---@field program string the file that the command starts, absolute
---@field shebang? string its first line, if that starts Node
---@field interpreter? string[] what else runs it, unless Node does; empty for a native program
---@field folder? string of its package; a lone file has none
---@field source? string the tarball, folder or file that it is, unless it is the codebase's own
---@field foreign? string where it came from, if it is no build of this package
---@field stamp string all that a pass needs of it besides the files that it used
---@field shipped Shipped

---@param file string
---@return string?
local function first_line(file)
  local handle <close> = files.type(file) == "file" and io.open(file, "rb") or nil
  return handle and (handle:read(512) or ""):match("^[^\r\n]*")
end

---@param line string a program's first
---@return { shebang?: string, interpreter?: string[] }
local function way_to_start(line)
  local interpreter, argument = line:match("^#!%s*(%S+)%s*(.-)%s*$")
  if interpreter and (line .. " "):find("[/%s]node%s") then return { shebang = line } end
  if not interpreter and not line:find("^\127ELF") then return {} end
  return { interpreter = { interpreter, argument ~= "" and argument or nil } }
end

---@param command string
---@param folder string
---@param file string
---@param where string
---@param shipped Shipped
---@param bundled? string a hash of its own node_modules
---@return Build
local function in_folder(command, folder, file, where, shipped, bundled)
  local program = path.resolve(folder, file)
  local line = path.inside(folder, program) and first_line(program)
  if not line then return errors.mistake("the command %s is %s, which %s lacks", command, file, where) end
  local stamp =
    hash.of(file, line:match("^#!.*") or "", shipped.apps and 1 or 0, shipped.libraries and 1 or 0, bundled or "")
  local found = { command = command, program = program, folder = folder, stamp = stamp, shipped = shipped }
  return lists.merge(found, way_to_start(line))
end

---The codebase's own build, which must be up to date.
---@param package Package
---@param command string
---@param shipped Shipped
---@return Build
function build.own(package, command, shipped)
  return in_folder(command, package.folder, packages.commands(package)[command], package.name, shipped)
end

---What a build bundles hides the installed dependencies, so it counts whole.
---@param codebase Codebase
---@param folder string
---@return string?
local function bundled(codebase, folder)
  if not files.type(folder .. "/node_modules") then return nil end
  local contents = require("tcm.pack.contents")
  return contents.hash(contents.of(codebase, folder .. "/node_modules", contents.below(folder .. "/node_modules")))
end

---@param codebase Codebase
---@param package Package
---@param command string
---@param source string
---@param folder string where it was unpacked
---@return Build
local function unpacked(codebase, package, command, source, folder)
  local manifest = json.read(folder .. "/package.json", "the package.json of " .. source)
  local commands =
    packages.commands { name = type(manifest.name) == "string" and manifest.name or command, manifest = manifest }
  local foreign, only = manifest.name ~= package.manifest.name, next(commands)
  local file = commands[command] or foreign and only and not next(commands, only) and commands[only]
  if not file then return errors.mistake("%s has no command %s", source, command) end
  local other =
    in_folder(command, folder, file, source, shipping.of_build(codebase, package, folder), bundled(codebase, folder))
  if foreign then
    other.foreign, other.stamp = source, hash.of("foreign")
  end
  return other
end

---The build at a path.
---@param codebase Codebase
---@param package Package whose command it stands in for
---@param command string
---@param source string absolute
---@return Build
function build.at(codebase, package, command, source)
  local unpack, line = require("tcm.pack.unpack"), first_line(source)
  local is_tarball = line and (line:find("^\31\139") or source:find("%.tgz$") or source:find("%.tar[.%l]*$"))
  if line and not is_tarball then
    local lone = { command = command, program = source, foreign = source, stamp = hash.of("foreign"), shipped = {} }
    return lists.merge(lone, way_to_start(line))
  elseif not line and files.type(source) ~= "directory" then
    local problem = files.type(source) and "can't be read" or "does not exist"
    errors.mistake("the build of %s, %s, %s", command, source, problem)
  end
  local folder = is_tarball and unpack.tarball(codebase, source, package.folder) or source
  if not files.type(folder .. "/package.json") then
    errors.mistake("the build of %s, %s, has no package.json", command, source)
  end
  if not is_tarball then folder = unpack.folder(codebase, source, package.folder) end
  return unpacked(codebase, package, command, source, folder)
end

return build

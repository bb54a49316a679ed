-- tcm run: becomes a file, a packed app or a program, with the variables that a suite would get.
local database = require("tcm.shipping.database")
local errors = require("tcm.errors")
local events = require("tcm.events")
local files = require("tcm.files")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")
local shipping = require("tcm.shipping")
local uv = require("luv")
local variables = require("tcm.suites.variables")

---@class Surroundings
---@field env table<string, string|false>
---@field state_dir string where an app is unpacked
---@field home string whose installed dependencies an app gets

---Builds the root's package, and the workspaces that have suites. The root's apps and libraries are the ones given.
---@return Surroundings
local function of_codebase()
  local codebase <close> = require("tcm.codebase").open()
  local all, builds, shipped = packages.list(codebase), {}, {}
  for index, package in ipairs(all) do
    local commands = (index == 1 or (package.manifest.tcm or {}).suites) and packages.commands(package) or {}
    local own = lists.filter(lists.sorted_keys(commands), function(command)
      local value = variables.of_caller(codebase, command)
      if value then events.notice("keeping %s=%s, as it was set", variables.name(command), value) end
      return not value
    end)
    if own[1] then require("tcm.builds").package(codebase, package) end
    if own[1] or index == 1 then shipped[index] = shipping.prepare(codebase, package) end
    for _, command in ipairs(own) do
      table.insert(builds, require("tcm.suites.build").own(package, command, shipped[index]))
    end
  end
  return { env = variables.of(codebase, builds, shipped[1]), state_dir = codebase.state_dir, home = codebase.root }
end

---@param app string
---@param here string
---@return Surroundings
local function of_app(app, here)
  -- An app that an outer tcm has laid out goes with that tcm's builds. Building again would also make a suite that
  -- runs the app depend on all the sources.
  local made, home = path.parent(os.getenv("TCM_APPS") or ""), os.getenv("TCM_CODEBASE")
  if home and path.base(made) == "made" and path.inside(made, app) then
    return { env = {}, state_dir = path.parent(made), home = home }
  end
  for folder in path.upwards(here) do
    if files.type(folder .. "/package.json") then return of_codebase() end
  end
  -- By the day, since a cleaner of the temporary folder takes old files one by one.
  return { env = {}, state_dir = ("%s/apps-%s"):format(require("tcm.scratch").folder(), os.date("%F")), home = here }
end

---What `node` is given to start an unpacked app: its `main`, else its command, else its index.js.
---@param folder string
---@param app string
---@return string
local function entry_of(folder, app)
  if not files.type(folder .. "/package.json") then
    errors.mistake("%s is not a packed app: it has no package.json", app)
  end
  local manifest = require("tcm.json").read(folder .. "/package.json")
  local commands = packages.commands { name = "app", manifest = manifest }
  local command = not manifest.main
    and (commands[manifest.name or ""] or commands[lists.sorted_keys(commands)[1] or ""])
  return command and path.resolve(folder, command) or folder
end

---@param target string FILE, FILE#EXPORT or PACKED-APP
---@param here string
---@return string[] argv
---@return Surroundings
local function start_of(target, here)
  local file = path.resolve(here, target)
  if database.is_one(file) then
    local around = of_app(file, here)
    return { "node", entry_of(database.unpack(around.state_dir, file, around.home), target) }, around
  end
  local around = of_codebase() -- The file may be one that the build makes.
  if files.type(file) then return { "node", file }, around end
  local module, export = file:match("^(.+)#([^#/]+)$")
  if not (module and files.type(module)) then errors.mistake("there is no file %s; put -- before a program", target) end
  return { "node", require("tcm.assets").folder() .. "/suites/call.cjs", module, export }, around
end

---@param options { arguments: string[], program?: boolean }
return function(options)
  local here = uv.cwd() or errors.mistake("the current folder does not exist")
  local argv, around
  if options.program then
    argv, around = { options.arguments[1] }, of_codebase()
  else
    argv, around = start_of(options.arguments[1], here)
  end
  require("tcm.process").foreground {
    argv = lists.concat(argv, { table.unpack(options.arguments, 2) }),
    cwd = here,
    env = around.env,
  }
end

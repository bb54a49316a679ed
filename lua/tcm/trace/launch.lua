-- The variables that put a launch under the probe. The probe passes them on to every child.
local assets = require("tcm.assets")
local host = require("tcm.host.trace")
local lists = require("tcm.lists")
local process = require("tcm.process")

local launch = {}

---@param preload string
---@return string as src/probe/environment.c writes it
local function option_for(preload) return ('--require "%s"'):format((preload:gsub('["\\]', "\\%0"))) end

---@param list string?
---@param item string?
---@return string?
local function without(list, item)
  if not (list and item) then return list end
  local first, last = list:find(item, 1, true)
  if not first then return list end
  local rest = list:sub(1, first - 1) .. list:sub(last + 2)
  return rest ~= "" and rest or nil
end

---A variable as the user set it, without what an outer tcm added to follow this one.
---@param name string
---@param value string?
---@return string?
function launch.as_set(name, value)
  local outer = os.getenv("TCM_PROBE")
  if name == "NODE_OPTIONS" then return without(value, outer and option_for(outer)) end
  if name == "LD_PRELOAD" then return without(value, os.getenv("TCM_LIBRARY")) end
  return value
end

---@param env table<string, string|false>
---@param name string
---@param item string
---@return string
local function put_first(env, name, item)
  local rest = launch.as_set(name, env[name] == nil and os.getenv(name) or env[name] or nil)
  return rest and item .. " " .. rest or item
end

---A program that the probe can't enter is started through the follower.
---@param given Launch
---@return string[]
local function argv_of(given)
  local file = process.which(given.argv[1], given.env and given.env.PATH or nil, given.cwd)
  local shell, script = host.follower(file or "")
  return shell and lists.concat({ shell, "-c", script, file }, given.argv) or given.argv
end

---@param codebase Codebase
---@param given TracedLaunch
---@param folder string the run's
---@return Launch
function launch.traced(codebase, given, folder)
  local preload, library = assets.folder() .. "/probe/preload.cjs", assets.library()
  local env = lists.merge(
    { PWD = given.cwd, TCM_COMMAND = false, TCM_COMMAND_FOLDER = false, TCM_COVERAGE = false },
    given.env,
    {
      TCM_TRACE = folder,
      TCM_DEPTH = given.depth or "blocks",
      TCM_ROOT = codebase.root,
      TCM_PROBE = preload,
      TCM_LIBRARY = library,
    }
  )
  env.LD_PRELOAD = put_first(env, "LD_PRELOAD", library)
  env.NODE_OPTIONS = put_first(env, "NODE_OPTIONS", option_for(preload))
  return lists.merge(given, { argv = argv_of(given), env = env })
end

return launch

-- The variables that a run depended on. Each counts by its value in tcm's own environment, from which the run's came.
local env = require("tcm.kinds.env")
local lists = require("tcm.lists")
local tcm = require("tcm")

local variables = {}

-- libc and the dynamic linker read these by inner calls.
local READ_BY_LIBC = tcm.set([[
  TZ TZDIR LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME LD_LIBRARY_PATH LD_PRELOAD
]])

-- tcm sets these, and they count by what is used through them.
local OWN = tcm.set([[
  TCM_TRACE TCM_DEPTH TCM_ROOT TCM_PROBE TCM_LIBRARY TCM_COVERAGE TCM_COMMAND TCM_COMMANDS
  TCM_COMMAND_FOLDER TCM_CODEBASE NODE_V8_COVERAGE PWD
]])

-- A launch adds to these, where it replaces any other.
local EXTENDED = tcm.set("PATH NODE_OPTIONS LD_PRELOAD")

---@type table<string, string> by the start of a variable's name
local FIELDS = { npm_package_name = "name", npm_package_version = "version", npm_package_config_ = "config" }

---@param observer Observer
---@param name string
local function read(observer, name)
  local given = observer.trace.launch.env or {}
  local field = given.npm_package_json and FIELDS[name:match("^npm_package_config_") or name]
  if field then
    observer.facts.field = lists.concat(observer:told("field"), { given.npm_package_json .. "\n" .. field })
  elseif not OWN[name] and (given[name] == nil or EXTENDED[name]) and name:find("^[^=]+$") then
    observer:depend("env", name)
  end
end

---@param observer Observer
---@return boolean any whether the program may have read any value of a copy
local function observe_copies(observer)
  if not observer:told("copied")[1] then return false end
  local names, any = require("tcm.trace.copies").reads(observer)
  for name in pairs(names) do
    read(observer, name)
  end
  return any
end

---@param observer Observer
function variables.observe(observer)
  for _, name in
    ipairs(lists.concat(observer.wanted {} and lists.sorted_keys(READ_BY_LIBC) or {}, observer:told("variable")))
  do
    read(observer, name)
  end
  if observer:told("home_modules")[1] then observer:depend("home_modules", "HOME") end
  for _, name in ipairs(observer:told("glanced")) do
    observer:depend("rule", "IGNORED_ENV")
    if not env.is_ignored(name) then read(observer, name) end
  end
  local passed = lists.set(observer:told("passed"))
  local function is_for_itself(site) return not passed[site] end
  local all_values = observe_copies(observer) or observer:told("environment")[1]
  if all_values or lists.find(observer:told("listed"), is_for_itself) then observer:depend("env", env.NAMES) end
  for _, name in ipairs(all_values and env.names() or {}) do
    read(observer, name)
  end
  if all_values or next(passed) then observer:depend("rule", "IGNORED_ENV") end
end

return variables

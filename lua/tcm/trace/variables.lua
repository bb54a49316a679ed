-- The variables that a run depended on. Each counts by its value in tcm's own environment, from which the run's came.
local env = require("tcm.kinds.env")
local files = require("tcm.files")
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

---Reads of a copy are not seen. The code that made it, or the codebase's, would name the variable.
---@param observer Observer
local function read_those_named(observer)
  local passed, ran = observer:told("passed"), observer.observation.scripts
  local sources = lists.concat(
    lists.map(passed, function(site) return site:match("^%w*:%w*:(.*)$") end),
    lists.map(ran, function(script) return script.path end)
  )
  for file in pairs(lists.set(sources)) do
    local text = (files.read(file) or ""):gsub("process%.env%.", "") -- These reads are seen.
    for sign, name in text:gmatch("([.'\"`{,])%s*(%u[%u%d_]+)%f[^%w_]") do
      -- An ignored name in any other place is more often being set for the child.
      local ignored = env.is_ignored(name)
      if ignored and sign == "." and name ~= "PATH" or not ignored and passed[1] then read(observer, name) end
    end
  end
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
  local all_values = observer:told("environment")[1] or lists.find(observer:told("copied"), is_for_itself)
  if all_values or lists.find(observer:told("listed"), is_for_itself) then observer:depend("env", env.NAMES) end
  for _, name in ipairs(all_values and env.names() or {}) do
    read(observer, name)
  end
  if observer:told("copied")[1] then read_those_named(observer) end
  if all_values or next(passed) then observer:depend("rule", "IGNORED_ENV") end
end

return variables

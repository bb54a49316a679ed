-- A variable of tcm's own environment, or the list of their names. A value may be a secret, so only its cryptographic
-- hash is kept, salted so that no table of guesses serves two projects or two variables.
local hash = require("tcm.host.hash")
local path = require("tcm.path")
local tcm = require("tcm")
local uv = require("luv")

---@class EnvKind: Kind
local env = { NAMES = "=" } -- No variable has this name.

---@param name string
---@return boolean
function env.is_ignored(name)
  local rule = tcm.rules.IGNORED_ENV
  for length = #name, 0, -1 do
    if rule[name:sub(1, length) .. "*"] then return true end
  end
  return rule[name] == true
end

---@param name string
---@return string?
local function value_of(name)
  local value = os.getenv(name)
  if not os.getenv("TCM_TRACE") then return value end
  return require("tcm.trace.launch").as_set(name, value)
end

---Those that are set, without IGNORED_ENV, in order.
---@return string[]
function env.names()
  local names = {}
  for name in pairs(uv.os_environ()) do
    if value_of(name) and not env.is_ignored(name) then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---@param codebase Codebase
---@param name string
---@return string
function env.stamp(codebase, name)
  if name == env.NAMES then return hash.of(table.concat(env.names(), "=")) end
  local value, project = value_of(name), codebase.manifest.name
  if not value then return hash.of("unset") end
  return hash.secret(type(project) == "string" and project or "", name, path.without_root(value, codebase.root))
end

---@param name string
---@return string
function env.describe(name) return name == env.NAMES and "which variables are set" or "the variable " .. name end

return env

-- Makes sure that changed modules still compile, link and load. One start of Node checks them all.
local apart = require("tcm.code.apart")
local assets = require("tcm.assets")
local changed = require("tcm.code.changed")
local details = require("tcm.code.details")
local hash = require("tcm.host.hash")
local json = require("tcm.json")
local lists = require("tcm.lists")
local process = require("tcm.process")
local resolve = require("tcm.code.resolve")

local confirm = {}

local TIMEOUT_MS = 10000
-- A constant that makes code from a string has found its way to `Function`, and could do anything.
local NODE = { "node", "--experimental-vm-modules", "--disallow-code-generation-from-strings", "--no-warnings" }
local PLAIN_NODE = { NODE_OPTIONS = false, NODE_V8_COVERAGE = false, NODE_EXTRA_CA_CERTS = false }

---What src/check/ is asked about one module.
---@class Check
---@field path string
---@field text string
---@field is_es boolean it has syntax that only an ES module may have
---@field is_commonjs boolean it sets exports as only CommonJS can
---@field lacks_import boolean it imports a name that is not there
---@field is_transformed boolean
---@field program? string evaluates its constants
---@field links? string[][] the names that it imports from built-in modules, each after its specifier

---@param imports Imports
---@param link Link
---@return Module? target if it is an ES module of the run
local function target_of(imports, link)
  local name = imports.names[link.request.specifier]
  local target = name and imports.module(name)
  return target and target.is_es and target or nil
end

---Whether an import is sure to find its name in another file of the run.
---@param imports Imports
---@param link Link
---@return boolean
local function is_exported(imports, link)
  local target = target_of(imports, link)
  local export = target and target.exports[link.name]
  local binding = target and export and target.bindings[export.name]
  return export and not export.request and not (binding and binding.request) or false
end

---Whether an import is sure not to.
---@param imports Imports
---@param link Link
---@return boolean
local function is_missing(imports, link)
  local target = target_of(imports, link)
  return target ~= nil and not target.exports[link.name] and #target.stars == 0
end

---@param codebase Codebase
---@param change Change
---@return Check check
---@return boolean is_all whether passing it proves that the module loads
function confirm.check_of(codebase, change)
  local now = assert(changed.of(codebase, change))
  local loading, module, proven = now.loading, now.loading.module, details.proofs_in(change.details)
  local unproven = lists.filter(module.units, function(unit)
    local proof = loading.proofs[unit]
    return proof and not proven[details.proof(proof)]
  end)
  local new_links = lists.filter(
    module.links,
    function(link) return not proven[details.link_proof(link)] and not is_exported(now.imports, link) end
  )
  local built_in = lists.map(new_links, function(link)
    local specifier = link.request.specifier
    return resolve.is_built_in(specifier) and { specifier, link.name } or nil
  end)
  local check = {
    path = assert(codebase.world:path(change.name)),
    text = module.text,
    is_es = module.is_es,
    is_commonjs = module.has_commonjs_exports or false,
    lacks_import = lists.find(new_links, function(link) return is_missing(now.imports, link) end) ~= nil,
    is_transformed = change.via ~= nil,
    program = unproven[1] and apart(loading, unproven),
    links = built_in[1] and built_in,
  }
  return check, #built_in == #new_links and (#unproven == 0 or check.program ~= nil)
end

---@param codebase Codebase
---@param checks Check[]
---@param plan Plan? whose PATH chooses Node
---@return string[] verdicts "loads", "broken" or "meddles"; none if Node did not say
local function run(codebase, checks, plan)
  local exit = process.run {
    argv = lists.concat(NODE, { assets.folder() .. "/check/main.cjs" }),
    cwd = codebase.root,
    env = lists.merge(PLAIN_NODE, { PATH = plan and plan.env.PATH }),
    input = json.encode(checks),
    split = true,
    timeout_ms = TIMEOUT_MS,
  }
  local ok, verdicts = pcall(json.decode, exit.ok and exit.stdout:match("[^\n]*$") or "")
  return ok and type(verdicts) == "table" and verdicts or {}
end

---@param codebase Codebase
---@param changes Change[]
---@return table<Change, "broken"|"meddles"|"unproven">
function confirm.changes(codebase, changes)
  local checks, places, place_of, verdicts = {}, {}, {}, {}
  for _, change in ipairs(changes) do
    local check, is_all = confirm.check_of(codebase, change)
    local key = hash.of(change.name, check.text, check.program or "", json.encode { check.lacks_import, check.links })
    if not places[key] then
      table.insert(checks, check)
      places[key] = #checks
    end
    place_of[change], verdicts[change] = places[key], not is_all and "unproven" or nil
  end
  local plan = changes[1] and changes[1].test and changes[1].test.plan
  local found = checks[1] and run(codebase, checks, plan)
  for change, place in pairs(place_of) do
    if found[place] ~= "loads" then verdicts[change] = found[place] or "unproven" end
  end
  return verdicts
end

return confirm

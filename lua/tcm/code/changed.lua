-- A changed module as it is now, judged as the run that depends on it would judge it.
local details = require("tcm.code.details")
local lists = require("tcm.lists")
local loadings = require("tcm.code.loading")
local modules = require("tcm.code.module")

local changed = {}

---The files that had no parts to compare, when they were last asked about.
---@type table<string, boolean>
changed.counts_whole = {}

---@class Changed
---@field loading Loading
---@field imports Imports

---What transformers made of changed files, by plan, and then by transformer, name and stamp.
---@type table<table, table<string, string|false>>
local transformed = setmetatable({}, { __mode = "k" })

---@type table<Change, Changed|false>
local judged = setmetatable({}, { __mode = "k" })

---@param change Change
---@return Plan?
local function plan_of(change) return change.test and change.test.plan end

---@param change Change
---@return string
local function key_of(change) return change.via .. "\0" .. change.name .. "\0" .. change.now end

---@param codebase Codebase
---@param plan Plan
---@param changes Change[] of one transformer
local function transform(codebase, plan, changes)
  local by_name, names = lists.group(changes, function(change) return change.name end)
  local texts = plan.runner.transform(codebase, plan, assert(changes[1].via), names)
  for _, name in ipairs(names) do
    local change = by_name[name][1] --[[@as Change]]
    local is_current = codebase.world:stamp("content", name) == change.now
    transformed[plan][key_of(change)] = is_current and texts[name] or false
  end
end

---Asks each transformer, once, for the new JavaScript of its files.
---@param codebase Codebase
---@param changes Change[]
function changed.transform(codebase, changes)
  local wanted = lists.filter(changes, function(change)
    local plan = change.via and plan_of(change)
    if not (plan and plan.runner.transform and codebase.world:read(change.name)) then return false end
    transformed[plan] = transformed[plan] or {}
    return transformed[plan][key_of(change)] == nil
  end)
  for plan, of_plan in pairs((lists.group(wanted, plan_of))) do
    for _, of_transformer in pairs((lists.group(of_plan, function(change) return change.via end))) do
      transform(codebase, plan, of_transformer)
    end
  end
end

---@param codebase Codebase
---@param change Change
---@return Module?
local function module_of(codebase, change)
  if not change.via then return modules.of_file(codebase, change.name, change.now) end
  local texts = transformed[plan_of(change) or change]
  return modules.of(texts and texts[key_of(change)], true)
end

---Nothing if the module counts whole now.
---@param codebase Codebase
---@param change Change
---@return Changed?
function changed.of(codebase, change)
  if judged[change] == nil then
    local module = module_of(codebase, change)
    local imports = details.imports_in(
      change.details,
      function(name) return modules.of_file(codebase, name, (codebase.world:stamp("content", name))) end
    )
    local loading = module and loadings.of(module, imports, loadings.digest_of_rules())
    changed.counts_whole[change.name] = not module
    judged[change] = loading and { loading = loading, imports = imports } or false
  end
  return judged[change] or nil
end

return changed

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

---Those that are yet to be transformed, by plan and transformer, and then likewise.
---@type table<table, table<string, table<string, Change>>>
local expected = setmetatable({}, { __mode = "k" })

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
    local is_readable, stamp = codebase.world:read(name)
    for _, change in ipairs(by_name[name]) do
      transformed[plan][key_of(change)] = is_readable and stamp == change.now and texts[name] or false
    end
  end
  modules.of_all(codebase, lists.map(names, function(name) return { text = texts[name] or nil } end))
end

---Names files whose new JavaScript may be wanted, so that one start of their transformer makes it for all.
---@param codebase Codebase
---@param changes Change[]
function changed.expect(codebase, changes)
  for _, change in ipairs(changes) do
    local plan = change.via and plan_of(change)
    if plan and plan.runner.transform then
      transformed[plan], expected[plan] = transformed[plan] or {}, expected[plan] or {}
      local key, waiting = key_of(change), expected[plan][change.via] or {}
      if transformed[plan][key] == nil and not waiting[key] and codebase.world:read(change.name) then
        expected[plan][change.via], waiting[key] = waiting, change
      end
    end
  end
end

---The JavaScript that its transformer makes of an expected file now, if it makes any.
---@param codebase Codebase
---@param change Change
---@return string?
function changed.text(codebase, change)
  local plan, key = plan_of(change), key_of(change)
  if not (plan and expected[plan]) then return nil end
  local waiting = expected[plan][change.via]
  if waiting and waiting[key] then
    expected[plan][change.via] = nil
    transform(codebase, plan, lists.map(lists.sorted_keys(waiting), function(each) return waiting[each] end))
  end
  return transformed[plan][key] or nil
end

---@param codebase Codebase
---@param change Change
---@return Origin
local function origin_of(codebase, change)
  return change.via and { text = changed.text(codebase, change) } or { name = change.name, stamp = change.now }
end

---Expects the transformed files, and parses all the others at once.
---@param codebase Codebase
---@param changes Change[]
function changed.prepare(codebase, changes)
  changed.expect(codebase, changes)
  local plain = lists.map(changes, function(change) return not change.via and origin_of(codebase, change) or nil end)
  modules.of_all(codebase, plain)
end

---Nothing if the module counts whole now.
---@param codebase Codebase
---@param change Change
---@return Changed?
function changed.of(codebase, change)
  if judged[change] == nil then
    local module = modules.of(codebase, origin_of(codebase, change))
    local imports = details.imports_in(change.details, function(name) return modules.of_file(codebase, name) end)
    local loading = module and loadings.of(module, imports, (loadings.rules(codebase)))
    changed.counts_whole[change.name] = not module
    judged[change] = loading and { loading = loading, imports = imports } or false
  end
  return judged[change] or nil
end

return changed

-- Tests that ran and were not kept, failures above all. `tcm test` always reruns them; a watch does so only when
-- something that they used has changed, or else every save of any file would.
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")

---@class Standing
---@field result Result
---@field used Dependency[]
---@field is_whole boolean  that is all that it used

---@class Unkept
---@field private standing table<string, Standing>  by the tests' names
---@field private shared table<string, Dependency>  most tests use the same things, which are held once
local Unkept = {}
Unkept.__index = Unkept

---Takes note of a test that has run, and frees its observation.
---@param result Result
function Unkept:note(result)
  local observation = result.observation
  local own = lists.set(observation and observation.outputs or {})
  local used = lists.map(observation and lists.concat(observation.inputs, observation.scripts) or {}, function(each)
    if own[each.name] then return nil end
    local kind = each.kind or "content"
    local key = kind .. "\0" .. each.name .. "\0" .. each.stamp
    local shared = self.shared[key] or { kind = kind, name = each.name, stamp = each.stamp }
    self.shared[key] = shared
    return shared
  end)
  result.observation = nil
  self.standing[result.name] =
    { result = result, used = used, is_whole = observation ~= nil and not observation.doubts[1] }
end

---Forgets the tests that are kept now, or gone.
---@param results Result[]  of a round
function Unkept:retain(results)
  local standing = {}
  for _, result in ipairs(results) do
    local earlier = self.standing[result.name]
    standing[result.name] = earlier and earlier.result == result and earlier or nil
  end
  self.standing = standing
end

---All that these tests used.
---@return Dependency[]
function Unkept:used()
  local all = {}
  for _, dependency in pairs(self.shared) do
    all[#all + 1] = dependency
  end
  return all
end

---@param saves Saves
---@return fun(codebase: Codebase, test: Test): Result? standing  its last result, unless a run could end otherwise
function Unkept:judge(saves)
  local changed = {}
  return function(codebase, test)
    local standing = self.standing[test.name]
    if not standing or saves.forced or standing.result.test.recipe ~= test.recipe then return nil end
    if not standing.is_whole then return not saves.by_hand and standing.result or nil end
    for _, used in ipairs(standing.used) do
      if changed[used] == nil then changed[used] = dependencies.stamp(codebase, used.kind, used.name) ~= used.stamp end
      if changed[used] then return nil end
    end
    return standing.result
  end
end

---@return Unkept
return function() return setmetatable({ standing = {}, shared = setmetatable({}, { __mode = "v" }) }, Unkept) end

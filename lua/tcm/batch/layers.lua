-- A runner's cache of transforms, made safe to use. A hit hides what the transformer would have read, so each batch
-- writes a layer of its own, and the layers are kept like a run: with all that their batches read outside the tests.
-- A later batch may use them while that is unchanged, and then depends on it too.
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")

local MOST_LAYERS = 12

---@class Layers
---@field names string[] this batch's own, and then those that it may use, newest first
---@field private codebase Codebase
---@field private claim Claim
---@field private inputs Dependency[] of the earlier ones
local Layers = {}
Layers.__index = Layers

---@param codebase Codebase
---@param plan Plan
---@return Layers
function Layers.find(codebase, plan)
  local claim = { name = ("$ the transforms of %s"):format(plan.package.name), recipe = plan.recipe }
  lookup.find(codebase, { claim })
  local kept = claim.held and not claim.changes and codebase.store:load(claim.held.id)
  local names = { ("%016x"):format(math.random(0)) }
  for name in (kept and kept.output or ""):gmatch("%x+") do
    table.insert(names, name)
  end
  local self = { codebase = codebase, claim = claim, names = names, inputs = kept and kept.dependencies or {} }
  return setmetatable(self, Layers)
end

---Adds what the earlier layers were made from to what the runner read for all files.
---@param common Dependency[]
---@param doubts Doubt[] gets one if any of that has changed meanwhile
---@return Dependency[]
function Layers:complete(common, doubts)
  local groups, keys = lists.group(
    lists.concat(common, self.inputs),
    function(input) return input.kind .. "\0" .. input.name end
  )
  return lists.map(keys, function(key)
    local united = lists.merge(groups[key][1])
    for _, input in ipairs(groups[key]) do
      if input.stamp ~= united.stamp then table.insert(doubts, { reason = "changed", subject = input.name }) end
      united.details = united.details and input.details and lists.merge(united.details, input.details) or nil
    end
    return united
  end)
end

---Lets later batches use this one's layer.
---@param common Dependency[] completed
---@param outside Observation
function Layers:keep(common, outside)
  if outside.doubts[1] then return end
  local scripts = lists.map(
    outside.scripts,
    function(script) return { kind = "content", name = script.name, stamp = script.stamp } end
  )
  local names, store = lists.concat(self.names), self.codebase.store
  -- The oldest is the largest.
  if #names > MOST_LAYERS then table.remove(names, #names - 1) end
  local all = lists.concat(common, scripts)
  local run =
    { recipe = self.claim.recipe, ms = 0, idle = false, dependencies = all, output = table.concat(names, " ") }
  store:add(self.claim.name, run)
  store:trim(self.claim.name, 2)
end

return Layers

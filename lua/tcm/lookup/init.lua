-- Finds the kept runs that hold now. Most are settled by their stamps alone; tcm.lookup.inquiry settles the rest.
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")
local store = require("tcm.store")
local survey = require("tcm.host.survey")

local lookup = {}

local DAY_MS = 24 * 60 * 60 * 1000

---A test or a command whose kept run is wanted, and what has been found out about it.
---@class Claim
---@field name string
---@field recipe string
---@field test? Test
---@field runs? RunHeader[] those made by its recipe, newest first
---@field has_other_runs? boolean made by another recipe
---@field held? RunHeader one that holds; if there are `changes`, only once they are confirmed
---@field changes? Change[] what has changed since `held`, in no part that it used
---@field obstacle? Obstacle what is in the way of its newest run

---@param codebase Codebase
---@param db Database
---@return Survey
function lookup.survey(codebase, db)
  return survey.open(
    codebase.world,
    db,
    function(kind, name)
      return dependencies.is_kind(kind) and dependencies.stamp(codebase, kind, name) or ("\0"):rep(16)
    end
  )
end

---@param look Survey
---@param runs RunHeader[]
---@return table<RunHeader, string> witnesses of the present state
function lookup.witnesses(look, runs)
  local by_run = {}
  for index, witness in pairs(look:witnesses(lists.map(runs, function(run) return run.subjects end))) do
    by_run[runs[index]] = witness
  end
  return by_run
end

---Reads the claims' runs, and sets `held` where one is known to hold under the present stamps.
---@param codebase Codebase
---@param look Survey
---@param claims Claim[]
---@param most? integer how many runs of each to read
---@return table<RunHeader, string> witnesses
local function settle_by_stamps(codebase, look, claims, most)
  local all = {}
  for _, claim in ipairs(claims) do
    claim.runs = {}
    for _, run in ipairs(codebase.store:runs(claim.name, most)) do
      if run.recipe == claim.recipe then
        claim.runs[#claim.runs + 1], all[#all + 1] = run, run
      else
        claim.has_other_runs = true
      end
    end
  end
  local witnesses = lookup.witnesses(look, all)
  for _, claim in ipairs(claims) do
    claim.held = lists.find(claim.runs, function(run) return store.is_witnessed(run, witnesses[run]) end)
  end
  return witnesses
end

---@param claim Claim
---@return boolean
local function is_open(claim) return not claim.held end

---@param claim Claim
---@return boolean
local function has_runs(claim) return #claim.runs > 0 end

---@param codebase Codebase
---@param claims Claim[]
---@param newest_first boolean whether to leave out the claims that a known state settles
---@return Inquiry?
local function inquire(codebase, claims, newest_first)
  local inquiry = codebase.store:read(function(db)
    local look = lookup.survey(codebase, db)
    if newest_first then
      settle_by_stamps(codebase, look, claims, 1)
      claims = lists.filter(claims, is_open)
    end
    local witnesses = settle_by_stamps(codebase, look, claims)
    claims = lists.filter(newest_first and lists.filter(claims, is_open) or claims, has_runs)
    return #claims > 0 and require("tcm.lookup.inquiry").open(codebase, look, claims, witnesses) or nil
  end)
  if inquiry then inquiry:prepare() end
  return inquiry
end

---Sets `held`, or else `obstacle`, on each claim that has runs.
---@param codebase Codebase
---@param claims Claim[]
---@return Inquiry? inquiry if any needed more than stamps; its `confirm` must follow
function lookup.find(codebase, claims)
  local inquiry = inquire(codebase, claims, true)
  if inquiry then inquiry:settle() end
  return inquiry
end

---Examines every run of the claims, whether or not one holds.
---@param codebase Codebase
---@param claims Claim[]
---@return Inquiry? inquiry if any has a run
function lookup.examine(codebase, claims) return inquire(codebase, claims, false) end

---Fills the cache of stamps for the claims' newest runs, so that the next run has nothing to write.
---@param codebase Codebase
---@param claims Claim[]
function lookup.warm(codebase, claims)
  if #claims == 0 then return end
  codebase.store:read(function(db)
    local look <close> = lookup.survey(codebase, db)
    settle_by_stamps(codebase, look, lists.map(claims, lists.merge), 1)
  end)
end

---Notes that a claim's run was of use, so that it is the last to be dropped. Most calls write nothing.
---@param codebase Codebase
---@param claim Claim
---@param now integer
function lookup.used(codebase, claim, now)
  local run = assert(claim.held)
  if run ~= claim.runs[1] or claim.has_other_runs or run.used < now - DAY_MS then codebase.store:touch(run) end
end

return lookup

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
---@param by_run table<RunHeader, string> gets the witnesses of the present state
function lookup.witnesses(look, runs, by_run)
  for index, witness in pairs(look:witnesses(lists.map(runs, function(run) return run.subjects end))) do
    by_run[runs[index]] = witness
  end
end

---One look at the present state, for several transactions.
---@class Sitting
---@field codebase Codebase
---@field db Database
---@field look Survey
---@field latest_run integer later ones may have subjects that `look` lacks
---@field witnesses table<RunHeader, string> of the present state
---@field inquiry? Inquiry

---Called in a transaction.
---@param codebase Codebase
---@param db Database
---@return Sitting
local function open_sitting(codebase, db)
  local latest_run = db:get("SELECT max(id) FROM runs") or 0
  return { codebase = codebase, db = db, look = lookup.survey(codebase, db), latest_run = latest_run, witnesses = {} }
end

---Reads the claims' runs, and sets `held` where one is known to hold under the present stamps.
---@param sitting Sitting
---@param claims Claim[]
---@param most? integer how many runs of each to read
local function settle_by_stamps(sitting, claims, most)
  local all, witnesses = {}, sitting.witnesses
  for _, claim in ipairs(claims) do
    claim.runs = {}
    for _, run in ipairs(sitting.codebase.store:runs(claim.name, most)) do
      if run.recipe ~= claim.recipe then
        claim.has_other_runs = true
      elseif run.id <= sitting.latest_run then
        claim.runs[#claim.runs + 1], all[#all + 1] = run, run
      end
    end
  end
  lookup.witnesses(sitting.look, all, witnesses)
  for _, claim in ipairs(claims) do
    claim.held = lists.find(claim.runs, function(run) return store.is_witnessed(run, witnesses[run]) end)
  end
end

---@param claim Claim
---@return boolean
local function is_open(claim) return not claim.held end

---@param claim Claim
---@return boolean
local function has_runs(claim) return #claim.runs > 0 end

---@param claim Claim
---@return boolean
local function needs_more_than_stamps(claim) return is_open(claim) and has_runs(claim) end

---Reads all runs of the claims, and has an inquiry read what has changed since those of the ones that are `wanted`.
---@param sitting Sitting
---@param claims Claim[]
---@param wanted fun(claim: Claim): boolean
---@return Claim[] wanted
local function read_all(sitting, claims, wanted)
  return sitting.codebase.store:read(function(db)
    if db ~= sitting.db then return {} end -- The store was damaged, and is new.
    settle_by_stamps(sitting, claims)
    claims = lists.filter(claims, wanted)
    if not claims[1] then return claims end
    sitting.inquiry = sitting.inquiry or require("tcm.lookup.inquiry").new(sitting.codebase, sitting.witnesses)
    sitting.inquiry:read(sitting.look, claims)
    return claims
  end) or {}
end

---Settles claims one at a time, up to the first for which no run holds. One start of a transformer is to serve all
---claims, so this ends where one is needed.
---@param sitting Sitting
---@param claims Claim[]
---@return Claim? stale
local function first_stale(sitting, claims)
  for _, claim in ipairs(claims) do
    if read_all(sitting, { claim }, needs_more_than_stamps)[1] then
      if sitting.inquiry:needs_transformer(claim) then return nil end
      sitting.inquiry:settle { claim }
    end
    if not claim.held then return claim end
  end
end

---For a caller that can act on one stale claim before the rest are settled.
---@class Haste
---@field order fun(claims: Claim[]): Claim[] those to try, of the ones whose newest runs have other stamps now
---@field get_ready fun(claim: Claim) must change no file
---@field go fun() may change any: the rest are settled by the state that has been read by then

---Sets `held`, or else `obstacle`, on each claim that has runs.
---@param codebase Codebase
---@param claims Claim[]
---@param haste? Haste
---@return Inquiry? inquiry if any needed more than stamps; its `confirm` must follow
function lookup.find(codebase, claims, haste)
  local sitting = codebase.store:read(function(db)
    local opened = open_sitting(codebase, db)
    settle_by_stamps(opened, claims, 1)
    return opened
  end)
  claims = lists.filter(claims, is_open)
  if not (sitting and claims[1]) then return nil end
  local first = haste and first_stale(sitting, haste.order(claims))
  if haste and first then haste.get_ready(first) end
  claims = lists.filter(claims, function(claim) return is_open(claim) and claim ~= first end)
  claims = read_all(sitting, claims, needs_more_than_stamps)
  if haste and first then
    if claims[1] then sitting.inquiry:ask_early(claims) end
    haste.go()
  end
  if claims[1] then sitting.inquiry:settle(claims) end
  return sitting.inquiry
end

---Examines every run of the claims, whether or not one holds.
---@param codebase Codebase
---@param claims Claim[]
---@param in_full? boolean for all obstacles of each run, and not only the first
---@return Inquiry? inquiry if any has a run
function lookup.examine(codebase, claims, in_full)
  local sitting = codebase.store:read(function(db) return open_sitting(codebase, db) end)
  claims = sitting and read_all(sitting, claims, has_runs) or {}
  if not claims[1] then return nil end
  sitting.inquiry:prepare(claims, in_full)
  return sitting.inquiry
end

---Fills the cache of stamps for the claims' newest runs, so that the next run has nothing to write.
---@param codebase Codebase
---@param claims Claim[]
function lookup.warm(codebase, claims)
  if #claims == 0 then return end
  codebase.store:read(function(db)
    local sitting = open_sitting(codebase, db)
    local _ <close> = sitting.look
    settle_by_stamps(sitting, lists.map(claims, lists.merge), 1)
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

-- Asks of changed files whether the parts that a run used are as they were.
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local rows = require("tcm.store.rows")
local store = require("tcm.store")

local inquiry = {}

local kinds = dependencies.kinds

local PROBLEMS = { broken = " no longer loads", meddles = " now changes a built-in as it loads" }

---What keeps a run from holding.
---@class Obstacle
---@field change? Change none if the run is damaged
---@field detail? string
---@field problem? string what is wrong with the change, if more than that it changed

---@class StoredChange: Change, StoredDependency

---@class Inquiry
---@field private codebase Codebase
---@field private loaded table<table, table<integer, StoredChange>> by plan and id
---@field private witnesses table<RunHeader, string>
---@field private changes table<RunHeader, StoredChange[]> none for a damaged run
---@field private differing table<Change, string[]>
---@field private suspects table<string, string> by name, a detail that has differed
local Inquiry = {}
Inquiry.__index = Inquiry

---@param codebase Codebase
---@param witnesses table<RunHeader, string> of the present state
---@return Inquiry
function inquiry.new(codebase, witnesses)
  local self = { codebase = codebase, witnesses = witnesses, loaded = {}, changes = {}, differing = {}, suspects = {} }
  return setmetatable(self, Inquiry)
end

---Reads what has changed since each run of the claims. Called in a transaction.
---@param look Survey
---@param claims Claim[]
function Inquiry:read(look, claims)
  local connection, witnesses, loaded = self.codebase.store.connection, self.witnesses, self.loaded

  local function change_of(id, test)
    -- Another plan may transform the same file otherwise, so plans share no change.
    local plan = test and test.plan or loaded
    loaded[plan] = loaded[plan] or {}
    local change = loaded[plan][id] or rows.dependency(connection, id) --[[@as StoredChange?]]
    if change and not change.now then
      change.now, change.test, loaded[plan][id] = assert(look:stamp(change.subject)), test, change
    end
    return change
  end

  for _, claim in ipairs(claims) do
    for _, run in ipairs(claim.runs) do
      local packed = witnesses[run] and connection.db:get("SELECT dependencies FROM bodies WHERE run = ?", run.id)
      local changed = packed and look:changed(packed)
      local found = changed and lists.map(changed, function(id) return change_of(id, claim.test) end)
      -- With no change, the witness would have matched unless the run is damaged.
      local is_whole = found and #found == #changed and (#found > 0 or store.is_witnessed(run, witnesses[run]))
      self.changes[run] = is_whole and found or nil
    end
  end
end

---@param claim Claim
---@return boolean
function Inquiry:needs_transformer(claim)
  local function is_transformed(change) return change.via end
  return lists.find(claim.runs, function(run) return lists.find(self:changes_since(run), is_transformed) end) ~= nil
end

---@param change StoredChange
---@return boolean
local function counts_whole(change) return not change.answers end

---@param lists_of_changes Change[][]
---@return table<string, Change[]> by_kind without repeats
local function by_kind(lists_of_changes)
  local seen, distinct = {}, {}
  for _, changes in ipairs(lists_of_changes) do
    for _, change in ipairs(changes) do
      if not seen[change] then
        seen[change], distinct[#distinct + 1] = true, change
      end
    end
  end
  return (lists.group(distinct, function(change) return change.kind end))
end

---The changes with details, of the claims' runs that could still hold, or of all.
---@private
---@param claims Claim[]
---@param of_all? boolean
---@return table<string, Change[]> by_kind
function Inquiry:detailed_changes(claims, of_all)
  local wanted = {}
  for _, claim in ipairs(claims) do
    for _, run in ipairs(claim.runs) do
      local changes = self:changes_since(run)
      if of_all or not lists.find(changes, counts_whole) then
        wanted[#wanted + 1] = lists.filter(changes, function(change) return change.answers end)
      end
    end
  end
  return by_kind(wanted)
end

---@private
---@param changes Change[]
---@return Change[] those whose details could be read
function Inquiry:with_details(changes)
  self.codebase.store:read(function()
    for _, change in ipairs(changes) do
      rows.add_details(self.codebase.store.connection, change --[[@as StoredChange]])
    end
  end)
  return lists.filter(changes, function(change) return change.details end)
end

---Gets the kinds ready to answer for the claims' runs that could still hold, or for all.
---@param claims Claim[]
---@param for_all? boolean
function Inquiry:prepare(claims, for_all)
  for kind, changes in pairs(self:detailed_changes(claims, for_all)) do
    changes = self:with_details(changes)
    if kinds[kind].prepare then kinds[kind].prepare(self.codebase, changes) end
  end
end

---Asks now the kinds that have nothing to prepare. They may look at the disk, and not at the text that was stamped.
---@param claims Claim[]
function Inquiry:ask_early(claims)
  for kind, changes in pairs(self:detailed_changes(claims)) do
    for _, change in ipairs(kinds[kind].prepare and {} or self:with_details(changes)) do
      self:differing_details(change)
    end
  end
end

---The details of a change that have another answer now, in order.
---@private
---@param change Change
---@return string[]
function Inquiry:differing_details(change)
  if not self.differing[change] then
    local answer, differing = assert(kinds[change.kind].answer), {}
    for detail, recorded in pairs(change.details) do
      if answer(self.codebase, change, detail) ~= recorded then differing[#differing + 1] = detail end
    end
    table.sort(differing)
    self.differing[change] = differing
  end
  return self.differing[change]
end

---One of those details. What was in one run's way is likely to be in the next one's, and spares it the other questions.
---@private
---@param change Change
---@return string?
function Inquiry:differing_detail(change)
  local suspect = not self.differing[change] and self.suspects[change.name]
  local recorded = change.details[suspect]
  if suspect and recorded and kinds[change.kind].answer(self.codebase, change, suspect) ~= recorded then
    return suspect
  end
  local detail = self:differing_details(change)[1]
  self.suspects[change.name] = detail or self.suspects[change.name]
  return detail
end

---The first thing found in the way of a run, or nil if it holds.
---@param run RunHeader
---@return Obstacle?
function Inquiry:obstacle(run)
  local changes = self.changes[run]
  if not changes then return {} end
  local whole = lists.find(changes, counts_whole) or lists.find(changes, function(change) return not change.details end)
  if whole then return { change = whole } end
  for _, change in ipairs(changes) do
    local detail = self:differing_detail(change)
    if detail then return { change = change, detail = detail } end
  end
end

---All that is in the way of a run. Prepare for all first.
---@param run RunHeader
---@return Obstacle[]
function Inquiry:obstacles(run)
  local obstacles = self.changes[run] and {} or { {} }
  for _, change in ipairs(self.changes[run] or {}) do
    if not change.details then obstacles[#obstacles + 1] = { change = change } end
    for _, detail in ipairs(change.details and self:differing_details(change) or {}) do
      obstacles[#obstacles + 1] = { change = change, detail = detail }
    end
  end
  return obstacles
end

---@param run RunHeader
---@return StoredChange[]
function Inquiry:changes_since(run) return self.changes[run] or {} end

---Gives each claim its newest run that holds, or else an obstacle.
---@param claims Claim[]
function Inquiry:settle(claims)
  self:prepare(claims)
  for _, claim in ipairs(claims) do
    claim.held = lists.find(claim.runs, function(run) return not self:obstacle(run) end)
    claim.changes = claim.held and self.changes[claim.held]
    claim.obstacle = not claim.held and self:obstacle(claim.runs[1]) or nil
  end
end

---@param claim Claim
---@param obstacle Obstacle
local function refuse(claim, obstacle)
  claim.held, claim.changes, claim.obstacle = nil, nil, obstacle
end

---Remembers that the claims' runs hold in the state that was examined, unless that has changed meanwhile.
---@param claims Claim[]
function Inquiry:accept(claims)
  if #claims == 0 then return end
  local codebase, now = self.codebase, {}
  codebase.store:read(function(db)
    local look <close> = lookup.survey(codebase, db)
    lookup.witnesses(look, lists.map(claims, function(claim) return claim.held end), now)
  end)
  for _, claim in ipairs(claims) do
    local run = assert(claim.held)
    if now[run] == self.witnesses[run] then
      codebase.store:add_witness(run, now[run])
    else
      refuse(claim, { problem = "a file changed while it was being compared" })
    end
  end
end

---Checks that the changed modules of these claims still load. A claim loses its run if one does not.
---@param claims Claim[] with `changes`
---@return table<Claim, Change[]> unproven the changes that only a real run can vouch for; `accept` those claims then
function Inquiry:confirm(claims)
  local verdicts = {}
  for kind, changes in pairs(by_kind(lists.map(claims, function(claim) return claim.changes end))) do
    local confirm = kinds[kind].confirm
    verdicts = lists.merge(verdicts, confirm and confirm(self.codebase, changes))
  end
  local confirmed, unproven = {}, {}
  for _, claim in ipairs(claims) do
    local doubted = lists.filter(claim.changes, function(change) return verdicts[change] end)
    local broken = lists.find(doubted, function(change) return PROBLEMS[verdicts[change]] end)
    if broken then
      refuse(claim, { change = broken, problem = broken.name .. PROBLEMS[verdicts[broken]] })
    elseif #doubted > 0 then
      unproven[claim] = doubted
    else
      confirmed[#confirmed + 1] = claim
    end
  end
  self:accept(confirmed)
  return unproven
end

---@param codebase Codebase
---@param obstacle Obstacle
---@return string
function inquiry.describe(codebase, obstacle)
  local change = obstacle.change
  if obstacle.problem or not change then return obstacle.problem or "its kept run is damaged" end
  return kinds[change.kind].describe(change.name, obstacle.detail, codebase) .. " changed"
end

return inquiry

-- Before a result is kept across a change, makes sure that the changed modules still load.
local decide = require("tcm.testing.decide")
local lists = require("tcm.lists")

---@param change Change|Script
---@return string
local function module_of(change) return change.name .. "\0" .. (change.via or "") end

---Has the quickest test that loads each module run in the place of all.
---@param codebase Codebase
---@param jobs Job[] quickest first
---@param unproven table<Claim, Change[]>
---@return table<string, Job> scouts by module
local function send_scouts(codebase, jobs, unproven)
  local scouts = {}
  for _, job in ipairs(jobs) do
    for _, change in ipairs(unproven[job]) do
      if not scouts[module_of(change)] then
        scouts[module_of(change)], job.is_scout = job, true
        decide.stale(codebase, job, ("it is the quickest test to show that %s still loads"):format(change.name))
      end
    end
  end
  return scouts
end

---A pass alone is not enough: the scout may have caught the module's error.
---@param scout Job
---@param change Change
---@return boolean
local function vouches(scout, change)
  local function is_it(script) return module_of(script) == module_of(change) end
  return scout.result.status == "passed" and lists.find(scout.proven or {}, is_it) ~= nil
end

---@param codebase Codebase
---@param jobs Job[]
---@param run? fun(jobs: Job[])
local function run_those_refused(codebase, jobs, run)
  for _, job in ipairs(jobs) do
    if not job.held and job.result.status == "kept" then decide.stale(codebase, job) end
  end
  if run then run(lists.filter(jobs, decide.is_stale)) end
end

---@param codebase Codebase
---@param inquiry Inquiry
---@param jobs Job[]
---@param run? fun(jobs: Job[])
local function confirm(codebase, inquiry, jobs, run)
  local unproven = inquiry:confirm(jobs)
  local waiting = lists.filter(jobs, function(job) return unproven[job] end)
  table.sort(waiting, function(a, b) return a.held.ms < b.held.ms or a.held.ms == b.held.ms and a.name < b.name end)
  local scouts = send_scouts(codebase, waiting, unproven)
  waiting = lists.filter(waiting, function(job) return not decide.is_stale(job) end)
  run_those_refused(codebase, jobs, run)
  if not run then return end

  local vouched = {}
  for _, job in ipairs(waiting) do
    local doubted = lists.find(
      unproven[job],
      function(change) return not vouches(scouts[module_of(change)], change) end
    )
    if doubted then
      decide.stale(codebase, job, doubted.name .. " may no longer load")
    else
      vouched[#vouched + 1] = job
    end
  end
  inquiry:accept(vouched)
  run_those_refused(codebase, waiting, run)
end

---@param codebase Codebase
---@param jobs Job[] those that are unconfirmed
---@param run? fun(jobs: Job[]) runs those that turn out to be stale; none in a dry run
return function(codebase, jobs, run)
  local groups, inquiries = lists.group(jobs, function(job) return assert(job.inquiry) end)
  for _, inquiry in ipairs(inquiries) do
    confirm(codebase, inquiry, groups[inquiry], run)
  end
end

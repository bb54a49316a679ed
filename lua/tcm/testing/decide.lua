-- The second step of a run: which tests are kept, and why each of the others runs.
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local tcm = require("tcm")

local decide = {}

---One test's part in a run.
---@class Job: Claim
---@field test Test
---@field result Result
---@field forced? boolean it runs whatever is kept
---@field inquiry? Inquiry the one that found its `changes`
---@field is_scout? boolean it runs to show that changed modules still load
---@field proven? Script[] those that its pass did show to load
---@field depth? string of the coverage under which it runs
---@field standby? Standby its Node, started ahead of its turn
---@field had_company? boolean another test of its plan ran beside it
---@field chance? Chance the one that it waits for, after `failure`
---@field failure? Outcome
---@field was_alone? boolean it has had that chance
---@field was_gathered? boolean it has had a chance in one process with its siblings
---@field was_joined? boolean it has passed in one process with them, and not started apart
---@field retries? integer so far
---@field counted? integer the sum of V8's counts when they slowed it too much

---@param test Test
---@return Job
local function new_job(test)
  local result = { test = test, name = test.name, kind = test.kind, status = "stale", reason = "", ms = 0 }
  return { name = test.name, recipe = test.recipe, test = test, result = result }
end

---@param codebase Codebase
---@param jobs Job[]
---@param haste? Haste
function decide.look_up(codebase, jobs, haste)
  local inquiry = lookup.find(codebase, jobs, haste)
  for _, job in ipairs(inquiry and jobs or {}) do
    job.inquiry = inquiry
  end
end

---@param codebase Codebase
---@param job Job
---@return string
local function why_nothing_holds(codebase, job)
  local history = job.test.history
  if history and history.unkept then return "its last pass was not kept: " .. history.unkept end
  if job.obstacle then return require("tcm.lookup.inquiry").describe(codebase, job.obstacle) end
  if job.has_other_runs then return "Node, its options or the runner's settings changed" end
  return "it has no kept run"
end

---Marks a job to be run.
---@param codebase Codebase
---@param job Job
---@param reason? string by default, why no run holds
function decide.stale(codebase, job, reason)
  local test, result = job.test, job.result
  test.history = test.history or codebase.store:history(job.name)
  result.status, result.reason = "stale", reason or why_nothing_holds(codebase, job)
  result.ms = test.history and test.history.ms or job.runs and job.runs[1] and job.runs[1].ms or 0
  result.expected_ms = result.ms > 0 and result.ms or nil
end

---@param codebase Codebase
---@param job Job
---@param options table
local function judge(codebase, job, options)
  local test, held = job.test, job.held
  test.history = not held and codebase.store:history(job.name) or nil
  test.failed = test.history ~= nil and test.history.failed
  test.idle = held ~= nil and held.idle
  local reason = tcm.rules.must_run(test, options)
    or test.narrowed and "only a part of it is run, so it is never kept"
    or nil
  job.forced = reason ~= nil
  if reason or not held then return decide.stale(codebase, job, reason) end

  local result = job.result
  result.status, result.ms, result.reason = "kept", held.ms, "nothing that it ran or read has changed"
end

---@param run TestRun
---@return Haste
local function haste_for(run)
  return {
    order = function(jobs) return require("tcm.testing.head_start").candidates(jobs) end,
    get_ready = function(job) ---@cast job Job
      judge(run.codebase, job, run.options)
      require("tcm.testing.head_start").get_ready(run, job)
    end,
    go = function() require("tcm.testing.head_start").go(run) end,
  }
end

---The jobs of these tests. One that is kept across `changes` must still be confirmed.
---@param codebase Codebase
---@param tests Test[]
---@param options table
---@param run? TestRun that will run the stale ones, and may start one meanwhile
---@return Job[]
function decide.jobs(codebase, tests, options, run)
  local jobs = lists.map(tests, new_job)
  decide.look_up(codebase, jobs, run and not codebase.has_cache and haste_for(run) or nil)
  if codebase.has_cache and not options.fresh then require("tcm.testing.borrow")(codebase, jobs) end
  for _, job in ipairs(jobs) do
    judge(codebase, job, options)
  end
  return jobs
end

---@param job Job
---@return boolean
function decide.is_stale(job) return job.result.status == "stale" end

---@param job Job
---@return boolean
function decide.is_unconfirmed(job) return job.result.status == "kept" and job.changes ~= nil end

return decide

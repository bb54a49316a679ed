-- The last step for a test: keeps its pass with all that it depended on, or drops the passes that its failure refutes.
local condense = require("tcm.condense")
local doubts = require("tcm.doubts")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local tcm = require("tcm")

---@param codebase Codebase
---@param test Test
---@param observation Observation
---@return boolean
local function is_idle(codebase, test, observation)
  if test.kind == "suite" then return require("tcm.suites").observed(codebase, test, observation) end
  local function is_other_code(loaded)
    local name = loaded.kind == "content" and loaded.name or ""
    return name ~= test.file and name:find("^[^/<].*%.[cm]?[jt]sx?$") and not name:find("node_modules/", 1, true)
  end
  if lists.find(observation.scripts, function(script) return script.name ~= test.file end) then return false end
  -- Among the inputs is code that it read as text or loaded without coverage, as its runner does a configuration.
  return not lists.find(observation.inputs, is_other_code)
end

---@param codebase Codebase
---@param job Job
---@param outcome Outcome
---@return string? unkept why not
local function keep_pass(codebase, job, outcome)
  local test, observation, store = job.test, outcome.observation, codebase.store
  if test.narrowed then return "only a part of it was run" end
  if not observation then return "its runner could not be followed" end
  local idle = is_idle(codebase, test, observation) and not outcome.is_empty
  local doubt = observation.doubts[1]
  if doubt then return doubts[doubt.reason]:format(doubt.subject) end

  local inputs = condense(codebase.world, observation.inputs, observation.started)
  local of_code, proven = require("tcm.code").dependencies(codebase, observation.scripts, test)
  local all = lists.concat(inputs, of_code)
  job.proven = job.is_scout and proven or nil
  -- One run for each version: the new one takes the place of the one that held.
  if job.held and job.forced then store:drop(job.held) end
  local run = { recipe = job.recipe, ms = outcome.ms, idle = idle, dependencies = all }
  store:add(job.name, run)
  store:trim(job.name, tcm.rules.KEPT_RUNS)
  if codebase.has_cache then require("tcm.cache").publish(codebase, test, run) end
end

---@param codebase Codebase
---@param job Job
local function drop_passes(codebase, job)
  -- A module that is known not to load explains a failure, and then no run held.
  if job.held and job.changes and job.forced then job.inquiry:confirm { job } end
  if (job.forced or job.held) and codebase.has_cache then require("tcm.cache").withdraw(codebase, job.test) end
  if not job.held then return end
  job.result.was_kept = job.forced and job.result.status == "failed" and not job.held.idle or nil
  codebase.store:drop(job.held)

  local claim = { name = job.name, recipe = job.recipe, test = job.test }
  local inquiry = lookup.examine(codebase, { claim })
  for _, run in ipairs(inquiry and claim.runs or {}) do
    if not assert(inquiry):obstacle(run) then codebase.store:drop(run) end
  end
end

---@param codebase Codebase
---@param job Job
---@param outcome Outcome
return function(codebase, job, outcome)
  local result = job.result
  local unkept
  if outcome.passed and not result.flaky then
    unkept = keep_pass(codebase, job, outcome)
    result.unkept = unkept
  else
    unkept = result.flaky and "it passed only on a retry" or nil
    drop_passes(codebase, job)
    codebase.store:confirm_drops(job.name)
  end
  if job.test.narrowed and outcome.passed then return end
  codebase.store:set_history(job.test, {
    ms = outcome.ms,
    failed = not outcome.passed,
    unkept = unkept,
    counted = job.counted or outcome.observation and outcome.observation.counted,
    depth = job.counted and "functions" or job.depth,
  })
end

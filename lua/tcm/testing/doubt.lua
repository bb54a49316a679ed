-- Mocha and tape would run all files in turn in one process, so a failure in a process of its own, beside others, may
-- be tcm's doing. This says which second chance a failure gets.
local hash = require("tcm.host.hash")

local doubt = {}

local NEVER = "never"

---@param job Job
---@return string
local function key_of(job) return "passes apart " .. job.name end

---@param codebase Codebase
---@param job Job
---@return string
local function version_of(codebase, job) return hash.hex((codebase.world:stamp("content", job.test.file))) end

---Remembers whether a file that passed needed the others for that.
---@param codebase Codebase
---@param job Job
function doubt.note_pass(codebase, job)
  if not job.test.siblings or job.test.narrowed then return end
  codebase.store:set(key_of(job), job.was_gathered and NEVER or version_of(codebase, job))
end

---"alone": no sibling runs meanwhile. "loaded": all are loaded with it. "after": those before it have run, too.
---@alias Chance "alone"|"loaded"|"after"

---A file that is known to pass apart from the others does not wait for their tests each time it fails.
---@param run TestRun
---@param job Job
---@param outcome Outcome
---@return Chance?
function doubt.next_chance(run, job, outcome)
  if job.test.plan.serial ~= "on_failure" or job.was_gathered then return nil end
  if job.had_company and not job.was_alone then return "alone" end
  if not job.test.siblings or outcome.timed_out or job.test.has_only then return nil end
  local passed_apart = not run.options.fresh and run.codebase.store:get(key_of(job)) or NEVER
  if passed_apart == NEVER then return "after" end
  return passed_apart ~= version_of(run.codebase, job) and "loaded" or nil
end

return doubt

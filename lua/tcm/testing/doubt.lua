-- Mocha and tape would run all files in turn in one process, so a failure in a process of its own, beside others, may
-- be tcm's doing. This says which second chance a failure gets.
local hash = require("tcm.host.hash")
local json = require("tcm.json")
local lists = require("tcm.lists")

local doubt = {}

---What is known of a file from its passes.
---@class LastPass
---@field ms number in a process of its own
---@field version? string of the file, when it last passed there; none if it needs the others
---@field was_joined? true since then it has passed in one process with all, for speed

---@param job Job
---@return string
local function key_of(job) return "last pass " .. job.name end

---@param codebase Codebase
---@param job Job
---@return string
local function version_of(codebase, job) return hash.hex((codebase.world:stamp("content", job.test.file))) end

---@param codebase Codebase
---@param job Job
---@return LastPass?
function doubt.last_pass(codebase, job)
  local note = codebase.store:get(key_of(job))
  return note and json.decode(note)
end

---Remembers how a file passed.
---@param codebase Codebase
---@param job Job
function doubt.note_pass(codebase, job)
  if not job.test.plan.company or job.test.narrowed then return end
  local last = job.was_joined and lists.merge(doubt.last_pass(codebase, job), { was_joined = true })
    or { ms = job.result.ms, version = not job.was_gathered and version_of(codebase, job) or nil }
  codebase.store:set(key_of(job), json.encode(last))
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
  if not job.test.plan.company or outcome.timed_out or job.test.has_only then return nil end
  local passed_apart = not run.options.fresh and (doubt.last_pass(run.codebase, job) or {}).version
  if not passed_apart then return "after" end
  return passed_apart ~= version_of(run.codebase, job) and "loaded" or nil
end

return doubt

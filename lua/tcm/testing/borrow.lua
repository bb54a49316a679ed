-- Asks the shared cache for the tests that are stale here. What it has goes through the same check as any kept run.
local decide = require("tcm.testing.decide")
local lists = require("tcm.lists")

-- Older than any run of this machine's, so that a borrowed one pushes out none until it is of use.
local NEVER_USED = 0

---@param codebase Codebase
---@param jobs Job[]
return function(codebase, jobs)
  local store = codebase.store
  local stale = lists.filter(jobs, function(job)
    local history = not job.held and store:history(job.name)
    -- A failure here outweighs a pass elsewhere.
    return not (job.held or job.test.narrowed or history and history.failed)
  end)
  if #stale == 0 then return end

  local fetched = require("tcm.cache").fetch(codebase, lists.map(stale, function(job) return job.test end))
  local offered = lists.filter(stale, function(job) return fetched[job.test] end)
  for _, job in ipairs(offered) do
    for _, run in ipairs(fetched[job.test]) do
      if run.recipe == job.recipe then store:add(job.name, run, NEVER_USED) end
    end
  end
  decide.look_up(codebase, offered)
  for _, job in ipairs(offered) do
    if job.held then store:touch(job.held) end
    store:trim(job.name, require("tcm").rules.KEPT_RUNS)
  end
end

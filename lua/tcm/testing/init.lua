-- A run of tests: choose, decide, then schedule, execute and record what is stale. It reports through events.
local async = require("tcm.async")
local choose = require("tcm.testing.choose")
local decide = require("tcm.testing.decide")
local defer = require("tcm.defer")
local events = require("tcm.events")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local store = require("tcm.store")

local testing = {}

---@param run TestRun
---@param jobs Job[]
---@param results Result[]
local function run_stale(run, jobs, results)
  local codebase = run.codebase
  local is_settled = not lists.find(jobs, decide.is_stale)
  events.emit { type = "planned", results = results }
  if not is_settled then require("tcm.testing.whole").before(run, jobs) end
  local stale, unconfirmed = lists.filter(jobs, decide.is_stale), lists.filter(jobs, decide.is_unconfirmed)

  -- Tests start while the rest is confirmed, which takes a start of Node.
  local tasks = { #stale > 0 and require("tcm.testing.schedule")(run, stale) or nil }
  if #unconfirmed > 0 then
    tasks[#tasks + 1] = async.spawn(require("tcm.testing.confirm"), codebase, unconfirmed, function(more)
      if #more == 0 then return end
      events.emit { type = "planned", results = results, revised = true }
      require("tcm.testing.schedule")(run, more):join()
    end)
  end
  async.join(tasks)
  if is_settled and #tasks == 0 then return end

  if codebase.has_cache then require("tcm.cache").flush() end
  lookup.warm(codebase, lists.filter(jobs, function(job) return job.result.status == "passed" end))
end

---Lets batch runners start while tests are being decided (tcm.batch.start). `--bail` could not stop such a one.
---@param options table
---@return table closing it ends those that no test needed
local function allow_early_starts(options)
  local context, early = async.context(), {}
  context.early = not (options.dry_run or options.bail) and early
  return defer(function()
    context.early = nil
    for _, start in pairs(early) do
      start:close()
    end
  end)
end

---@param codebase Codebase
---@param options table those of `tcm test`
---@return Result[]
function testing.run(codebase, options)
  local began = async.now()
  local tests, built = choose(codebase, options)
  local run = { codebase = built, options = options, built_at = store.now(), stopped = async.signal(), running = {} }
  local _output <close> = require("tcm.builds").hold()
  local _early <close> = allow_early_starts(options)
  local _head_start <close> = defer(function()
    if run.head_start then require("tcm.testing.head_start").call_off(run) end
  end)
  local jobs = decide.jobs(built, tests, options, not (options.dry_run or options.standing) and run or nil)
  local results = lists.map(jobs, function(job)
    -- A watch does not run again what it has just run, though that was not kept.
    if options.standing and decide.is_stale(job) then job.result = options.standing(built, job.test) or job.result end
    return job.result
  end)

  if options.dry_run then
    require("tcm.testing.confirm")(built, lists.filter(jobs, decide.is_unconfirmed))
    events.emit { type = "planned", results = results }
  else
    run_stale(run, jobs, results)
    local has_wholes = lists.find(tests, function(test) return test.plan.coverage or test.plan.company end)
    if has_wholes and not options.watch then require("tcm.testing.whole").after(run, jobs, results) end
    local now = store.now()
    for _, job in ipairs(jobs) do
      if job.result.status == "kept" then lookup.used(built, job, now) end
    end
  end

  local waited_ms = package.loaded["tcm.slots"] and require("tcm.slots").waited_ms() or 0
  events.emit { type = "done", results = results, ms = async.now() - began, waited_ms = waited_ms }
  return results
end

return testing

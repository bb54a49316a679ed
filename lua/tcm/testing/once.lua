-- One process that runs the files of many tests, and has no result of its own unless it fails.
local async = require("tcm.async")
local events = require("tcm.events")
local lists = require("tcm.lists")

local once = {}

---The exit status for a program that the shell can't find.
once.NOT_FOUND = 127

---Gives a launch the tests' variables and time, and has it started under a slot, as often as --retries allows.
---@param run TestRun
---@param name string
---@param launch Launch
---@param jobs Job[]
---@param start fun(launch: Launch): Exit
---@return Exit
function once.run(run, name, launch, jobs, start)
  launch.timeout_ms = run.options.timeout and run.options.timeout * 1000 * #jobs
  for _, job in ipairs(jobs) do
    launch.env = job.test.env and lists.merge(job.test.env, launch.env) or launch.env
  end
  local slot <close> = require("tcm.slots").acquire(run.codebase, name)
  local began, exit = async.now(), start(launch)
  for _ = 1, run.options.retries or 0 do
    if not exit.ok and not exit.interrupted then exit = start(launch) end
  end
  if exit.code ~= once.NOT_FOUND then
    events.emit { type = "work", name = name, slot = slot.index, started_ms = began, ms = exit.ms }
  end
  return exit
end

---The result for a failure that is no single file's.
---@param name string
---@param plan Plan
---@param exit Exit
---@return Result
function once.failure(name, plan, exit)
  local test = { name = name, file = plan.package.prefix .. "package.json", kind = "definition", plan = plan }
  local result = { test = test, name = name, kind = test.kind, status = "failed", reason = "", is_whole = true }
  result.ms, result.output = exit.ms, exit.output
  return result
end

return once

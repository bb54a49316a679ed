-- Runs stages as tasks: each starts when those that it needs have passed.
local async = require("tcm.async")
local blame = require("tcm.rules.blame")
local contexts = require("tcm.stages.context")
local events = require("tcm.events")
local lists = require("tcm.lists")

---@class StageResult
---@field name string
---@field status "passed"|"failed"|"skipped"
---@field ms number
---@field reason? string why it did not pass

local stages = {}

---@return boolean
local function interrupted() return package.loaded["tcm.process"] and require("tcm.process").interrupted() ~= nil end

---@param codebase Codebase
---@param stage Stage
---@param options table
---@return StageResult
local function run_stage(codebase, stage, options)
  events.emit { type = "stage_started" }
  local started, context = async.now(), contexts.new(codebase, stage.name, options)
  local ok, reason = blame.try(stage.run, context)
  contexts.finish(context)
  if interrupted() then
    ok, reason = false, "interrupted"
  end
  return {
    name = stage.name,
    status = ok and "passed" or "failed",
    ms = async.now() - started,
    reason = not ok and reason or nil,
  }
end

---@param codebase Codebase
---@param ordered Stage[]  each after its needs
---@param options table
---@return StageResult[]
function stages.run(codebase, ordered, options)
  ---@type table<string, Task>
  local tasks = {}
  for _, stage in ipairs(ordered) do
    tasks[stage.name] = async.spawn(function()
      async.context().stage = stage.name
      local unmet = lists.find(stage.needs, function(need) return tasks[need]:join().status ~= "passed" end)
      local result = unmet and { name = stage.name, status = "skipped", ms = 0, reason = "it needs " .. unmet }
        or run_stage(codebase, stage, options)
      events.emit { type = "stage_finished", result = result }
      return result
    end)
  end
  return lists.map(ordered, function(stage) return tasks[stage.name]:join() end)
end

return stages

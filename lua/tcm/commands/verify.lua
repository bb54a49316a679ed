-- tcm verify
local async = require("tcm.async")
local events = require("tcm.events")
local lists = require("tcm.lists")
local report = require("tcm.report")
local slots = require("tcm.slots")

---@param options { stages: string[], fresh?: boolean }
---@return integer status
return function(options)
  local started = async.now()
  local codebase <close> = require("tcm.codebase").open()
  local ordered = require("tcm.stages.order")(require("tcm.rules").stages(), options.stages)
  -- A mistake in the manifest or the budget is the call's, and not a failure of whichever stage meets it first.
  require("tcm.packages").list(codebase)
  require("tcm.slots.budget").slots()

  report.start(options, require("tcm.report.stages")(report.stream(options), options))
  local _timeline <close> = require("tcm.report.timeline").record(codebase)
  local results = require("tcm.stages").run(codebase, ordered, options)
  events.emit { type = "verified", stages = results, ms = async.now() - started, waited_ms = slots.waited_ms() }
  return lists.find(results, function(result) return result.status ~= "passed" end) and 1 or 0
end

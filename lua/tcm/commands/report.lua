-- tcm report
local console = require("tcm.report.console")
local errors = require("tcm.errors")
local path = require("tcm.path")

---@param options { out?: string }
---@return integer status
return function(options)
  local codebase <close> = require("tcm.codebase").open()
  local timeline, costs = require("tcm.report.timeline").last(codebase), require("tcm.report.costs")(codebase)
  if not timeline and costs.tests == 0 then errors.mistake("there is no run to report yet; run `tcm test` first") end
  -- All its passes may have come from a shared cache.
  timeline = timeline or { at = os.time(), ms = 1, kept = costs.tests, saved_ms = costs.ms, spans = {} }
  local name = type(codebase.manifest.name) == "string" and codebase.manifest.name or path.base(codebase.root)
  local out = options.out or codebase.state_dir .. "/report.html"
  require("tcm.report.file")(out, require("tcm.report.page")(name, timeline, costs))
  console.stdout:line(out)
  return 0
end

-- tcm gc
local console = require("tcm.report.console")
local text = require("tcm.report.text")

---@return integer status
return function()
  local codebase <close> = require("tcm.codebase").open()
  local leftovers = require("tcm.scratch").trim()
  if leftovers > 0 then console.stdout:line(("removed %s"):format(text.count(leftovers, "temporary leftover"))) end
  local trimmed = require("tcm.store.gc").run(codebase, 0)
  if not trimmed then
    console.stdout:line("another tcm is using the store, so nothing was removed from it")
    return 0
  end
  local runs, folders = text.count(trimmed.runs, "run"), text.count(trimmed.folders, "pack")
  console.stdout:line(("removed %s and %s; the store takes %.1f MB"):format(runs, folders, trimmed.bytes / 1e6))
  return 0
end

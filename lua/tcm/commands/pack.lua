-- tcm pack
local console = require("tcm.report.console")
local events = require("tcm.events")
local pack = require("tcm.pack")
local packages = require("tcm.packages")
local path = require("tcm.path")
local uv = require("luv")

---@param options { out?: string }
---@return integer status
return function(options)
  local codebase <close> = require("tcm.codebase").open()
  local package, here = packages.list(codebase)[1], assert(uv.cwd())
  for _, script in ipairs { "prepack", "prepare" } do
    if packages.script(package, script) then
      events.notice("tcm pack does not run the %s script, as npm would", script)
    end
  end
  local out = options.out or path.resolve(here, pack.file_name(package))
  pack.save(pack.make(codebase, package, out), out)
  console.stdout:line(path.inside(here, out) or out)
  return 0
end

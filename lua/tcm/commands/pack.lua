-- tcm pack
local console = require("tcm.report.console")
local pack = require("tcm.pack")
local packages = require("tcm.packages")
local path = require("tcm.path")
local uv = require("luv")

---@param options { out?: string }
---@return integer status
return function(options)
  local codebase <close> = require("tcm.codebase").open()
  local package, here = packages.list(codebase)[1], assert(uv.cwd())
  local out = options.out or path.resolve(here, pack.file_name(package))
  pack.write(codebase, package, out)
  console.stdout:line(path.inside(here, out) or out)
  return 0
end

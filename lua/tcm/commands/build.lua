-- tcm build
local console = require("tcm.report.console")

---@param options { apps: string[] }
---@return integer status
return function(options)
  local codebase <close> = require("tcm.codebase").open()
  for _, packed in ipairs(require("tcm.pack").build(codebase, options.apps)) do
    console.stdout:line(("%s  %s"):format(packed.name, packed.file))
  end
  return 0
end

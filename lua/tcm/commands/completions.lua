-- tcm completions
local completions = require("tcm.cli.completions")
local console = require("tcm.report.console")
local errors = require("tcm.errors")

---@param options { shells: string[] }
---@return integer status
return function(options)
  local shell = table.concat(options.shells, " ")
  if not completions[shell] then errors.mistake("there are completions for bash, zsh and fish, not for %s", shell) end
  console.stdout:write(completions[shell]())
  return 0
end

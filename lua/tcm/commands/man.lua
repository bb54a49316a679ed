-- tcm man: the man page, made from the definition of the command line.
local console = require("tcm.report.console")
local definition = require("tcm.cli.definition")
local help = require("tcm.cli.help")

---@param plain string
---@return string
local function roff(plain)
  return (plain:gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("`(.-)`", "\\fB%1\\fR"):gsub("^[.']", "\\&%0"))
end

---@return integer status
return function()
  local lines = {}
  local function add(...) table.move({ ... }, 1, select("#", ...), #lines + 1, lines) end

  ---@param rows [string, string][]
  local function add_terms(rows)
    for _, row in ipairs(rows) do
      add(".TP", "\\fB" .. roff(row[1]) .. "\\fR", roff(row[2]))
    end
  end

  add(('.TH TCM 1 "" "tcm %s" "User Commands"'):format(require("tcm.host.assets").version))
  add(".SH NAME", "tcm \\- " .. roff(definition.summary))
  add(
    ".SH SYNOPSIS",
    "\\fBtcm\\fR COMMAND [ARG...]",
    ".br",
    roff("`tcm` [COMMAND] `--help`"),
    ".br",
    roff("`tcm --version`")
  )
  add(".SH COMMANDS")
  for _, command in ipairs(definition.commands) do
    add(".SS " .. command.name)
    for _, usage in ipairs(help.usages(command)) do
      add(roff(("`tcm %s` %s"):format(command.name, usage):gsub(" $", "")), ".br")
    end
    lines[#lines] = ".PP"
    add(roff(command.summary .. "." .. (command.about and " " .. command.about or "")))
    add_terms(help.options(command))
  end
  add(".SH EXIT STATUS")
  add_terms(definition.statuses)
  add(".SH ENVIRONMENT")
  add_terms(definition.environment)
  add(".SH FILES")
  add_terms(definition.files)
  console.stdout:write(table.concat(lines, "\n") .. "\n")
  return 0
end

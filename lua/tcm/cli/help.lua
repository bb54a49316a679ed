-- The text of --help.
local definition = require("tcm.cli.definition")

local WIDTH = 80

local help = {}

---@param text string
---@param indent integer  the column at which it starts, and to which further lines are indented
---@return string
local function wrapped(text, indent)
  local column = indent
  return (
    text:gsub("( ?)(%S+)", function(space, word)
      column = column + #space + #word
      if column > WIDTH and space ~= "" then
        column = indent + #word
        return "\n" .. (" "):rep(indent) .. word
      end
    end)
  )
end

---@param title string
---@param rows [string, string][]
---@return string
local function section(title, rows)
  local width, lines = 0, { title }
  for _, row in ipairs(rows) do
    width = math.max(width, #row[1])
  end
  for _, row in ipairs(rows) do
    lines[#lines + 1] = "  " .. row[1] .. (" "):rep(width - #row[1] + 2) .. wrapped(row[2], width + 4)
  end
  return table.concat(lines, "\n")
end

---The ways to call a command, each without "tcm NAME".
---@param command CliCommand
---@return string[]
function help.usages(command)
  local words, operands = {}, command.operands
  if #command.options > 0 then words[1] = "[OPTION...]" end
  if operands then words[#words + 1] = (operands.required and "%s..." or "[%s...]"):format(operands.label) end
  return command.usage or { table.concat(words, " ") }
end

---Each option of a command as it is written, with its help.
---@param command CliCommand
---@return [string, string][]
function help.options(command)
  local rows = {}
  for index, option in ipairs(command.options) do
    rows[index] = { "--" .. option.flag .. (option.value and " " .. option.value or ""), option.help }
  end
  return rows
end

---@param command CliCommand
---@return string
function help.of_command(command)
  local usages = {}
  for index, usage in ipairs(help.usages(command)) do
    usages[index] = ("tcm %s %s"):format(command.name, usage):gsub(" $", "")
  end
  local parts = { "Usage: " .. table.concat(usages, "\n       "), command.summary .. "." }
  parts[#parts + 1] = command.about and wrapped(command.about, 0)
  parts[#parts + 1] = #command.options > 0 and section("Options:", help.options(command)) or nil
  return table.concat(parts, "\n\n") .. "\n"
end

---@return string
function help.of_tcm()
  local commands = {}
  for index, command in ipairs(definition.commands) do
    commands[index] = { command.name, command.summary }
  end
  return table.concat({
    "tcm: " .. definition.summary,
    "Usage: tcm COMMAND [ARG...]\n       tcm --version",
    section("Commands:", commands),
    section("Exit status:", definition.statuses),
    "Start with `tcm test` in your project. `tcm COMMAND --help` shows the options.",
  }, "\n\n") .. "\n"
end

return help

-- Completion scripts, made from the definition of the command line.
local definition = require("tcm.cli.definition")
local lists = require("tcm.lists")
local quoted = require("tcm.report.text").quoted

local completions = {}

---@param command CliCommand
---@return CliOption[]
local function options_of(command) return lists.concat(command.options, { definition.help }) end

---@param option CliOption
---@return boolean
local function takes_path(option) return option.value == "FILE" or option.value == "COMMAND=PATH" end

---@param command CliCommand
---@return boolean files  whether its operands are completed as files
---@return string? words  else the words that they may be
local function operands_of(command)
  local complete = command.operands and command.operands.complete
  return complete == "files", type(complete) == "table" and table.concat(complete, " ") or nil
end

---@param convert fun(command: CliCommand): string
---@param between string
---@return string
local function each_command(convert, between) return table.concat(lists.map(definition.commands, convert), between) end

local BASH = [=[
_tcm() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} flags= paths= values= words= files=
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    flags="--help --version" words="%s"
  else
    case ${COMP_WORDS[1]} in
%s
    esac
  fi
  if [ "$before" = = ] || [ "${paths/ $before /}" != "$paths" ]; then
    compopt -o default
  elif [ "${values/ $before /}" != "$values" ]; then
    return
  elif [ "${word:0:1}" = - ]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
  elif [ -n "$files" ]; then
    compopt -o default
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
}
complete -F _tcm tcm
]=]

---@return string
function completions.bash()
  local function case_of(command)
    local function flags(wanted)
      local chosen = lists.map(
        options_of(command),
        function(option) return wanted(option) and "--" .. option.flag or nil end
      )
      return table.concat(chosen, " ")
    end
    local files, words = operands_of(command)
    return ('      %s) flags="%s" paths=" %s " values=" %s " words="%s" files=%s ;;'):format(
      command.name,
      flags(function() return true end),
      flags(takes_path),
      flags(function(option) return option.value end),
      words or "",
      files and "yes" or ""
    )
  end
  return BASH:format(each_command(function(command) return command.name end, " "), each_command(case_of, "\n"))
end

local ZSH = [=[
#compdef tcm
_tcm() {
  if ((CURRENT == 2)); then
    local -a names=(
      %s
    )
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
%s
  esac
}
if [ "$funcstack[1]" = _tcm ]; then _tcm "$@"; else compdef _tcm tcm; fi
]=]

---@return string
function completions.zsh()
  ---@param option CliOption
  local function spec_of(option)
    local help = option.help:gsub("[%[%]\\]", "\\%0")
    if not option.value then return quoted(("--%s[%s]"):format(option.flag, help)) end
    return quoted(("*--%s=[%s]:%s:%s"):format(option.flag, help, option.value, takes_path(option) and "_files" or " "))
  end
  local function case_of(command)
    local specs = lists.map(options_of(command), spec_of)
    local files, words = operands_of(command)
    specs[#specs + 1] = files and "'*:file:_files'" or words and ("'*:name:(%s)'"):format(words) or nil
    return ("    %s) _arguments \\\n      %s ;;"):format(command.name, table.concat(specs, " \\\n      "))
  end
  local names = each_command(function(command) return quoted(command.name .. ":" .. command.summary) end, "\n      ")
  return ZSH:format(names, each_command(case_of, "\n"))
end

---@return string
function completions.fish()
  local lines = { "complete -c tcm -f", "complete -c tcm -n __fish_use_subcommand -l version -d 'Show the version'" }
  local function add(format, ...) lines[#lines + 1] = "complete -c tcm -n " .. format:format(...) end
  for _, command in ipairs(definition.commands) do
    local inside = ("'contains -- %s (commandline -opc)[2]'"):format(command.name)
    add("__fish_use_subcommand -a %s -d %s", command.name, quoted(command.summary))
    for _, option in ipairs(options_of(command)) do
      local value = takes_path(option) and " -r -F" or option.value and " -x" or ""
      add("%s -l %s%s -d %s", inside, option.flag, value, quoted(option.help))
    end
    local files, words = operands_of(command)
    if files or words then add("%s %s", inside, words and "-a " .. quoted(words) or "-F") end
  end
  return table.concat(lines, "\n") .. "\n"
end

return completions

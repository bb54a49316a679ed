-- Turns the arguments into a command and its options, by the definition.
local definition = require("tcm.cli.definition")
local errors = require("tcm.errors")

local MAX_SECONDS = 1e9

---@param text string
---@return string?
local function absolute(text) return text ~= "" and require("tcm.path").resolve(require("luv").cwd(), text) or nil end

---@param digits? string
---@return integer?
local function whole(digits) return digits and digits:find("^%d+$") and math.tointeger(tonumber(digits)) or nil end

---For each kind of value: what it must be, and a reader that gives nil for anything else.
---@type table<string, { wants: string, read: fun(text: string, earlier: any): any }>
local VALUES = {
  FILE = { wants = "a file's path", read = absolute },
  N = { wants = "a whole number", read = whole },
  SECONDS = {
    wants = "a number of seconds above 0",
    read = function(text)
      local seconds = text:find("^[%d.]+$") and tonumber(text)
      return seconds and seconds > 0 and math.min(seconds, MAX_SECONDS) or nil
    end,
  },
  ["I/N"] = {
    wants = "I/N, with I from 1 to N",
    read = function(text) return require("tcm.shard").parse(text) end,
  },
  ["COMMAND=PATH"] = {
    wants = "COMMAND=PATH",
    read = function(text, builds)
      local command, place = text:match("^([^=]+)=(.+)$")
      if command then
        builds = builds or {}
        builds[command] = absolute(place)
        return builds
      end
    end,
  },
}

---@param name string
---@return CliCommand
local function find_command(name)
  local known = {}
  for _, command in ipairs(definition.commands) do
    known[command.name] = command
  end
  if not known[name] then
    local hint = require("tcm.cli.spelling").hint(name, known)
    local noun = name:find("^%-") and "option" or "command"
    errors.mistake("unknown %s %s%s", noun, name, hint ~= "" and hint or "; `tcm --help` lists the commands")
  end
  return known[name]
end

---@param command CliCommand
---@param flag string  with its dashes
---@return CliOption
local function find_option(command, flag)
  local known = { ["--help"] = definition.help, ["-h"] = definition.help }
  for _, option in ipairs(command.options) do
    known["--" .. option.flag] = option
  end
  if not known[flag] then
    local hint = require("tcm.cli.spelling").hint(flag, known)
    errors.mistake("unknown option %s%s", flag, hint ~= "" and hint or ("; see `tcm %s --help`"):format(command.name))
  end
  return known[flag]
end

---Reads the option at `args[at]` into `options`.
---@param command CliCommand
---@param args string[]
---@param at integer
---@param options table
---@return integer last  the index of the last argument that it took
local function read_option(command, args, at, options)
  local flag, text = args[at]:match("^([^=]*)=(.*)$")
  local option = find_option(command, flag or args[at])
  local key = option.flag:gsub("-", "_")
  if not option.value then
    options[key] = not text or errors.mistake("--%s takes no value", option.flag)
    return at
  end
  local kind = VALUES[option.value]
  if not text then
    at = at + 1
    text = args[at]
    if not text or text:find("^%-%-") then errors.mistake("--%s needs %s", option.flag, kind.wants) end
  end
  options[key] = kind.read(text, options[key])
    or errors.mistake('--%s needs %s, not "%s"', option.flag, kind.wants, text)
  return at
end

---@param command CliCommand
---@param args string[]
---@return table options
local function read_arguments(command, args)
  local options, operands, rest = {}, {}, {}
  local takes = command.operands
  local at = 2
  while at <= #args do
    local word = args[at]
    if word == "--" then
      options.program = takes and takes.pass_on
      local list = command.after_dashes and rest or operands
      table.move(args, at + 1, #args, #list + 1, list)
      break
    elseif word:find("^%-.") then
      at = read_option(command, args, at, options)
    elseif takes and takes.pass_on then
      table.move(args, at, #args, 1, operands)
      break
    else
      operands[#operands + 1] = word
    end
    at = at + 1
  end
  if options.help then
    return options
  elseif not takes then
    return #operands == 0 and options
      or errors.mistake('`tcm %s` takes no argument such as "%s"', command.name, operands[1])
  elseif takes.required and #operands == 0 then
    errors.mistake("`tcm %s` needs a %s; see `tcm %s --help`", command.name, takes.label, command.name)
  end
  options[takes.key] = operands
  if command.after_dashes then options[command.after_dashes] = rest end
  return options
end

---@param args string[]  without the program's name
---@return CliCommand? command  nil for tcm's own --help and --version
---@return table options
return function(args)
  local first = args[1]
  if first == "--version" or first == "-V" then
    return nil, { version = true }
  elseif not first or first == "--help" or first == "-h" or first == "help" then
    return args[2] and find_command(args[2]) or nil, { help = true }
  end
  local command = find_command(first)
  return command, read_arguments(command, args)
end

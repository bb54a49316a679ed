-- Programs that only start another, and what a call of each stands for.
local files = require("tcm.files")
local flags = require("tcm.runners.flags")
local lists = require("tcm.lists")
local shell = require("tcm.discover.shell")
local tcm = require("tcm")

local launchers = {}

---One of `words`, `shell`, `scripts` and `workspaces`, with what the launcher adds to it.
---@class Meaning
---@field words? Word[] another command
---@field shell? string a script's text
---@field scripts? { name: string, arguments: string, folder?: string }[] scripts of the package, or of that in `folder`
---@field workspaces? string[] scripts of every workspace
---@field filters? string[] which workspaces, as pnpm would be told
---@field tasks? "turbo"|"nx" the tool that knows what those need first
---@field node_args? string[]
---@field wrapper? Word[] it has to stay in front of the command
---@field of_counts? string its call with a shell in place of the tests, which can bring it counts that Node wrote
---@field covers? boolean it is a coverage tool

---@alias Launcher fun(arguments: Word[], scope: Scope): Meaning?

---@type table<string, Launcher>
local LAUNCHERS = {}

---The name of the tool that a path into `node_modules` starts, or else the word itself.
---@param word string
---@return string
function launchers.program(word)
  local package, file = word:match("node_modules/([^/]+)/.-([^/]+)$")
  local name = file and file:gsub("%.[cm]?js$", "") or word
  if file and (name == "cli" or name == "index" or name == "bin") then name = package end
  return name == "_mocha" and "mocha" or name
end

---@param words Word[]
---@param from integer
---@return Word[]
local function tail(words, from) return table.move(words, from, #words, 1, {}) end

---Where the command starts among a wrapper's arguments. Its options can't all be known, so this goes by the programs.
---@param arguments Word[]
---@return integer?
local function start_of_command(arguments)
  for index, word in ipairs(arguments) do
    local program, previous = launchers.program(word.text), arguments[index - 1]
    local is_loaded = previous and (previous.text == "--require" or previous.text == "-i")
    local is_runner = tcm.rules.RUNNERS[program] or tcm.rules.OTHER_RUNNERS[program]
    if not is_loaded and (is_runner or launchers.find(program)) then return index end
  end
end

---@param arguments Word[]
---@return Meaning
local function rest(arguments) return { words = arguments } end
LAUNCHERS["cross-env"], LAUNCHERS.exec, LAUNCHERS.time, LAUNCHERS.corepack = rest, rest, rest, rest

function LAUNCHERS.env(arguments, scope)
  if arguments[1] and not arguments[1].text:find("^%-") then return rest(arguments) end
  return launchers.wrapper("env")(arguments, scope)
end

LAUNCHERS["cross-env-shell"] = function(arguments)
  local parts = lists.map(
    arguments,
    function(word) return word.text:find("^[%w_]+=%S*$") and ("export %s;"):format(word.raw) or word.text end
  )
  return { shell = table.concat(parts, " ") }
end

function LAUNCHERS.sh(arguments)
  return #arguments == 2 and arguments[1].text:find("^%-%a*c$") and { shell = arguments[2].text } or nil
end
LAUNCHERS.bash = LAUNCHERS.sh

function LAUNCHERS.node(arguments)
  local options, others = flags.parse(shell.texts(arguments), flags.NODE, true)
  local words, script = tail(arguments, #arguments - #others + 1), flags.value(options, "--run")
  if script then
    return { scripts = { { name = script, arguments = shell.raw(words) } } }
  elseif flags.value(options, "--test") then
    return { words = lists.concat({ shell.word("node:test") }, arguments) }
  elseif others[1] and others[1]:find("node_modules/") then
    return { words = words, node_args = flags.words(options) }
  end
end

function LAUNCHERS.tsx(arguments)
  local options, others = flags.parse(shell.texts(arguments), lists.merge(flags.NODE, { ["--tsconfig"] = true }), true)
  local tsconfig = flags.value(options, "--tsconfig")
  local for_node = lists.filter(options, function(o) return o.name ~= "--tsconfig" and o.name ~= "--no-cache" end)
  local start = lists.concat(
    { tsconfig and "TSX_TSCONFIG_PATH=" .. tsconfig },
    { "node", "--import", "tsx" },
    flags.words(for_node)
  )
  return { words = lists.concat(lists.map(start, shell.word), tail(arguments, #arguments - #others + 1)) }
end

LAUNCHERS["ts-node"] = function(arguments)
  local options, others = flags.parse(shell.texts(arguments), tcm.set("-P --project -r --require"), true)
  local project, unchecked = flags.value(options, "-P", "--project"), flags.value(options, "-T", "--transpile-only")
  local required = flags.named(options, "-r", "--require")
  if #options > #required + (project and 1 or 0) + (unchecked and 1 or 0) then return nil end
  local start = lists.concat(
    { project and "TS_NODE_PROJECT=" .. project },
    { "node", "--require", "ts-node/register" .. (unchecked and "/transpile-only" or "") },
    flags.words(required)
  )
  return { words = lists.concat(lists.map(start, shell.word), tail(arguments, #arguments - #others + 1)) }
end

function LAUNCHERS.glob(arguments, scope)
  local options, patterns = flags.parse(shell.texts(arguments), tcm.set("-c --cmd -i --ignore"))
  local command = shell.commands(flags.value(options, "-c", "--cmd") or "", function(name) return scope.env[name] end)()
  local globs = lists.map(patterns, function(text) return { text = text, raw = shell.quote(text), pattern = text } end)
  return command and { words = lists.concat(command.words, globs) }
end

function LAUNCHERS.xargs(arguments)
  local source, words = arguments[1], tail(arguments, 2)
  local options, command = flags.parse(shell.texts(words), tcm.set("-n -L -P"), true)
  if not (source and source.computed) or #flags.named(options, "-0", "-I", "-i") > 0 then return nil end
  local program = command[1] and launchers.program(command[1])
  local may_test = tcm.rules.RUNNERS[program] or program and launchers.find(program)
  return may_test and { words = lists.concat(tail(words, #words - #command + 1), { source }) } or nil
end

function LAUNCHERS.find(arguments, scope)
  local last = #arguments
  for index, word in ipairs(arguments) do
    if word.text == "-exec" and index < last and arguments[last - 1].text == "{}" then
      local source = ("$(find %s)"):format(shell.raw(table.move(arguments, 1, index - 1, 1, {})))
      local found = { text = source, raw = source, computed = true }
      return LAUNCHERS.xargs(table.move(arguments, index + 1, last - 2, 2, { found }), scope)
    end
  end
end

function LAUNCHERS.c8(arguments)
  local start = start_of_command(arguments)
  if not start then return nil end
  local options = shell.raw(table.move(arguments, 1, start - 1, 1, {}))
  return { words = tail(arguments, start), covers = true, of_counts = ("c8 %s sh"):format(options) }
end

---The modules that nyc's configuration loads into each process.
---@param package Package
---@return string[]
local function required_by_nyc(package)
  local settings = package.manifest.nyc
  for _, name in ipairs { "/.nycrc.json", "/.nycrc" } do
    if files.type(package.folder .. name) then settings = require("tcm.json").read(package.folder .. name) end
  end
  local modules = type(settings) == "table" and settings.require or {}
  return type(modules) == "table" and modules or { modules }
end

function LAUNCHERS.nyc(arguments, scope)
  local start = start_of_command(arguments)
  if not start then return nil end
  local options = flags.parse(table.move(shell.texts(arguments), 1, start - 1, 1, {}), tcm.set("-i --require"))
  local modules = lists.concat(required_by_nyc(scope.package), flags.values(options, "-i", "--require"))
  local node_args = lists.map(modules, function(module) return "--require=" .. module end)
  return { words = tail(arguments, start), node_args = node_args, covers = true }
end

function LAUNCHERS.istanbul(arguments)
  local words = lists.filter(arguments, function(word) return word.text ~= "--" end)
  local start = start_of_command(words)
  local file = lists.find(words, function(word) return word.text:find("^[^-].*%.js$") end)
  local command = start and tail(words, start) or file and { shell.word("node"), file }
  return command and { words = command, covers = true }
end

---@param program string
---@return Launcher
function launchers.wrapper(program)
  return function(arguments)
    local start = start_of_command(arguments)
    return start
      and { words = tail(arguments, start), wrapper = table.move(arguments, 1, start - 1, 2, { shell.word(program) }) }
  end
end

---@param program string
---@return Launcher?
function launchers.find(program)
  if tcm.rules.WRAPPERS[program] then return launchers.wrapper(program) end
  return LAUNCHERS[program] or require("tcm.discover.managers")[program]
end

return launchers

-- Follows a package's script through the scripts and launchers that it calls, down to the programs that do the work.
local errors = require("tcm.errors")
local files = require("tcm.files")
local launchers = require("tcm.discover.launchers")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")
local shell = require("tcm.discover.shell")

local script = {}

local MAX_DEPTH, MAX_COMMANDS = 32, 2000
local SHELL_SETTINGS = lists.set { ".", "set", "unset", "ulimit", "umask" }
local EXEC = 'exec "$@"'

---All that the commands before a command, and those around it, have set up.
---@class Scope
---@field codebase Codebase
---@field package Package
---@field script string the name of the script that it stands in
---@field folder string
---@field env table<string, string> over tcm's own
---@field variables table<string, string> those of them that scripts set
---@field wrapper string[]
---@field node_args string[]
---@field covering? string the shell text of the coverage tool that it runs under
---@field of_counts? string the same for counts that Node has written, if the tool can report those
---@field prelude string the same, as shell text
---@field depth integer
---@field read { commands: integer }

---@class Step: Scope
---@field argv string[] the program, by its name, and its arguments; none if the command is beyond tcm
---@field words Word[] the same
---@field raw string as it was written
---@field shell string shell text that runs it from the folder of the first script's package
---@field background? boolean
---@field parts? Step[] what it calls, if it has to be run as a whole
---@field workspaces? string[] it runs these scripts of every workspace
---@field filters? string[] or only of those
---@field tasks? "turbo"|"nx"

---@param scope Scope
---@return fun(name: string): string?
local function variables_of(scope)
  return function(name) return scope.env[name] or os.getenv(name) end
end

---Leaves to a shell in front of each command what only a shell can do.
---@param scope Scope
---@param text string
local function leave_to_shell(scope, text)
  local wrapper = lists.concat(scope.wrapper)
  if wrapper[#wrapper] ~= "sh" then wrapper = lists.concat(wrapper, { "sh", "-c", EXEC, "sh" }) end
  wrapper[#wrapper - 1] = ("%s%s && %s"):format(wrapper[#wrapper - 1]:sub(1, -#EXEC - 1), text, EXEC)
  scope.wrapper = wrapper
end

---@param scope Scope
---@param word Word
---@return boolean was_assignment
local function assign(scope, word)
  local name, value = word.text:match("^([%a_][%w_]*)=(.*)")
  if not name then return false end
  scope.prelude = ("%sexport %s && "):format(scope.prelude, word.raw)
  if word.computed then
    leave_to_shell(scope, "export " .. word.raw)
  else
    scope.env = lists.merge(scope.env, { [name] = value })
    scope.variables = lists.merge(scope.variables, { [name] = value })
  end
  return true
end

---Applies a command that changes the shell itself.
---@param scope Scope
---@param words Word[]
---@return boolean applied
local function apply_builtin(scope, words)
  local program = words[1] and words[1].text
  if program == "cd" and #words == 2 and not words[2].computed then
    scope.folder = path.resolve(scope.folder, words[2].text)
    scope.env = lists.merge(scope.env, { PWD = scope.folder })
    scope.prelude = ("%s%s && "):format(scope.prelude, shell.raw(words))
  elseif SHELL_SETTINGS[program] then
    -- Without an option, `set` is meant for Windows, and does nothing that lasts.
    if program ~= "set" or shell.raw(words):find("^set [-+]") then leave_to_shell(scope, shell.raw(words)) end
    scope.prelude = ("%s%s && "):format(scope.prelude, shell.raw(words))
  elseif
    program == "export" or (program and not lists.find(words, function(w) return not w.raw:find("^[%w_]+=") end))
  then
    for _, word in ipairs(words) do
      assign(scope, word)
    end
  else
    return false
  end
  return true
end

---The scope in which `npm run` starts a script.
---@param outer Scope
---@param package Package
---@param name string
---@return Scope
local function enter(outer, package, name)
  local is_same = package == outer.package and outer.depth > 0
  local own = is_same and { PWD = package.folder, npm_lifecycle_event = name } or packages.environment(package, name)
  local scope = lists.merge(outer, { package = package, script = name, folder = package.folder })
  scope.env = lists.merge(outer.env, own)
  if outer.folder ~= package.folder then
    scope.prelude = ("%scd %s && "):format(scope.prelude, shell.quote(package.folder))
  end
  if not is_same and outer.depth > 0 then scope.prelude = scope.prelude .. 'PATH="$PWD/node_modules/.bin:$PATH" && ' end
  return scope
end

local follow

---The steps of a script, between those of its `pre` and `post` scripts.
---@param outer Scope
---@param package Package
---@param name string
---@param arguments string
---@return Step[]
local function call(outer, package, name, arguments)
  local steps = {}
  for _, each in ipairs { "pre" .. name, name, "post" .. name } do
    local text = packages.script(package, each)
    if text then
      steps =
        lists.concat(steps, follow(each == name and text .. " " .. arguments or text, enter(outer, package, each)))
    end
  end
  return steps
end

---The steps of the scripts that a launcher calls, or nil if tcm can't find one.
---@param scripts { name: string, arguments: string, folder?: string }[]
---@param scope Scope
---@return Step[]?
local function call_all(scripts, scope)
  local steps = {}
  for _, called in ipairs(scripts) do
    local folder, package = path.resolve(scope.folder, called.folder or "."), scope.package
    if not files.type(folder) then return nil end
    if folder ~= package.folder and files.type(folder .. "/package.json") then
      local inside = path.inside(scope.codebase.root, folder)
      if not inside then return nil end
      package = packages.open(scope.codebase, inside)
    end
    if not packages.script(package, called.name) then return nil end
    steps = lists.concat(steps, call(scope, package, called.name, called.arguments))
  end
  return steps
end

---@param command ShellCommand
---@param outer Scope
---@return Step[]
local function steps_of(command, outer)
  local step = lists.merge(outer, { raw = command.raw, background = command.background })
  step.shell = outer.prelude == "" and command.raw or ("(%s%s)"):format(outer.prelude, command.raw)
  if command.dressed then step.shell = "(" .. step.shell .. ")" end
  local words = command.words
  ---@type Meaning?
  local meaning = { words = words, shell = command.group }
  while meaning and meaning.words and not meaning.shell do
    words = lists.concat(meaning.words)
    while words[1] and assign(step, words[1]) do
      table.remove(words, 1)
    end
    local launcher = words[1] and launchers.find(launchers.program(words[1].text))
    meaning = launcher and launcher(table.move(words, 2, #words, 1, {}), step)
    if meaning then
      step.wrapper = lists.concat(step.wrapper, shell.texts(meaning.wrapper or {}))
      step.node_args = lists.concat(step.node_args, meaning.node_args or {})
      if meaning.covers and not step.covering then
        step.covering, step.of_counts =
          step.shell, meaning.of_counts and ("(%s%s)"):format(step.prelude, meaning.of_counts)
      end
      step.workspaces, step.filters, step.tasks = meaning.workspaces, meaning.filters, meaning.tasks
    end
  end
  step.words, step.argv = words, shell.texts(words)
  step.argv[1] = words[1] and launchers.program(words[1].text)

  meaning = meaning or {}
  local parts = meaning.shell and follow(meaning.shell, step) or meaning.scripts and call_all(meaning.scripts, step)
  if parts and not (command.dressed or command.background or #step.wrapper > #outer.wrapper) then return parts end
  step.parts = parts
  return { step }
end

---@param text string
---@param outer Scope
---@return Step[]
function follow(text, outer)
  local scope = lists.merge(outer, { depth = outer.depth + 1 })
  local steps = {}
  for command in shell.commands(text, variables_of(scope)) do
    scope.read.commands = scope.read.commands + 1
    if scope.depth > MAX_DEPTH or scope.read.commands > MAX_COMMANDS then
      local format = "%spackage.json: the script `%s` calls itself, or has more than %d commands"
      errors.mistake(format, scope.package.prefix, scope.script, MAX_COMMANDS)
    end
    if command.dressed or not apply_builtin(scope, command.words) then
      steps = lists.concat(steps, steps_of(command, scope))
    end
  end
  return steps
end

---@param codebase Codebase
---@param package Package
---@return Scope
local function outermost(codebase, package)
  return {
    codebase = codebase,
    package = package,
    script = "test",
    folder = package.folder,
    env = {},
    variables = {},
    wrapper = {},
    node_args = {},
    prelude = "",
    depth = 0,
    read = { commands = 0 },
  }
end

---What `npm run NAME` would do in a package, in order.
---@param codebase Codebase
---@param package Package
---@param name string
---@return Step[]
function script.steps(codebase, package, name) return call(outermost(codebase, package), package, name, "") end

---The steps of shell text, as if it were the package's `test` script.
---@param codebase Codebase
---@param package Package
---@param text string
---@return Step[]
function script.steps_of(codebase, package, text)
  return follow(text, enter(outermost(codebase, package), package, "test"))
end

return script

-- What adapters share in finding files and starting processes.
local errors = require("tcm.errors")
local glob = require("tcm.glob")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")

local launch = {}

---Starts a program where and how the test script would.
---@param plan Plan|Step
---@param argv string[]
---@param env? table<string, string|false> over the plan's
---@return Launch
function launch.program(plan, argv, env)
  return { argv = lists.concat(plan.wrapper, argv), cwd = plan.folder, env = lists.merge(plan.env, env) }
end

---Starts Node with the options that the test script gives it.
---@param plan Plan
---@param args string[]
---@param env? table<string, string|false> over the plan's
---@return Launch
function launch.node(plan, args, env)
  local argv = lists.concat({ "node" }, plan.node_args, args)
  return launch.program(plan, argv, env)
end

---What a command has beyond its plan, for a recipe.
---@param plan Plan
---@param command Launch
---@return string[]
function launch.settings(plan, command)
  local variables = lists.map(
    lists.sorted_keys(command.env),
    function(name) return command.env[name] ~= plan.env[name] and ("%s=%s"):format(name, command.env[name]) or nil end
  )
  return lists.concat({ command.cwd }, variables, command.argv)
end

---The folder of a package that the plan needs.
---@param plan Plan|Step
---@param name string
---@return string
function launch.installed(plan, name)
  local folder = packages.installed(plan.folder, name)
  if not folder and packages.plug_n_play(plan.folder) then
    local question = "try { require('pnpapi').resolveToUnqualified(process.argv[1], process.cwd() + '/') } catch { '' }"
    local what = ("Yarn's search for %s in %s"):format(name, plan.package.name)
    folder = launch.ask(plan.codebase, what, launch.program(plan, { "node", "-p", question, name })):match("^(/.-)/?\n")
  end
  return folder or errors.mistake("%s is not installed, and the tests of %s need it", name, plan.package.name)
end

---The path of a file of src/runners/.
---@param name string
---@return string
function launch.glue(name) return require("tcm.assets").folder() .. "/runners/" .. name end

---A test's file, absolute.
---@param codebase Codebase
---@param test Test
---@return string
function launch.file(codebase, test)
  return codebase.world:path(test.file) --[[@as string]]
end

---Runs a command that tells something about the plan, unless all that it read is as it was.
---@param codebase Codebase
---@param name string what it does
---@param command Launch
---@return string stdout
function launch.ask(codebase, name, command)
  local answer = require("tcm.keep").command(codebase, lists.merge(command, { name = name }))
  if not answer.ok then
    errors.mistake("%s failed: %s", name, (answer.stderr .. answer.stdout):match("^%s*(.-)%s*$"))
  end
  return answer.stdout
end

---The files that match globs which may be absolute.
---@param folder string
---@param patterns string[]
---@param options? GlobOptions
---@return string[]
function launch.matches(folder, patterns, options)
  local relative = lists.map(patterns, function(pattern)
    local negation, absolute = pattern:match("^(!?)(/.*)")
    if not absolute then return pattern end
    return negation .. (path.inside(folder, absolute) or folder:sub(2):gsub("[^/]+", "..") .. absolute)
  end)
  return glob.find(folder, relative, options)
end

---Does to the script's words what the shell would do just now: unquoted globs and `$(…)`.
---@param codebase Codebase
---@param plan Plan
---@param words string[]
---@return string[]
function launch.expand(codebase, plan, words)
  local expanded = {}
  for _, text in ipairs(words) do
    local word, values = plan.unexpanded[text], { text }
    if word and word.computed then
      values = {}
      local command = launch.program(plan, { "sh", "-c", "printf '%s\\0' " .. word.raw })
      for value in launch.ask(codebase, word.raw, command):gmatch("[^\0]+") do
        table.insert(values, value)
      end
    elseif word then
      local found = launch.matches(plan.folder, { word.pattern }, { folders = true })
      values = #found > 0 and found or values
    end
    table.move(values, 1, #values, #expanded + 1, expanded)
  end
  return expanded
end

---The file that Node would load for a path in a script.
---@param plan Plan
---@param name string
---@return string
function launch.module(plan, name)
  for _, ending in ipairs { "", ".js", "/index.js", ".ts", "/index.ts" } do
    if require("tcm.files").type(path.resolve(plan.folder, name .. ending)) == "file" then return name .. ending end
  end
  return errors.mistake(
    "%spackage.json: the script `%s` names %s, which is missing",
    plan.package.prefix,
    plan.script,
    name
  )
end

return launch

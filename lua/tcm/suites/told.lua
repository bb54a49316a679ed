-- A command may tell its suite where a file of its build is, for the suite or another command to use. Against the
-- codebase's own build that looks like any path of the codebase. So what a suite used in the package's folder counts
-- as the build's too, unless it is known to be the suite's: its namespace, what that imports, and its runner's files.
-- If the command was seen to write out where it lies, or could not be watched, not even those are known to be.
local imported = require("tcm.suites.imported")
local lists = require("tcm.lists")
local names = require("tcm.names")
local path = require("tcm.path")

local OF_PATHS = lists.set { "content", "listing", "manifest", "stat", "type" }
local OF_RUNNERS = { "^%.mocharc%.", "^%.babelrc", "^babel%.config%.", "^%.swcrc$", "^tsconfig%.json$" }

---@param codebase Codebase
---@param test Test
---@param build Build
---@return fun(file: string): boolean
local function is_of_suite(codebase, test, build)
  local file = path.resolve(codebase.root, test.file)
  local home = path.resolve(codebase.root, test.namespace)
  if home == file then home = path.parent(file) end
  if path.inside(home, build.program) then home = file end
  return function(used)
    local below = path.inside(build.folder, used) or ""
    return path.inside(home, used) ~= nil or lists.find(OF_RUNNERS, function(name) return below:find(name) end) ~= nil
  end
end

---The suite's modules, and the folders on the way to them. Those that its runner's options name are among them.
---@param codebase Codebase
---@param test Test
---@param scripts Script[]
---@param is_own fun(file: string): boolean
---@return table<string, true>
local function loaded_by_suite(codebase, test, scripts, is_own)
  local options = lists.concat(test.plan.node_args, test.plan.args)
  local entries = lists.concat(
    lists.map(scripts, function(script) return is_own(script.path) and script.path or nil end),
    lists.map(options, function(word) return path.resolve(test.plan.package.folder, word:match("[^=]*$")) end)
  )
  local loaded = {}
  for file in pairs(imported(codebase, entries, scripts)) do
    for above in path.upwards(file) do
      loaded[above] = true
    end
  end
  return loaded
end

---@param codebase Codebase
---@param test Test
---@param build Build the codebase's own
---@param observed Observation
return function(codebase, test, build, observed)
  local may_have_told = observed.located or build.interpreter ~= nil
  local is_own = is_of_suite(codebase, test, build)
  local loaded = loaded_by_suite(codebase, test, observed.scripts, is_own)
  local known = lists.set(lists.map(observed.inputs, function(input) return input.kind .. " " .. input.name end))

  ---@param name string
  ---@param by_loader boolean it may have been used just to load a module
  ---@return string?
  local function name_in_build(name, by_loader)
    local file = not name:find("^[/<]") and path.resolve(codebase.root, name)
    if not file or not may_have_told and (is_own(file) or by_loader and loaded[file]) then return nil end
    local in_build, plain = names.of(codebase, file, build.command)
    return plain and in_build or nil
  end

  local inputs = lists.map(observed.own_inputs or observed.inputs, function(input)
    local name = OF_PATHS[input.kind] and name_in_build(input.name, input.kind == "type")
    return name and not known[input.kind .. " " .. name] and lists.merge(input, { name = name }) or nil
  end)
  local scripts = lists.map(observed.own_scripts or observed.scripts, function(script)
    local name = script.command ~= build.command and name_in_build(script.name, true)
    return name and lists.merge(script, { name = name }) or nil
  end)
  observed.inputs, observed.scripts = lists.concat(observed.inputs, inputs), lists.concat(observed.scripts, scripts)
end

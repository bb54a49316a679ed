-- Makes the record of a suite one that can be asked of any build.
--
-- The codebase's own build lies in the package's folder, where the suite runs too. So a path that the command used
-- may have come from where the command lies, and be elsewhere in another build, or from the suite, and stay put.
-- Such a path counts under both names (tcm.names). Only a module that the command's entry point imports, by relative
-- paths all the way, is known to belong to the build alone. tcm.suites.told does the like for the suite's own paths.
local dependencies = require("tcm.dependencies")
local imported = require("tcm.suites.imported")
local lists = require("tcm.lists")
local names = require("tcm.names")
local path = require("tcm.path")
local told = require("tcm.suites.told")

local observation = {}

---An unpacked build lies in the state folder, so it may find a package that was installed only in another worktree.
---@param codebase Codebase
---@param inputs Dependency[]
---@return string? path
local function stray_package(codebase, inputs)
  for _, input in ipairs(inputs) do
    local file = input.kind == "content" and codebase.world:path(input.name) or ""
    local home = file:match("^(.-)/node_modules/")
    if home and path.inside(home, codebase.state_dir) and not path.inside(home, codebase.root) then return file end
  end
end

---@param codebase Codebase
---@param build Build
---@param scripts Script[] those of the build that ran
---@param observed Observation
---@return boolean? is_own it is the codebase's own
local function depend_on(codebase, build, scripts, observed)
  table.insert(observed.inputs, dependencies.of(codebase, "build", build.command))
  if build.foreign then
    table.insert(observed.doubts, { reason = "foreign_build", subject = build.foreign })
  elseif path.inside(codebase.state_dir .. "/made", build.program) then
    local stray = stray_package(codebase, observed.inputs)
    if stray then table.insert(observed.doubts, { reason = "stray_package", subject = stray }) end
  else
    local reached = imported(codebase, { build.program }, scripts)
    for _, script in ipairs(lists.filter(scripts, function(script) return not reached[script.path] end)) do
      table.insert(observed.scripts, lists.merge(script, { name = (names.of(codebase, script.path)) }))
    end
    return true
  end
end

---@param codebase Codebase
---@param test Test
---@param observed Observation
---@return boolean idle it executed nothing of its command's build
function observation.complete(codebase, test, observed)
  local idle, own = true, {}
  for command, build in pairs(codebase.builds) do
    local function is_of_build(used) return path.inside("<" .. command .. ">", used.name) end
    -- A program that is not Node's, or that ran without coverage, is among the inputs.
    local function is_program(input)
      local file = input.kind == "content" and codebase.world:path(input.name)
      return file == build.program
    end
    local scripts, inputs = lists.filter(observed.scripts, is_of_build), lists.filter(observed.inputs, is_of_build)
    if command == test.command then idle = not (scripts[1] or lists.find(inputs, is_program)) end
    local is_used = command == test.command or scripts[1] or inputs[1]
    if is_used and depend_on(codebase, build, scripts, observed) then table.insert(own, build) end
  end
  for _, build in ipairs(own) do
    told(codebase, test, build, observed)
  end
  return idle
end

return observation

-- Makes the record of a suite one that can be asked of any build.
--
-- The codebase's own build lies in the package's folder, where the suite runs too. So a path that the command used
-- may have come from where the command lies, and be elsewhere in another build, or from the suite, and stay put.
-- Such a path counts under both names (tcm.names). Only a module that the command's entry point imports, by relative
-- paths all the way, is known to belong to the build alone.
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")
local names = require("tcm.names")
local path = require("tcm.path")

local observation = {}

local IMPORTS = { "%f[%w]require%s*%(", "%f[%w]import%s*%(?", "%f[%w]from" }
local ENDINGS = { "", ".js", "/index.js" }

---The paths of the scripts that the entry point leads to.
---@param codebase Codebase
---@param build Build
---@param scripts Script[]
---@return table<string, true>
local function imported(codebase, build, scripts)
  ---@type table<string, Script[]>
  local by_path = lists.group(scripts, function(script) return script.path end)
  local reached = {}
  ---@param file string
  local function visit(file)
    if reached[file] or not by_path[file] then return end
    reached[file] = true
    local text = codebase.world:read(by_path[file][1].name) or ""
    for _, import in ipairs(IMPORTS) do
      for specifier in text:gmatch(import .. "%s*['\"](%.[^'\"\n]*)['\"]") do
        local base = path.resolve(path.parent(file), specifier)
        visit(base .. (lists.find(ENDINGS, function(ending) return by_path[base .. ending] end) or ""))
      end
    end
  end
  visit(build.program)
  return reached
end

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
local function depend_on(codebase, build, scripts, observed)
  table.insert(observed.inputs, dependencies.of(codebase, "build", build.command))
  if build.foreign then
    table.insert(observed.doubts, { reason = "foreign_build", subject = build.foreign })
  elseif path.inside(codebase.state_dir .. "/made", build.program) then
    local stray = stray_package(codebase, observed.inputs)
    if stray then table.insert(observed.doubts, { reason = "stray_package", subject = stray }) end
  else
    local reached = imported(codebase, build, scripts)
    for _, script in ipairs(lists.filter(scripts, function(script) return not reached[script.path] end)) do
      table.insert(observed.scripts, lists.merge(script, { name = (names.of(codebase, script.path)) }))
    end
  end
end

---@param codebase Codebase
---@param test Test
---@param observed Observation
---@return boolean idle it executed nothing of its command's build
function observation.complete(codebase, test, observed)
  local idle = true
  for command, build in pairs(codebase.builds) do
    local function is_of_build(used) return path.inside("<" .. command .. ">", used.name) end
    -- A program that is not Node's, or that ran without coverage, is among the inputs.
    local function is_program(input)
      local file = input.kind == "content" and codebase.world:path(input.name)
      return file == build.program
    end
    local scripts, inputs = lists.filter(observed.scripts, is_of_build), lists.filter(observed.inputs, is_of_build)
    if command == test.command then idle = not (scripts[1] or lists.find(inputs, is_program)) end
    if command == test.command or scripts[1] or inputs[1] then depend_on(codebase, build, scripts, observed) end
  end
  return idle
end

return observation

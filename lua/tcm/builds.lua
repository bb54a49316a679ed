-- The scripts that come before tests. Each is kept while what it read and wrote is unchanged.
local errors = require("tcm.errors")
local packages = require("tcm.packages")

local builds = {}

---@param codebase Codebase
---@param step Preparation
local function run(codebase, step)
  local argv = { "/bin/sh", "-c", step.script }
  local done =
    require("tcm.keep").command(codebase, { name = step.name, argv = argv, cwd = step.folder, env = step.env })
  if done.ok then return end
  local output = (done.stdout .. done.stderr):gsub("\n$", "")
  if output ~= "" then require("tcm.events").emit { type = "output", text = output } end
  errors.mistake("%s failed with exit status %d", step.name, done.code)
end

---Runs `pretest`, and the steps of `scripts.test` before the runner.
---@param codebase Codebase
---@param plans Plan[]
function builds.before(codebase, plans)
  local done = {}
  for _, plan in ipairs(plans) do
    for _, step in ipairs(plan.before) do
      if not done[step] then run(codebase, step) end
      done[step] = true
    end
  end
end

---@type table<string, Task> by folder, while they run
local under_way = {}

---Runs a package's `build` script, if it has one, as `npm run build` would.
---@param codebase Codebase
---@param package Package
function builds.package(codebase, package)
  if not packages.script(package, "build") then return end
  local task = under_way[package.folder]
  if task and not task.ended.values then return task:join() end

  -- One step, so that what `prebuild` removes and `build` makes again counts as made.
  local scripts = {}
  for _, name in ipairs { "prebuild", "build", "postbuild" } do
    local script = packages.script(package, name)
    if script and script:find("%S") then
      table.insert(scripts, ("(export npm_lifecycle_event=%s\n%s\n)"):format(name, script))
    end
  end
  under_way[package.folder] = require("tcm.async").spawn(run, codebase, {
    name = "the build of " .. package.name,
    script = table.concat(scripts, " && "),
    folder = package.folder,
    env = packages.environment(package, "build"),
  })
  under_way[package.folder]:join()
end

return builds

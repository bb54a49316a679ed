-- The scripts that come before tests. Each is kept while what it read and wrote is unchanged.
local errors = require("tcm.errors")
local lists = require("tcm.lists")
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

---@type { step: Preparation, task: Task }[] under way or waiting, in order
local queue = {}

---Stages that run side by side share a step that both ask for, and take turns at steps in one folder.
---@param codebase Codebase
---@param step Preparation
local function run_in_turn(codebase, step)
  local earlier = lists.filter(queue, function(other) return other.step.folder == step.folder end)
  local same = lists.find(earlier, function(other) return other.step.name == step.name end)
  if same then return same.task:join() end
  local entry = { step = step }
  table.insert(queue, entry)
  entry.task = require("tcm.async").spawn(function()
    local _ <close> = setmetatable({}, {
      __close = function()
        queue = lists.filter(queue, function(other) return other ~= entry end)
      end,
    })
    if earlier[1] then earlier[#earlier].task.ended:wait() end
    run(codebase, step)
  end)
  entry.task:join()
end

---Waits until no script is under way, since it may be removing what is about to be read.
function builds.settle()
  while queue[1] do
    queue[1].task.ended:wait()
  end
end

---Runs `pretest`, and the steps of `scripts.test` before the runner.
---@param codebase Codebase
---@param plans Plan[]
function builds.before(codebase, plans)
  local done = {}
  for _, plan in ipairs(plans) do
    for _, step in ipairs(plan.before) do
      if not done[step] then run_in_turn(codebase, step) end
      done[step] = true
    end
  end
  builds.settle()
end

---Runs a package's `build` script, if it has one, as `npm run build` would.
---@param codebase Codebase
---@param package Package
function builds.package(codebase, package)
  if not packages.script(package, "build") then return end

  -- One step, so that what `prebuild` removes and `build` makes again counts as made.
  local scripts = {}
  for _, name in ipairs { "prebuild", "build", "postbuild" } do
    local script = packages.script(package, name)
    if script and script:find("%S") then
      table.insert(scripts, ("(export npm_lifecycle_event=%s\n%s\n)"):format(name, script))
    end
  end
  run_in_turn(codebase, {
    name = "the build of " .. package.name,
    script = table.concat(scripts, " && "),
    folder = package.folder,
    env = packages.environment(package, "build"),
  })
end

return builds

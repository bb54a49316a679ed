-- The scripts that come before tests. Each is kept while what it read and wrote is unchanged.
local async = require("tcm.async")
local defer = require("tcm.defer")
local errors = require("tcm.errors")
local lists = require("tcm.lists")
local packages = require("tcm.packages")

local builds = {}

---@type { step: Preparation, task: Task }[] under way or waiting, in order
local queue = {}
---@type table<string, { step: Preparation, ended_ms: number }> by folder, the last step there, if it succeeded
local latest = {}
---@type table<Signal, true> one for each run of tests that is under way, fired at its end
local readers = {}

local function wait_for_readers()
  while next(readers) do
    next(readers):wait()
  end
end

---@param codebase Codebase
---@param step Preparation
local function run(codebase, step)
  latest[step.folder] = nil
  local done = require("tcm.keep").command(codebase, {
    name = step.name,
    argv = { "/bin/sh", "-c", step.script },
    cwd = step.folder,
    env = step.env,
    before = wait_for_readers,
  })
  latest[step.folder] = done.ok and { step = step, ended_ms = async.now() } or nil
  if done.ok then return end
  local output = (done.stdout .. done.stderr):gsub("\n$", "")
  if output ~= "" then require("tcm.events").emit { type = "output", text = output } end
  errors.mistake("%s failed with exit status %d", step.name, done.code)
end

---Begins a request of the running task. A step that ends from now on serves it, however often it needs that step.
function builds.ask_anew() async.context().asked_ms = async.now() end

---Stages that run side by side share a step that both ask for, and take turns at steps in one folder.
---@param codebase Codebase
---@param step Preparation
local function run_in_turn(codebase, step)
  local function is_same(other) return other.step.name == step.name and other.step.script == step.script end
  local earlier = lists.filter(queue, function(other) return other.step.folder == step.folder end)
  local same, last = lists.find(earlier, is_same), latest[step.folder]
  if same then return same.task:join() end
  if last and not earlier[1] and is_same(last) and last.ended_ms > (async.context().asked_ms or 0) then return end
  local entry = { step = step }
  table.insert(queue, entry)
  entry.task = async.spawn(function()
    local _ <close> = defer(function()
      queue = lists.filter(queue, function(other) return other ~= entry end)
    end)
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

---Waits for the scripts under way. Until the result is closed, any other that has to run waits in its turn.
---@return table
function builds.hold()
  builds.settle()
  local ended = async.signal()
  readers[ended] = true
  return defer(function()
    readers[ended] = nil
    ended:fire()
  end)
end

---Runs `pretest`, and the steps of `scripts.test` before the runner.
---@param codebase Codebase
---@param plans Plan[]
function builds.before(codebase, plans)
  builds.ask_anew()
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

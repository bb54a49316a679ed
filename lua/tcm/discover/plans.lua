-- From each package's manifest to plans: which runner is called, how, and what has to run first.
local errors = require("tcm.errors")
local events = require("tcm.events")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local preparations = require("tcm.discover.preparations")
local runners = require("tcm.runners")
local script = require("tcm.discover.script")
local tcm = require("tcm")

local FROM_STEP = tcm.set("codebase package script folder node_args wrapper env variables covering of_counts")

---One call of a runner. Its adapter may add fields.
---@class Plan
---@field runner Runner
---@field codebase Codebase
---@field package Package
---@field script string the script that calls the runner
---@field folder string where its tests run
---@field args string[]
---@field node_args string[]
---@field wrapper string[] what stays in front of each command
---@field env table<string, string|false> over tcm's own
---@field variables table<string, string> those of them that scripts set
---@field unexpanded table<string, Word> arguments that `launch.expand` has to work out
---@field before Preparation[] shared by the plans of a package
---@field left_out string[] the steps of the package's script that only check
---@field globs? string[] `tcm.tests`
---@field unknown? string[] the words of the runner that tcm doesn't know
---@field guessed? boolean no script names its runner
---@field narrowed? boolean by arguments after `--`
---@field serial? boolean|string its runner would run one file at a time
---@field covered_files? integer how many files it has, if its runner is to report their coverage
---@field type_tests? table<string, true> by path: the files that its runner gives to a checker of types
---@field covering? string the shell text that runs it with coverage
---@field coverage? CoverageRun all that its package's script does for a coverage report
---@field company? Company its files, if its runner would run them in one process
---@field settings? string[] more for the recipe
---@field recipe string a hash of all that says how its tests are run
---@field [string] any

---@param step Step
---@param options table
---@return Plan?
local function plan_of(step, options)
  local extra = options.runner_args or {}
  if step.parts or not step.argv[1] then return nil end
  local runner, fields =
    runners.recognize(extra[1] and lists.merge(step, { argv = lists.concat(step.argv, extra) }) or step)
  if not runner then return nil end
  local plan = { runner = runner, args = lists.concat({ table.unpack(step.argv, 2) }, extra), unexpanded = {} }
  for field in pairs(FROM_STEP) do
    plan[field] = step[field]
  end
  for _, word in ipairs(step.words) do
    plan.unexpanded[word.text] = (word.pattern or word.computed) and word or nil
  end
  plan.narrowed = #extra > 0 or nil
  return lists.merge(plan, fields)
end

---@param step Step
---@return string[] scripts those of the workspaces' that it calls, and that run tests
local function delegated(step) return lists.filter(step.workspaces or {}, tcm.rules.is_test_script) end

---@param step Step
---@return boolean
local function holds_runner(step)
  if step.parts then return lists.find(step.parts, holds_runner) ~= nil end
  local plan = plan_of(step, {})
  return (delegated(step)[1] or plan and (not plan.main or tcm.rules.is_test_script(plan.main))) and true or false
end

---Opens the steps that hold a runner. The others stay whole, with their pipes and wrappers.
---@param steps Step[]
---@param all? Step[]
---@return Step[]
local function opened(steps, all)
  all = all or {}
  for _, step in ipairs(steps) do
    if step.parts and holds_runner(step) then
      opened(step.parts, all)
    else
      all[#all + 1] = step
    end
  end
  return all
end

---@param step Step
---@param after_tests boolean
---@return boolean
local function only_checks(step, after_tests)
  if not step.parts then return step.argv[1] ~= nil and tcm.rules.only_checks(step.argv, after_tests) end
  return not lists.find(step.parts, function(part) return not only_checks(part, after_tests) end)
end

---Before a real runner, `node test/fixtures.js` more likely prepares, so there the name has to leave no doubt.
---@param name string
---@param precedes_runner boolean
---@return boolean
local function is_test_file(name, precedes_runner)
  local stem = "/" .. name:gsub("%.[cm]?[jt]s$", "")
  local is_plain = stem:find("[/.]test$") or stem:find("%.spec$")
  return (is_plain or not precedes_runner) and tcm.rules.is_test_script(name)
end

---Finds the steps that run tests. `node FILE` is one by the file's name.
---@param steps Step[]
---@param options table
---@return table<Step, Plan>
---@return integer last the place of the last step that runs tests, or 0
local function find_runners(steps, options)
  local plans, last, has_runner = {}, 0, false
  for index = #steps, 1, -1 do
    local step = steps[index]
    local plan = plan_of(step, options)
    if plan and plan.main and not is_test_file(plan.main, has_runner) then plan = nil end
    if plan or delegated(step)[1] then
      plans[step], last = plan, math.max(last, index)
      has_runner = has_runner or not (plan and plan.main)
    end
  end
  return plans, last
end

---Where no step is known to run tests: the place of the one that most likely does, or 0.
---@param steps Step[]
---@param name string the script
---@return integer
local function guess_runner(steps, name)
  local guess = 0
  for index, step in ipairs(steps) do
    local is_main = step.script ~= "pre" .. name and step.script ~= "post" .. name
    if tcm.rules.OTHER_RUNNERS[step.argv[1]] then return index end
    if is_main and not step.background and not only_checks(step, true) then guess = index end
  end
  return guess
end

---The plan of a package whose script names no runner that tcm knows.
---@param codebase Codebase
---@param package Package
---@param step? Step the runner that it doesn't know
---@param options table
---@return Plan
local function default_plan(codebase, package, step, options)
  local scope = step or script.steps_of(codebase, package, "node")[1]
  local plan = assert(plan_of(lists.merge(scope, { argv = { "node" }, parts = false }), {}))
  plan.args, plan.narrowed = options.runner_args or {}, options.runner_args and options.runner_args[1] and true
  plan.guessed, plan.unknown = true, lists.concat(step and step.argv or {}, plan.args)
  plan.unknown_step = step and step.argv[1] ~= "tcm" and step.raw or nil
  return plan
end

---The plans that `tcm.runner` leaves: those found for that runner, or else one without options.
---@param codebase Codebase
---@param package Package
---@param found Plan[]
---@param options table
---@return Plan[]
local function with_chosen_runner(codebase, package, found, options)
  local name = package.manifest.tcm.runner
  local runner = runners.named(name)
  if not runner then
    local known = table.concat(lists.sorted_keys(tcm.rules.RUNNERS), ", ")
    errors.mistake("%spackage.json: `tcm.runner` is %s, which is not one of %s", package.prefix, name, known)
  end
  local same = lists.filter(found, function(plan) return plan.runner.name == name end)
  if same[1] then return same end
  local step = lists.merge(script.steps_of(codebase, package, "node")[1], { argv = { name } })
  return { plan_of(step, options) or lists.merge(default_plan(codebase, package, nil, options), { runner = runner }) }
end

---@class Reading
---@field plans Plan[]
---@field before Preparation[]
---@field left_out string[]
---@field delegates (Step|{ chosen: table<Package, true> })[] the steps that call the workspaces' test scripts

---@param codebase Codebase
---@param package Package
---@param name string
---@param options table
---@return Reading
local function read(codebase, package, name, options)
  local steps = opened(script.steps(codebase, package, name))
  local plans, last = find_runners(steps, options)
  if last == 0 then
    last = guess_runner(steps, name)
    plans = last > 0 and { [steps[last]] = plan_of(steps[last], options) } or {}
  end
  local reading, first, unknown = { plans = {}, before = {}, left_out = {}, delegates = {} }, {}, nil
  local reporters = {}
  for index, step in ipairs(steps) do
    local plan = plans[step]
    local is_after = last > 0 and index > last or last == 0 and step.script ~= "pre" .. name
    if plan then
      table.insert(reading.plans, plan)
      first[#first + 1] = plan.prepare
    elseif delegated(step)[1] then
      local chosen = require("tcm.discover.filters")(codebase, step.filters or {})
      table.insert(reading.delegates, lists.merge(step, { chosen = chosen }))
      first[#first + 1] = step.tasks and require("tcm.discover.tasks").needed_by(step)
    elseif index == last then
      unknown = step
    elseif is_after and tcm.rules.COVERAGE_TOOLS[step.argv[1]] and not step.raw:find("|", 1, true) then
      table.insert(reporters, step.shell)
    elseif only_checks(step, is_after) then
      table.insert(reading.left_out, step.parts and step.raw or step.argv[1])
    elseif is_after or step.background then
      events.warning(
        "%spackage.json: `%s` is left out: tcm can't run it as part of `%s`",
        package.prefix,
        step.raw,
        step.script
      )
    else
      table.insert(first, step.shell)
    end
  end
  reading.before[1] = first[1] and preparations.before(package, name, first)

  local settings = package.manifest.tcm or {}
  if settings.runner then
    reading.plans = with_chosen_runner(codebase, package, reading.plans, options)
  elseif not reading.plans[1] and (unknown or settings.tests or not reading.delegates[1]) then
    reading.plans[1] = default_plan(codebase, package, unknown, options)
  end
  if settings.tests then reading.plans = { lists.merge(reading.plans[1], { globs = settings.tests }) } end
  -- The script's own step would not run the manifest's tests.
  local callers = settings.tests and {} or lists.concat(reading.plans, reading.delegates)
  preparations.add_coverage(package, name, callers, reporters)
  return reading
end

---@param codebase Codebase
---@param options table
---@return Plan[]
return function(codebase, options)
  local root = read(codebase, packages.list(codebase)[1], "test", options)
  local is_root_scripted = root.delegates[1] or not root.plans[1].guessed
  local plans = {}
  ---@param reading Reading
  ---@param caller? table the root's step that hands over to it
  local function add(reading, caller)
    for _, plan in ipairs(reading.plans) do
      plan.coverage = caller and caller.coverage or plan.coverage
      plan.before = reading == root and root.before or lists.concat(root.before, reading.before)
      plan.left_out = reading == root and root.left_out or lists.concat(root.left_out, reading.left_out)
      table.insert(plans, plan)
    end
  end
  for _, package in ipairs(packages.in_build_order(codebase)) do
    local callers = lists.filter(root.delegates, function(step) return step.chosen[package] end)
    local names = lists.filter(
      root.delegates[1] and lists.concat(table.unpack(lists.map(callers, delegated))) or { "test" },
      function(name) return packages.script(package, name) end
    )
    -- Where the root's script says how tests are run, a workspace that says nothing has none of its own.
    local settings = package.manifest.tcm or {}
    local is_wanted = callers[1] or not root.delegates[1]
    if is_wanted and not names[1] and (settings.tests or settings.runner or not is_root_scripted) then
      names = { "test" }
    end
    for _, name in ipairs(lists.sorted_keys(lists.set(names))) do
      add(read(codebase, package, name, options), callers[1])
    end
  end
  add(root)
  return plans
end

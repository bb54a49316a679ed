-- Suites: the tests that run a package's commands as its users would, against one build of each.
local errors = require("tcm.errors")
local events = require("tcm.events")
local files = require("tcm.files")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")

local suites = {}

---The commands of a package's suites, by the namespaces' names in the codebase.
---@param package Package
---@param namespaces table<string, string>
local function add_namespaces(package, namespaces)
  for command, listed in pairs((package.manifest.tcm or {}).suites or {}) do
    local where = package.prefix .. "package.json: tcm.suites"
    if not packages.commands(package)[command] then
      errors.mistake("%s names %s, which is not in `bin`", where, command)
    end
    for _, namespace in ipairs(listed) do
      local below = path.inside(package.folder, path.resolve(package.folder, namespace))
      if not below or not files.type(package.folder .. "/" .. below) then
        errors.mistake("%s gives %s the namespace %s, which the package lacks", where, command, namespace)
      end
      local name = path.normalize(package.prefix .. below)
      if (namespaces[name] or command) ~= command then
        errors.mistake("%s gives %s to two commands", where, namespace)
      end
      namespaces[name] = command
    end
  end
end

---The tests of a namespace that the test script does not reach: the file itself, or those named as tests below it.
---@param codebase Codebase
---@param plans Plan[]
---@param namespace string
---@return Test[]
local function tests_in(codebase, plans, namespace)
  local package, file = packages.of(codebase, namespace .. "/"), path.resolve(codebase.root, namespace)
  local plan = lists.find(plans, function(plan) return plan.package.folder == package.folder end) or plans[#plans]
  local globs = { require("tcm.glob").escape(assert(path.inside(plan.package.folder, file))) }
  if files.type(file) == "directory" then
    globs = lists.map(require("tcm").rules.TEST_FILES, function(pattern) return globs[1] .. "/" .. pattern end)
  end
  local found =
    require("tcm.discover").tests(codebase, { lists.merge(plan, { globs = globs, source = "from `tcm.suites`" }) })
  if #found == 0 then
    events.warning("%spackage.json: tcm.suites names %s, which holds no test", package.prefix, namespace)
  end
  return found
end

---Marks the tests that are suites, and adds those that were not found. The innermost namespace decides.
---@param codebase Codebase
---@param plans Plan[]
---@param tests Test[]
---@return Test[]
function suites.tests(codebase, plans, tests)
  local namespaces = {}
  for _, package in ipairs(packages.list(codebase)) do
    add_namespaces(package, namespaces)
  end
  for _, namespace in ipairs(lists.sorted_keys(namespaces)) do
    local function is_inside(test) return namespace == "." or path.inside(namespace, test.file) end
    if not lists.find(tests, is_inside) then tests = lists.concat(tests, tests_in(codebase, plans, namespace)) end
    for _, test in ipairs(lists.filter(tests, is_inside)) do
      test.kind, test.command, test.namespace = "suite", namespaces[namespace], namespace
    end
  end
  return tests
end

---The path of the build that a command's suites are to run against, or nil for the codebase's own.
---@param codebase Codebase
---@param package Package
---@param command string
---@param options { build?: table<string, string>, pack?: string|true }
---@return string?
local function chosen_build(codebase, package, command, options)
  if options.build and options.build[command] then return options.build[command] end
  if options.pack == true or options.pack and package.prefix ~= "" then
    return require("tcm.pack").make(codebase, package)
  end
  if options.pack then
    return options.pack --[[@as string]]
  end
  local variables = require("tcm.suites.variables")
  local value = variables.of_caller(codebase, command)
  if not value then return nil end
  events.notice("%s is set, so the suites of %s run against %s", variables.name(command), command, value)
  return not value:find("/") and require("tcm.process").which(value)
    or path.resolve(assert(require("luv").cwd()), value)
end

---Builds what is needed for a package's commands.
---@param codebase Codebase
---@param package Package
---@param options table
---@return Build[]
local function builds_of(codebase, package, options)
  local build, shipped = require("tcm.suites.build"), nil
  return lists.map(lists.sorted_keys(packages.commands(package)), function(command)
    local source = chosen_build(codebase, package, command, options)
    if source then return lists.merge(build.at(codebase, package, command, source), { source = source }) end
    if not shipped then
      require("tcm.builds").package(codebase, package)
      shipped = require("tcm.shipping").prepare(codebase, package)
    end
    return build.own(package, command, shipped)
  end)
end

---@param codebase Codebase
---@param command string
---@return Package?
local function package_with(codebase, command)
  return lists.find(packages.list(codebase), function(package) return packages.commands(package)[command] end)
end

---Builds the commands of the suites among `tests`, and gives each suite its variables.
---@param codebase Codebase
---@param tests Test[]
---@param options { build?: table<string, string>, pack?: string|true } `pack` stands in for the builds not named
---@return Codebase in which the names of the builds' files lead to them
function suites.prepare(codebase, tests, options)
  for command in pairs(options.build or {}) do
    if not package_with(codebase, command) then errors.mistake("--build names %s, which is not in `bin`", command) end
  end
  local wanted = lists.filter(tests, function(test) return test.kind == "suite" end)
  if #wanted == 0 then return codebase end

  local builds, mounts = {}, {}
  local by_package, owners = lists.group(wanted, function(test) return packages.of(codebase, test.file) end)
  for _, package in ipairs(owners) do
    local built, envs = builds_of(codebase, package, options), {}
    for _, build in ipairs(built) do
      if builds[build.command] then errors.mistake("two packages with suites have a command %s", build.command) end
      builds[build.command], mounts[build.command] = build, build.folder
      for part, folder in pairs(build.shipped) do
        mounts[build.command .. ":" .. part] = folder
      end
      envs[build.command] = require("tcm.suites.variables").of(codebase, built, build.shipped)
    end
    for _, test in ipairs(by_package[package]) do
      test.env, test.build = lists.merge(test.env, envs[test.command]), builds[test.command].source
    end
  end
  local mounted = codebase:with_mounts(mounts)
  mounted.builds = builds
  return mounted
end

---Adds to what a suite was seen to do what it needs of its builds.
---@param codebase Codebase as `prepare` returned it
---@param test Test
---@param observation Observation
---@return boolean idle it executed nothing of its command's build
function suites.observed(codebase, test, observation)
  return require("tcm.suites.observation").complete(codebase, test, observation)
end

return suites

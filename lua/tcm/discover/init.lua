-- Finds a codebase's tests: first the plans, then, once what has to run first has run, their files.
local errors = require("tcm.errors")
local hash = require("tcm.host.hash")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local path = require("tcm.path")

local discover = {}

---@class Test
---@field name string
---@field file string relative to the root
---@field export? string
---@field kind "definition"|"suite"
---@field plan Plan
---@field recipe string its plan's, with its own settings
---@field settings? string[] what says how it is run, beyond its plan
---@field narrowed? boolean it would run only part of its file, so no pass stands for it
---@field history? History
---@field failed? boolean last time
---@field idle? boolean
---@field command? string
---@field namespace? string the one that makes it a suite, from the root
---@field build? string the path of its command's build, unless that is the codebase's own
---@field env? table<string, string|false>
---@field [string] any

---@param codebase Codebase
---@param options table those of `tcm test`
---@return Plan[] plans a workspace's before the root's
function discover.plans(codebase, options)
  local plans = require("tcm.discover.plans")(codebase, options)
  for _, plan in ipairs(plans) do
    if not require("tcm.process.command").which("node", plan.env.PATH or nil) then
      errors.mistake("node is not on the PATH: tcm needs Node.js to run tests")
    end
  end
  return plans
end

---A hash of lists of words, the same in every checkout. Words may hold values of the environment.
---@param codebase Codebase
---@param ... string[]
---@return string
local function recipe_of(codebase, ...)
  local texts = lists.map({ ... }, function(words) return #words .. "\0" .. table.concat(words, "\0") end)
  return hash.secret(path.without_root(table.concat(texts, "\0"), codebase.root))
end

---@param codebase Codebase
---@param plan Plan
---@return string
local function recipe_of_plan(codebase, plan)
  local variables = lists.map(
    lists.sorted_keys(plan.variables),
    function(name) return name .. "=" .. plan.variables[name] end
  )
  local head = { plan.runner.name, plan.folder, plan.script }
  local computed = lists.filter(plan.args, function(word) return (plan.unexpanded[word] or {}).computed end)
  local args = lists.concat(plan.args, launch.expand(codebase, plan, computed))
  return recipe_of(codebase, head, variables, plan.wrapper, plan.node_args, args, plan.settings or {})
end

---A plan's files, by their names in the codebase.
---@param codebase Codebase
---@param plan Plan
---@return string[]
local function files_of(codebase, plan)
  local folder, found = plan.folder, nil
  if plan.globs then
    local patterns = lists.map(plan.globs, function(pattern) return pattern:find("^!") and pattern .. "/**" or nil end)
    folder = plan.package.folder
    found = launch.matches(folder, lists.concat(plan.globs, patterns))
  end
  local inside = path.inside(codebase.root, folder)
  local prefix = inside == "." and "" or inside and inside .. "/"
  return lists.map(found or plan.runner.find(codebase, plan), function(file)
    local is_plain = prefix and not (file:find("^[./]") or file:find("/.", 1, true) or file:find("//", 1, true))
    if is_plain then return prefix .. file end
    file = path.resolve(folder, file)
    return path.inside(codebase.root, file) or file
  end)
end

---@param codebase Codebase
---@param plans Plan[]
---@return Test[]
function discover.tests(codebase, plans)
  local all, counts = {}, {}
  ---@type table<string, Plan[]> the plans that run each file
  local takers = {}
  local has_workspaces = #packages.list(codebase) > 1
  for _, plan in ipairs(plans) do
    local files = files_of(codebase, plan)
    plan.recipe = recipe_of_plan(codebase, plan)
    local tests, alone = {}, { plan }
    for _, file in ipairs(files) do
      local others = takers[file]
      -- A workspace's own plan comes first, and a file runs again only in another way.
      local is_taken = others
        and lists.find(others, function(other) return other.package ~= plan.package or other.recipe == plan.recipe end)
      local is_foreign = has_workspaces
        and plan.guessed
        and not plan.globs
        and packages.of(codebase, file).folder ~= plan.package.folder
      if not is_taken and not is_foreign then
        takers[file] = others and lists.concat(others, alone) or alone
        local name = others and ("%s (%d)"):format(file, #others + 1) or file
        tests[#tests + 1] = { name = name, file = file, kind = "definition", plan = plan, narrowed = plan.narrowed }
      end
    end
    counts[plan] = #tests
    for _, test in ipairs(plan.runner.tests and plan.runner.tests(codebase, plan, tests) or tests) do
      test.recipe = test.settings and recipe_of(codebase, { plan.recipe }, test.settings) or plan.recipe
      plan.is_ruled = plan.is_ruled or test.settings ~= nil
      all[#all + 1] = test
      if plan.coverage then plan.coverage.tests = plan.coverage.tests + 1 end
    end
  end
  require("tcm.discover.summary")(codebase, plans, counts)
  return all
end

return discover

-- Plain Node: a test is a file that is run as a program, or a function that it exports. It is also what runs the
-- tests of a package whose runner tcm doesn't know.
local exported = require("tcm.runners.exported")
local facts = require("tcm.runners.facts")
local flags = require("tcm.runners.flags")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local tcm = require("tcm")

---@type Runner
local node = {
  name = "node",

  recognize = function(step)
    local options, rest = flags.parse({ table.unpack(step.argv, 2) }, flags.NODE, true)
    if flags.value(options, "-e", "--eval", "-p", "--print", "-c", "--check", "-v", "--version") then return nil end
    return {
      node_args = lists.concat(step.node_args, flags.words(options)),
      main = table.remove(rest, 1),
      args = rest,
      -- Under that variable, node:test would take the file for part of another run.
      env = lists.merge(step.env, { NODE_TEST_CONTEXT = false }),
    }
  end,

  find = function(codebase, plan)
    if not plan.main then return launch.matches(plan.folder, tcm.rules.TEST_FILES) end
    return lists.map(launch.expand(codebase, plan, { plan.main }), function(name) return launch.module(plan, name) end)
  end,
}

---@param text string
---@return table?
local function learn(text)
  local learnt = lists.merge(exported.learn(text), { only = facts.has_only(text) })
  return next(learnt) and learnt
end

---The command that the rule gives for a file of an unknown runner.
---@param codebase Codebase
---@param plan Plan
---@param test Test
---@return Launch?
local function ruled_command(codebase, plan, test)
  if not plan.unknown then return nil end
  local file = require("tcm.path").inside(plan.folder, launch.file(codebase, test)) or launch.file(codebase, test)
  local argv = tcm.rules.command_for(file, plan.unknown)
  return argv and require("tcm.runners.custom").launch(plan, argv, "command_for")
end

function node.tests(codebase, plan, files)
  local known, tests = facts.of(codebase, files, "node", learn), {}
  for _, test in ipairs(files) do
    local learnt, ruled = known[test], ruled_command(codebase, plan, test)
    test.settings = ruled and launch.settings(plan, ruled)
    test.narrowed = test.narrowed or learnt and learnt.only and not plan.ignores_only
    local names = learnt and not ruled and exported.names(codebase, test, learnt)
    if names and names[1] then
      for _, name in ipairs(names) do
        tests[#tests + 1] = lists.merge(test, { name = test.name .. "#" .. name, export = name })
      end
    else
      tests[#tests + 1] = test
    end
  end
  return tests
end

function node.command(codebase, plan, test)
  local file = launch.file(codebase, test)
  local main = test.export and { launch.glue("exported.cjs"), file, test.export } or { file }
  local marking, env = require("tcm.runners.loaders").marking(test)
  return ruled_command(codebase, plan, test)
    or launch.node(plan, lists.concat(marking, main, launch.expand(codebase, plan, plan.args)), env)
end

function node.transform(...) return require("tcm.runners.loaders").transform(...) end

return node

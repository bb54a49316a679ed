-- Mocha. It reads its own options and finds its own files, for its configuration may be JavaScript; the answer is kept.
local company = require("tcm.runners.company")
local json = require("tcm.json")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local loaders = require("tcm.runners.loaders")

local mocha = { name = "mocha", transform = loaders.transform, together = company.together }

function mocha.recognize() return { serial = "on_failure" } end

---@param codebase Codebase
---@param plan Plan
---@param script string
---@return string[]
local function glue_with_arguments(codebase, plan, script)
  local head = { launch.glue("mocha/" .. script), launch.installed(plan, "mocha") }
  return lists.concat(head, launch.expand(codebase, plan, plan.args))
end

---@param codebase Codebase
---@param plan Plan
---@return { files: string[], preloads: string[], parallel: boolean }
local function survey(codebase, plan)
  if not plan.survey then
    local command = launch.program(plan, lists.concat({ "node" }, glue_with_arguments(codebase, plan, "survey.cjs")))
    plan.survey = json.decode(
      launch.ask(codebase, "Mocha's search for the tests of " .. plan.package.name, command):match("[^\n]*$")
    )
  end
  return plan.survey
end

function mocha.find(codebase, plan) return survey(codebase, plan).files end

function mocha.tests(codebase, plan, tests)
  local found = survey(codebase, plan)
  plan.preloads, plan.serial = found.preloads, not found.parallel and plan.serial or nil
  return company.arrange(codebase, tests, true)
end

function mocha.command(codebase, plan, test)
  local marking, env = loaders.marking(test)
  env.TCM_COMPANY = company.settings(codebase, test, { preload = marking[2] })
  return launch.node(plan, glue_with_arguments(codebase, plan, "run.cjs"), env)
end

function mocha.is_empty(exit)
  local uncoloured = (exit.output or ""):gsub("\27%[[%d;]*m", "")
  return uncoloured:match(".*\n +(%d+) passing %(") == "0"
end

return mocha

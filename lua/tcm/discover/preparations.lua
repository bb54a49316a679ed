-- The parts of a test script that a shell runs as they are written: what comes before the tests, and their coverage.
local lists = require("tcm.lists")
local packages = require("tcm.packages")
local shell = require("tcm.discover.shell")
local tcm = require("tcm")

local preparations = {}

---@class Preparation
---@field name string
---@field script string shell text
---@field folder string
---@field env table<string, string>

---A run of many tests at once.
---@class Whole
---@field tests integer how many

---@class CoverageRun: Preparation, Whole
---@field of_counts? string shell text that makes the report of what its standard input, a script, does
---@field counts? string the folder that has those of this run

---@param name string
---@param package Package
---@param event string the script as which it runs
---@param commands string[]
---@return Preparation
local function new(name, package, event, commands)
  local text = table.concat(commands, " && ")
  -- Only Yarn knows where the packages' commands are then.
  if packages.plug_n_play(package.folder) then text = "yarn exec sh -c " .. shell.quote(text) end
  return { name = name, script = text, folder = package.folder, env = packages.environment(package, event) }
end

---@param package Package
---@param name string the script that runs its tests
---@param commands string[]
---@return Preparation
function preparations.before(package, name, commands)
  return new("the steps before the tests of " .. package.name, package, "pre" .. name, commands)
end

---Joins the steps that run tests with coverage and those that then report it, as the `coverage` of the former.
---@param package Package
---@param name string the script
---@param callers table[] plans, and steps that hand over to workspaces
---@param reporters string[] commands
function preparations.add_coverage(package, name, callers, reporters)
  local covered = lists.filter(callers, function(caller) return caller.covering and not caller.guessed end)
  if not covered[1] or tcm.rules.UNDER_COVERAGE then return end
  local _, commands = lists.group(covered, function(caller) return caller.covering end)
  local function with_reporters(first)
    return new("the coverage of " .. package.name, package, name, lists.concat(first, reporters))
  end
  local of_counts = #commands == 1 and covered[1].of_counts and with_reporters({ covered[1].of_counts }).script or nil
  local coverage = lists.merge(with_reporters(commands), { tests = 0, of_counts = of_counts })
  for _, caller in ipairs(covered) do
    caller.coverage = coverage
  end
end

return preparations

-- tape's command, given one file at a time.
local company = require("tcm.runners.company")
local files = require("tcm.files")
local flags = require("tcm.runners.flags")
local glob = require("tcm.glob")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local loaders = require("tcm.runners.loaders")
local path = require("tcm.path")
local tcm = require("tcm")

local tape = { name = "tape", transform = loaders.transform, together = company.together }

local TAKES_VALUE = tcm.set("-r --require --import -i --ignore --ignore-pattern")
local CHOOSES_FILES = tcm.set("-i --ignore --ignore-pattern")

function tape.recognize(step)
  local options, patterns = flags.parse({ table.unpack(step.argv, 2) }, TAKES_VALUE)
  return {
    args = flags.words(lists.filter(options, function(option) return not CHOOSES_FILES[option.name] end)),
    preloads = flags.words(flags.named(options, "-r", "--require", "--import")),
    patterns = patterns,
    ignore_file = flags.value(options, "-i", "--ignore"),
    ignore_pattern = flags.value(options, "--ignore-pattern"),
    serial = "on_failure",
  }
end

---@param plan Plan
---@return fun(file: string): boolean
local function ignored_by(plan)
  local file = plan.ignore_file
    and path.resolve(plan.folder, plan.ignore_file == "" and ".gitignore" or plan.ignore_file)
  local text = file and (files.read_text(file) or require("tcm.errors").mistake("tape can't read %s", file))
  local ignores = glob.ignore_file((text or "") .. "\n" .. (plan.ignore_pattern or ""))
  return function(name)
    local verdict, folder = ignores(name), path.parent(name)
    while verdict == nil and folder ~= "." and folder ~= "/" do
      verdict, folder = ignores(folder, true), path.parent(folder)
    end
    return verdict == true
  end
end

function tape.find(codebase, plan)
  local found = {}
  for _, word in ipairs(launch.expand(codebase, plan, plan.patterns)) do
    local more = glob.is_pattern(word) and launch.matches(plan.folder, { word }) or { launch.module(plan, word) }
    table.move(more, 1, #more, #found + 1, found)
  end
  if not plan.ignore_file and not plan.ignore_pattern then return found end
  local is_ignored = ignored_by(plan)
  return lists.filter(found, function(name) return not is_ignored(path.normalize(name)) end)
end

function tape.tests(codebase, plan, tests)
  plan.program = launch.installed(plan, "tape") .. "/bin/tape"
  return company.arrange(codebase, tests, false)
end

function tape.command(codebase, plan, test)
  local marking, env = loaders.marking(test)
  env.TCM_COMPANY = company.settings(codebase, test, { program = plan.program })
  local names = company.paths(codebase, test.loads)
  -- tape takes each argument for a glob, so the folders above the project stay out of it.
  local patterns = lists.map(names, function(file)
    local name = path.inside(plan.folder, file) or file
    return glob.is_pattern(name) and name:gsub("[][*?(){}]", "?") or name
  end)
  local args = launch.expand(codebase, plan, plan.args)
  return launch.node(
    plan,
    lists.concat(marking, { "--require", launch.glue("tape.cjs"), plan.program }, args, { "--" }, patterns),
    env
  )
end

function tape.is_empty(exit)
  local output = exit.output or ""
  return output == "" or output:find("^TAP version %d+%s+1%.%.0\n") ~= nil
end

return tape

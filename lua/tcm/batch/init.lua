-- What makes a Runner of one that takes many files at a time, and has glue in src/runners/<name>/: `list.cjs`,
-- `run.cjs` and `transform.cjs`, each started with the arguments of the test script.
local json = require("tcm.json")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local path = require("tcm.path")

local batch = {}

---@class BatchRunner
---@field name string of its package, its program and its glue's folder
---@field title string
---@field oldest integer the major versions that its glue follows
---@field newest integer
---@field mixes_depths? boolean
---@field has_layers? boolean its glue caches transforms as tcm.batch.layers says
---@field program string its command's file, in its package
---@field arguments fun(words: string[]): string[]? those to keep, or nil if the call runs no tests
---@field list_any fun(program: string, args: string[]): string[] lists files, in any version
---@field report_to fun(file: string): string[] arguments for one run with a JSON report, in any version

---Starts a script of a runner's glue.
---@param codebase Codebase
---@param plan Plan
---@param script string
---@return Launch
function batch.glue(codebase, plan, script)
  local file = launch.glue(("%s/%s.cjs"):format(plan.runner.name, script))
  return launch.node(plan, lists.concat({ file }, launch.expand(codebase, plan, plan.args)))
end

---Where the glue remembers pure steps of transforms (src/runners/batch/memo.cjs).
---@param codebase Codebase
---@return string
function batch.memo_folder(codebase)
  local hash = require("tcm.host.hash")
  return ("%s/memo-%s"):format(require("tcm.scratch").folder(), hash.hex(hash.of(codebase.root)))
end

---A script's answer: its last line of JSON, among whatever the configuration or the runner printed.
---@param stdout string
---@return table?
local function answer_in(stdout)
  local answer
  for line in stdout:gmatch("[^\n]+") do
    local ok, decoded = pcall(json.decode, line)
    if ok and type(decoded) == "table" then answer = decoded end
  end
  return answer
end

---@param runner BatchRunner
---@param plan Plan
---@return string? version the installed one, if the glue can't follow it
local function unfollowed_version(runner, plan)
  local version = tostring(json.read(launch.installed(plan, runner.name) .. "/package.json").version)
  local major = tonumber(version:match("^%d+")) or 0
  return (major < runner.oldest or major > runner.newest) and version or nil
end

---A runner's search goes into tcm's state too, which holds no test and changes with every run.
---@param observation Observation
---@param traced Trace
local function leave_out_state(observation, traced)
  local state = path.inside(traced.codebase.root, traced.codebase.state_dir)
  local function counts(name) return not (state and name and path.inside(state, name)) end
  observation.inputs = lists.filter(observation.inputs, function(input) return counts(input.name) end)
  observation.doubts = lists.filter(observation.doubts, function(doubt) return counts(doubt.subject) end)
end

---@param runner BatchRunner
---@param codebase Codebase
---@param plan Plan
---@return string[]
local function find(runner, codebase, plan)
  local what = ("listing the tests of %s with %s"):format(plan.package.name, runner.title)
  local stdout = unfollowed_version(runner, plan) and require("tcm.batch.unfollowed").list(runner, codebase, plan, what)
    or launch.ask(codebase, what, lists.merge(batch.glue(codebase, plan, "list"), { refine = leave_out_state }))
  local found = answer_in(stdout)
  if not found then return require("tcm.errors").mistake("%s gave no list: %s", what, stdout) end
  local files = lists.sorted_keys(lists.set(found.files or found))
  plan.covered_files = found.coverage and #files or nil
  plan.type_tests = lists.set(lists.map(found.types or {}, function(file) return path.resolve(plan.folder, file) end))
  return files
end

---@param codebase Codebase
---@param plan Plan
---@param via string
---@param names string[]
---@return table<string, string|false>
local function transform(codebase, plan, via, names)
  require("tcm.batch.start").early(codebase, plan)
  local files = lists.map(names, function(name) return path.normalize(codebase.world:path(name) or name) end)
  local command = batch.glue(codebase, plan, "transform")
  -- Most of a transform's time goes to loading the runner. Node 22 and later can cache that.
  command.env.NODE_COMPILE_CACHE = require("tcm.scratch").folder() .. "/compiled"
  command.env.TCM_MEMO = batch.memo_folder(codebase)
  command.input, command.split = json.encode { via = via, files = files }, true
  command.timeout_ms, command.output_limit = 120e3 + 1e3 * #files, 1 << 30
  local exit = require("tcm.process").run(command)
  local answers, texts = exit.ok and not exit.truncated and answer_in(exit.stdout) or {}, {}
  for index, name in ipairs(names) do
    texts[name] = type(answers[index]) == "string" and answers[index]
  end
  return texts
end

---@param runner BatchRunner
---@return Runner
function batch.runner(runner)
  return {
    name = runner.name,
    mixes_depths = runner.mixes_depths,
    recognize = function(step)
      local args = step.argv[1] == runner.name and runner.arguments { table.unpack(step.argv, 2) }
      return args and { args = args } or nil
    end,
    find = function(codebase, plan) return find(runner, codebase, plan) end,
    batch = function(codebase, plan, tests, run)
      local version = unfollowed_version(runner, plan)
      if version then return require("tcm.batch.unfollowed").run(runner, version, codebase, plan, tests, run) end
      require("tcm.batch.run")(runner, codebase, plan, tests, run)
    end,
    transform = transform,
  }
end

return batch

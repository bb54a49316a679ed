-- Code that a loader such as tsx transforms, or whose types Node strips. What counts is the JavaScript that comes
-- out, so when a source changes, the same loader is asked for the new JavaScript.
local flags = require("tcm.runners.flags")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local tcm = require("tcm")

local loaders = {}

local REQUIRES = tcm.set("-r --require")
local PRELOADS = tcm.set("-r --require --import --loader --experimental-loader")

---@param option Flag
---@return string? package the loader that it preloads
local function loader_of(option)
  local module = PRELOADS[option.name] and option.value or ""
  local package = module:match("^@[^/]+/[^/]+") or module:match("^[^/]+")
  return tcm.rules.LOADERS[package] and package
end

---The options that say how a plan's code is compiled.
---@param plan Plan
---@return Flag[] loaders
---@return Flag[] others Node's own
local function options_of(plan)
  local words = {}
  for word in (plan.env.NODE_OPTIONS or os.getenv("NODE_OPTIONS") or ""):gmatch('[^%s"]+') do
    words[#words + 1] = word
  end
  local options = flags.parse(lists.concat(words, plan.node_args, plan.preloads or {}), flags.NODE)
  return lists.filter(options, loader_of),
    lists.filter(
      options,
      function(option) return option.name:find("%-types$") or option.name:find("%-default%-type$") end
    )
end

---@param plan Plan
---@return string? via the name of the plan's loaders, if it has any
local function via_of(plan)
  local words = flags.words((options_of(plan)))
  return words[1] and table.concat(words, " ")
end

---Makes a test's process name its transformer, if it may have one.
---@param test Test
---@return string[] option that preloads the glue, for Node or for a runner that takes `--require`
---@return table<string, string|false> env
function loaders.marking(test)
  for _, option in ipairs((options_of(test.plan))) do
    launch.installed(test.plan, assert(loader_of(option)))
  end
  local via = via_of(test.plan)
  local may_strip = test.file:find("%.[cm]?ts$") or require("tcm.files").type(test.plan.folder .. "/tsconfig.json")
  if not via and not may_strip then return {}, {} end
  return { "--require", launch.glue("loaders/mark.cjs") }, { TCM_LOADER = via or false }
end

---A Runner's `transform`. The project's other preloads stay out of it, since they may do anything.
---@param codebase Codebase
---@param plan Plan
---@param via string
---@param names string[]
---@return table<string, string|false>
function loaders.transform(codebase, plan, via, names)
  if via ~= (via_of(plan) or "node") then return {} end
  local own, others = options_of(plan)
  local paths = lists.map(names, function(name) return codebase.world:path(name) end)
  -- Loaders that are required hook only `require`, but for tsx's main entry.
  local hooks_import = lists.find(own, function(one) return not REQUIRES[one.name] or one.value == "tsx" end)
  local script = { launch.glue("loaders/transform.cjs"), (hooks_import or #own == 0) and "import" or "require" }
  local command = launch.program(plan, lists.concat({ "node" }, flags.words(others), flags.words(own), script, paths))
  command.env.NODE_OPTIONS, command.split = false, true
  local exit = require("tcm.process").run(command)
  local ok, texts = pcall(require("tcm.json").decode, exit.ok and exit.stdout:match("\n([^\n]*)$") or "")
  local by_name = {}
  for index, name in ipairs(ok and names or {}) do
    by_name[name] = texts[index]
  end
  return by_name
end

return loaders

-- `node --test`. Its own process only starts one for each file, so tcm starts those itself.
local files = require("tcm.files")
local flags = require("tcm.runners.flags")
local glob = require("tcm.glob")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local node = require("tcm.runners.node")
local path = require("tcm.path")
local tcm = require("tcm")

---@class NodeTestRunner: Runner
local node_test = { name = "node:test", tests = node.tests, transform = node.transform }

local NAMES = "**/{test,test-*,*[._-]test}"
local JAVASCRIPT, TYPESCRIPT = ".{js,cjs,mjs}", ".{ts,cts,mts}"
local FOR_THE_RUN = tcm.set([[
  --test --test-reporter --test-reporter-destination --test-concurrency --test-shard --test-rerun-failures --watch
  --watch-path --experimental-test-coverage --test-isolation --experimental-test-isolation
]])
-- Only Node's runner acts on these, so it is started for each file.
local NEED_THE_RUNNER = { "--test-global-setup", "--experimental-config-file", "--experimental-default-config-file" }

---The fields of a plan whose files are run as node:test's runner would.
---@param step Step
---@param options Flag[] Node's
---@return table
function node_test.fields(step, options)
  local for_files = lists.filter(
    options,
    function(option) return not FOR_THE_RUN[option.name] and not option.name:find("^%-%-test%-coverage") end
  )
  local is_nested = flags.value(options, table.unpack(NEED_THE_RUNNER))
  local own = { "--test-reporter=spec", is_nested and "--test" }
  local is_shared = flags.value(options, "--test-isolation", "--experimental-test-isolation") == "none"
  return {
    args = {},
    node_args = lists.concat(step.node_args, flags.words(for_files), own),
    -- Any value makes node:test act as in a runner's child. Node's own would also make the output binary.
    env = lists.merge(step.env, { NODE_TEST_CONTEXT = not is_nested and "tcm" }),
    covering = step.covering or flags.value(options, "--experimental-test-coverage") and step.shell,
    ignores_only = not flags.value(options, "--test-only"),
    file_timeout = tonumber(flags.value(options, "--test-timeout") or ""),
    serial = is_nested or is_shared or flags.value(options, "--test-concurrency") == "1" or nil,
  }
end

function node_test.recognize(step)
  local options, patterns = flags.parse({ table.unpack(step.argv, 2) }, flags.NODE)
  return lists.merge(node_test.fields(step, options), { patterns = patterns })
end

---@param codebase Codebase
---@param plan Plan
---@return integer major
---@return boolean strips_types
local function ask_node(codebase, plan)
  local options = lists.filter(plan.node_args, function(word) return word:find("^%-%-[%a-]*%-types$") end)
  local question = { "-p", "`${parseInt(process.versions.node)} ${process.features.typescript}`" }
  local command = launch.program(plan, lists.concat({ "node" }, options, question))
  local major, mode = launch.ask(codebase, "the check of Node's version", command):match("(%d+) (%a+)")
  return major // 1, mode == "strip" or mode == "transform"
end

---@param name string
---@return boolean
local function is_hidden(name) return name:find("^%.") ~= nil or name:find("/.", 1, true) ~= nil end

---What Node takes in a folder. Node 20 also takes hidden files; later ones take TypeScript if they can run it.
---@param codebase Codebase
---@param plan Plan
---@param folder string
---@return string[]
local function find_by_default(codebase, plan, folder)
  local patterns = {}
  for _, ending in ipairs { JAVASCRIPT, TYPESCRIPT } do
    local in_test = path.base(folder) == "test" and folder ~= plan.folder and "**/*" or "**/test/**/*"
    patterns = lists.concat(patterns, { NAMES .. ending, in_test .. ending })
  end
  local major, strips_types
  return lists.map(glob.find(folder, patterns, { dot = true, follow = true }), function(name)
    local is_typescript = name:sub(-2) == "ts"
    if is_typescript or is_hidden(name) then
      if not major then
        major, strips_types = ask_node(codebase, plan)
      end
      if (is_typescript and not strips_types) or (is_hidden(name) and major > 20) then return nil end
    end
    return folder == plan.folder and name or folder .. "/" .. name
  end)
end

function node_test.find(codebase, plan)
  if #plan.patterns == 0 then return find_by_default(codebase, plan, plan.folder) end
  local found = {}
  for _, word in ipairs(launch.expand(codebase, plan, plan.patterns)) do
    local file = path.resolve(plan.folder, word)
    local type = files.type(file)
    local more = type == "file" and { word }
      or type == "directory" and find_by_default(codebase, plan, file)
      or glob.is_pattern(word) and launch.matches(plan.folder, { word })
      or { launch.module(plan, word) }
    table.move(more, 1, #more, #found + 1, found)
  end
  return found
end

function node_test.command(codebase, plan, test)
  local command = node.command(codebase, plan, test)
  -- Before Node 24 the limit is on the whole file, and it is the runner that keeps it.
  if plan.file_timeout and plan.file_timeout > 0 and plan.limits_files then command.timeout_ms = plan.file_timeout end
  return command
end

function node_test.prepare(codebase, plan)
  if plan.file_timeout and plan.limits_files == nil then plan.limits_files = ask_node(codebase, plan) < 24 end
end

-- `process.exit(0)` hides a failure from the exit status, but not from the runner, which reads the report.
function node_test.failed(exit)
  local output = "\n" .. (exit.output or ""):gsub("\27%[[%d;]*m", "")
  if output:find("\nℹ duration_ms [%d.]+%s*$") then return nil end
  local failure = output:match("\n *✖ ([^\n]*) %([%d.]+ms%)\n")
  return failure and ("`%s` failed before the process ended itself"):format(failure)
end

-- Node takes all files of a `test` folder, and so also the helpers: modules that export something and declare no test.
function node_test.is_empty(exit, test)
  if exit.output ~= "" or test.export or glob.matcher { NAMES .. ".*", "**/*.spec.*" }(test.file) then return false end
  local text = "\n" .. (test.plan.codebase.world:read(test.file) or "")
  return (text:find("\nmodule%.exports") or text:find("\nexports%.") or text:find("\nexport%s+{?%s*[%a*]")) ~= nil
end

return node_test

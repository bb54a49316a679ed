-- borp: node:test with its own way of finding files. Before version 1 it also compiles TypeScript first.
local files = require("tcm.files")
local flags = require("tcm.runners.flags")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local node_test = require("tcm.runners.node_test")
local path = require("tcm.path")
local tcm = require("tcm")

---@type Runner
local borp = lists.merge(node_test, { name = "borp" })

local TAKES_VALUE = tcm.set([[
  -p --pattern -c --concurrency -t --timeout -X --coverage-exclude -i --ignore -r --reporter -P --post-compile
  --lines --branches --functions --statements
]])
local DEFAULT_TIMEOUT_MS = "30000"
local AS_NODE_OPTION = {
  ["-o"] = "--test-only",
  ["--only"] = "--test-only",
  ["-t"] = "--test-timeout",
  ["--timeout"] = "--test-timeout",
  ["-c"] = "--test-concurrency",
  ["--concurrency"] = "--test-concurrency",
  ["-C"] = "--experimental-test-coverage",
  ["--coverage"] = "--experimental-test-coverage",
  ["--expose-gc"] = "--expose-gc",
}

---How an early borp would compile the project, if it would.
---@param step Step
---@param options Flag[]
---@return { prepare: string, compiled_to?: string }?
local function compilation(step, options)
  if flags.value(options, "-T", "--no-typescript") then return nil end
  for folder in path.upwards(step.folder) do
    local tsconfig = files.read(folder .. "/tsconfig.json")
    if tsconfig then
      local manifest = require("tcm.json").read(launch.installed(step, "borp") .. "/package.json")
      if not manifest.version:find("^0%.") then return nil end
      local quote = require("tcm.discover.shell").quote
      local output, after =
        tsconfig:match('\n?[^/\n]*"outDir"%s*:%s*"(.-)"'), flags.value(options, "-P", "--post-compile")
      local prepare = ("cd %s && tsc%s"):format(quote(folder), tsconfig:find('"references"') and " --build" or "")
      if after then
        prepare = ("%s && node %s"):format(prepare, quote((output or ".") .. "/" .. after:gsub("ts$", "js")))
      end
      return { prepare = "(" .. prepare .. ")", compiled_to = output and path.resolve(folder, output) or step.folder }
    end
  end
end

function borp.recognize(step)
  local options, patterns = flags.parse({ table.unpack(step.argv, 2) }, TAKES_VALUE)
  if flags.value(options, "--no-timeout") then
    options = lists.filter(options, function(option) return AS_NODE_OPTION[option.name] ~= "--test-timeout" end)
  elseif not flags.value(options, "-t", "--timeout") then
    table.insert(options, { name = "--timeout", value = DEFAULT_TIMEOUT_MS })
  end
  local for_node = lists.map(options, function(option)
    local name = AS_NODE_OPTION[option.name]
    return name
      and { name = name, value = option.value, words = { name .. (option.value and "=" .. option.value or "") } }
  end)
  return lists.merge(node_test.fields(step, for_node), compilation(step, options), {
    patterns = patterns,
    pattern = flags.value(options, "-p", "--pattern"),
    ignored = flags.values(options, "-i", "--ignore"),
  })
end

---@param plan Plan
---@return string[]
local function configured_files(plan)
  local chosen = plan.env.BORP_CONF_FILE or os.getenv("BORP_CONF_FILE")
  for _, name in ipairs(chosen and { chosen } or { ".borp.yaml", ".borp.yml" }) do
    local listed = require("tcm.yaml").list(path.resolve(plan.folder, name), "files")
    if listed then return listed end
  end
  return {}
end

function borp.find(codebase, plan)
  launch.installed(plan, "borp")
  local words = lists.concat(launch.expand(codebase, plan, plan.patterns), configured_files(plan))
  local named, globs = {}, lists.map(plan.ignored, function(pattern) return "!" .. pattern end)
  for _, word in ipairs(#words > 0 and words or { plan.pattern or "**/*.test.{js,mjs,cjs,ts,mts,cts}" }) do
    local is_glob = #words == 0 or word:find("*", 1, true)
    word = word:gsub("^['\"]", ""):gsub("['\"]$", "")
    if plan.compiled_to then
      local negation, pattern = word:match("^(!?)(.*)")
      word = negation .. plan.compiled_to .. "/" .. pattern:gsub("ts$", "js"):gsub(",ts,mts,cts}$", "}")
    end
    table.insert(is_glob and globs or named, is_glob and word or launch.module(plan, word))
  end
  return lists.concat(named, launch.matches(plan.folder, globs))
end

return borp

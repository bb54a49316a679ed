-- Any command, kept like a test: it does not run again while all that it read and wrote is as it was.
local async = require("tcm.async")
local dependencies = require("tcm.dependencies")
local events = require("tcm.events")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local path = require("tcm.path")

local keep = {}

---@class KeptCommand
---@field name string
---@field argv string[]
---@field cwd string
---@field env? table<string, string|false>
---@field input? string
---@field timeout_ms? number
---@field fresh? boolean
---@field before? fun() called if the command has to run, before it takes a slot
---@field refine? fun(observation: Observation, traced: Trace) may change what is recorded

---@class CommandResult
---@field ok boolean
---@field code integer
---@field stdout string
---@field stderr string
---@field timed_out? boolean
---@field kept? boolean
---@field unkept? string why a success was not kept

---@param codebase Codebase
---@param command KeptCommand
---@return string
local function recipe_of(codebase, command)
  local words =
    lists.concat({ command.cwd, hash.hex(hash.of(command.input or "")), tostring(#command.argv) }, command.argv)
  for _, name in ipairs(lists.sorted_keys(command.env or {})) do
    local value, own = command.env[name], os.getenv(name)
    -- What a value takes from tcm's own, as PATH does, counts only if the command reads it.
    if value and own and #own > 0 and value:sub(-#own - 1) == ":" .. own then value = value:sub(1, -#own - 1) end
    words[#words + 1] = value and name .. "=" .. value or name
  end
  return hash.secret(path.without_root(table.concat(words, "\0"), codebase.root))
end

---Output may show a secret, so it is sealed with the values of all the variables that the command read.
---@param codebase Codebase
---@param variables string their names, each with a NUL after it
---@return string
local function phrase_of(codebase, variables)
  local values = variables:gsub("([^\0]*)\0", function(name) return (os.getenv(name) or "") .. "\0" end)
  return path.without_root(values, codebase.root)
end

---@param codebase Codebase
---@param inputs Dependency[]
---@param exit Exit
---@return string
local function seal_output(codebase, inputs, exit)
  local variables =
    table.concat(lists.map(inputs, function(input) return input.kind == "env" and input.name .. "\0" or nil end))
  local stdout, stderr = path.without_root(exit.stdout, codebase.root), path.without_root(exit.stderr, codebase.root)
  -- Where the root runs on into other text, nothing says what another checkout would print.
  local only_for = (stdout .. stderr):find(codebase.root, 1, true) and codebase.root or ""
  local streams = string.pack("s4s4s4", stdout, stderr, only_for)
  return string.pack("s4", variables) .. hash.seal(phrase_of(codebase, variables), streams)
end

---@param codebase Codebase
---@param run RunHeader
---@return CommandResult?
local function replay(codebase, run)
  local output = codebase.store:output(run.id) or ""
  local whole, variables, rest = pcall(string.unpack, "s4", output)
  local streams = whole and hash.unseal(phrase_of(codebase, variables), output:sub(rest))
  local unpacked, stdout, stderr, only_for = pcall(string.unpack, "s4s4s4", streams)
  if not unpacked then return nil end
  if only_for ~= "" and only_for ~= codebase.root then return nil end
  stdout, stderr = path.with_root(stdout, codebase.root), path.with_root(stderr, codebase.root)
  return { ok = true, code = 0, stdout = stdout, stderr = stderr, kept = true }
end

---@param codebase Codebase
---@param claim Claim
---@param command KeptCommand
---@param traced Trace
---@param observation Observation
---@return string? unkept why not
local function record(codebase, claim, command, traced, observation)
  if command.refine then command.refine(observation, traced) end
  local doubt = observation.doubts[1]
  if doubt then return require("tcm.doubts")[doubt.reason]:format(doubt.subject) end
  if traced.exit.truncated then return "its output is too long to keep" end

  local outputs = lists.map(observation.outputs, function(name) return dependencies.of(codebase, "content", name) end)
  codebase.store:add(claim.name, {
    recipe = claim.recipe,
    ms = traced.exit.ms,
    idle = false,
    dependencies = lists.concat(
      require("tcm.condense")(codebase.world, observation.inputs, observation.started),
      outputs
    ),
    output = seal_output(codebase, observation.inputs, traced.exit),
  })
  codebase.store:trim(claim.name, require("tcm").rules.KEPT_RUNS)
end

---@param codebase Codebase
---@param claim Claim
---@param command KeptCommand
---@return CommandResult
local function run(codebase, claim, command)
  if command.before then command.before() end
  local slot <close> = require("tcm.slots").acquire(codebase, command.name)
  require("tcm.host.world").settle()
  local began = async.now()
  local launch = { argv = command.argv, cwd = command.cwd, env = command.env, split = true, depth = "none" }
  launch.input, launch.timeout_ms = command.input, command.timeout_ms
  local traced <close> = require("tcm.trace").run(codebase, launch)
  local exit = traced.exit
  if claim.held then codebase.store:drop(claim.held) end
  local observation = traced:observe()
  local unkept = exit.ok and record(codebase, claim, command, traced, observation) or nil
  codebase.store:flush()
  if not exit.ok then codebase.store:confirm_drops(claim.name) end
  local work = { type = "work", name = command.name, slot = slot.index, started_ms = began, ms = exit.ms }
  events.emit(lists.merge(work, { unkept = unkept, outputs = observation.outputs }))
  return lists.merge({ stdout = "", stderr = "" }, exit, { unkept = unkept })
end

---Runs a command under a slot, unless a success of it holds.
---@param codebase Codebase
---@param command KeptCommand
---@return CommandResult
function keep.command(codebase, command)
  local claim = { name = "$ " .. command.name, recipe = recipe_of(codebase, command) }
  local inquiry = lookup.find(codebase, { claim })
  local unproven = inquiry and claim.held and inquiry:confirm({ claim })[claim]
  local kept = claim.held and not (unproven or command.fresh) and replay(codebase, claim.held)
  if not kept then return run(codebase, claim, command) end
  lookup.used(codebase, claim, require("tcm.store").now())
  events.emit { type = "work", name = command.name, started_ms = async.now(), ms = claim.held.ms, kept = true }
  return kept
end

return keep

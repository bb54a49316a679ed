-- The programs that a stage runs: `ctx:exec` and `ctx:spawn`.
local async = require("tcm.async")
local blame = require("tcm.rules.blame")
local check = require("tcm.rules.check")
local events = require("tcm.events")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local path = require("tcm.path")
local text = require("tcm.report.text")

local commands = {}

local SPAWN_FIELDS = { cwd = "string?", env = "table?" }
local EXEC_FIELDS =
  lists.merge(SPAWN_FIELDS, { keep = "boolean?", check = "boolean?", timeout = "seconds?", input = "string?" })

---@param call string
---@param command tcm.Command
---@return string[]
local function argv_of(call, command)
  local argv, last = {}, 1
  for key in pairs(command) do
    last = math.max(last, math.type(key) == "integer" and key or 0)
  end
  for index = 1, last do
    local word = command[index]
    if type(word) ~= "string" and type(word) ~= "number" then
      blame.mistake("%s takes a program and its arguments as strings, but word %d is %s", call, index, type(word))
    end
    argv[index] = tostring(word)
  end
  return argv
end

---@param context Context
---@param call string
---@param command tcm.Exec
---@return Launch
local function launch_of(context, call, command)
  ---@type table<string, string|false>
  local env = { PATH = context.root .. "/node_modules/.bin:" .. (os.getenv("PATH") or "") }
  for name, value in pairs(command.env or {}) do
    if type(name) ~= "string" or (value and type(value) ~= "string") then
      blame.mistake("`env` of %s maps names to strings or false, and can't hold %s", call, tostring(name))
    end
    env[name] = value
  end
  return {
    argv = argv_of(call, command),
    cwd = path.resolve(context.root, command.cwd or "."),
    env = env,
    input = command.input,
    timeout_ms = command.timeout and command.timeout * 1000,
    split = true,
  }
end

---What the store and other runs call a command. Its arguments may be secrets, so they are there only as a hash.
---@param context Context
---@param launch Launch
---@return string
local function name_of(context, launch)
  local words = path.without_root(table.concat(lists.concat({ launch.cwd }, launch.argv), "\0"), context.root)
  return ("%s: %s %s"):format(context.name, path.base(launch.argv[1]), hash.hex(hash.secret(words)):sub(1, 4))
end

---@param context Context
---@param launch Launch
---@return Exit
local function run_under_a_slot(context, launch)
  local name = name_of(context, launch)
  local slot <close> = require("tcm.slots").acquire(context.codebase, name)
  local process, started = require("tcm.process"), async.now()
  local exit = process.run(launch)
  table.insert(context.cleanups, function() process.dismiss(exit.pid) end)
  events.emit { type = "work", name = name, slot = slot.index, started_ms = started, ms = exit.ms }
  return exit
end

---As much of an output as is shown of a test's. The stage itself gets all of it.
---@param output string
---@return string
local function shortened(output)
  local half = require("tcm").rules.OUTPUT_BYTES // 2
  if #output <= 2 * half then return output end
  return ("%s\n[%d bytes left out]\n%s"):format(output:sub(1, half), #output - 2 * half, output:sub(-half))
end

---@param exit Exit|CommandResult
---@return tcm.Done
local function done_of(exit)
  return { code = exit.code, stdout = exit.stdout or "", stderr = exit.stderr or "", kept = exit.kept == true }
end

---@param context Context
---@param command tcm.Exec
---@return tcm.Done
function commands.exec(context, command)
  check.fields("ctx:exec", command, EXEC_FIELDS)
  local launch = launch_of(context, "ctx:exec", command)
  local shown = text.command(launch.argv)
  local exit = async
    .spawn(function()
      async.context().command = shown
      if not command.keep then return run_under_a_slot(context, launch) end
      local named = { name = name_of(context, launch), fresh = context.fresh }
      return require("tcm.keep").command(context.codebase, lists.merge(launch, named))
    end)
    :join()
  local done = done_of(exit)
  -- With `check = false` the stage has taken the outcome, output included, into its own hands.
  if command.check ~= false then
    local output = shortened(done.stdout .. done.stderr):match("^.*%S")
    if output then events.emit { type = "output", text = output } end
    if exit.timed_out then error(("%s did not end within %g s"):format(shown, command.timeout), 0) end
    if not exit.ok then error(("%s failed with exit status %d"):format(shown, exit.code), 0) end
  end
  return done
end

---@param context Context
---@param command tcm.Command
---@return tcm.Process
function commands.spawn(context, command)
  check.fields("ctx:spawn", command, SPAWN_FIELDS)
  local process, handle = require("tcm.process"), {}
  local launch = launch_of(context, "ctx:spawn", command --[[@as tcm.Exec]])
  local task = async.spawn(process.run, lists.merge(launch, { on_start = function(pid) handle.pid = pid end }))
  if not handle.pid then error((task:join().stderr or "interrupted"):match("^.*%S"), 0) end

  function handle.wait() return done_of(task:join()) end

  function handle.stop()
    process.stop(function(running) return running.argv == launch.argv end)
    task:join()
    process.dismiss(handle.pid)
    return handle.wait()
  end

  table.insert(context.cleanups, handle.stop)
  return handle
end

return commands

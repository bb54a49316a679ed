-- The entry point: reads the command line, runs the command on the loop, and gives the exit status.
local async = require("tcm.async")
local console = require("tcm.report.console")
local errors = require("tcm.errors")
local events = require("tcm.events")
local report = require("tcm.report")

local MISTAKE, FAULT = 2, 70

---@param args string[]
---@return integer status
local function run(args)
  local command, options = require("tcm.cli.parse")(args)
  if options.version then
    console.stdout:line("tcm " .. require("tcm.host.assets").version)
  elseif options.help or not command then
    local help = require("tcm.cli.help")
    console.stdout:write(command and help.of_command(command) or help.of_tcm())
  else
    return async.run(require("tcm.commands." .. command.name), options) or 0
  end
  return 0
end

---@param problem any
---@return integer status
local function explain(problem)
  if problem == "not enough memory" then problem = { mistake = problem } end
  if type(problem) == "table" and problem.mistake then
    events.emit { type = "mistake", text = problem.mistake }
    return MISTAKE
  end
  console.stderr:write(("tcm: a fault in tcm itself; please report it\n%s\n"):format(problem))
  return FAULT
end

---@param args string[]
---@return integer status
return function(args)
  report.subscribe(require("tcm.report.messages")())
  local ok, outcome = xpcall(run, errors.with_stack, args)
  events.emit { type = "ended" }
  local status = ok and outcome or explain(outcome)
  if package.loaded["tcm.process"] then require("tcm.process").exit_if_interrupted() end
  -- A reader that has seen enough is no fault; a full disk is.
  if console.stdout.broken and console.stdout.broken ~= "EPIPE" then
    return explain { mistake = "can't write to standard output: " .. console.stdout.broken }
  end
  return status
end

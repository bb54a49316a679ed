-- Chooses the reporters. A reporter is a table with a function for each type of event that it cares about.
local console = require("tcm.report.console")
local events = require("tcm.events")

---@alias Reporter table<string, fun(event: table)>

local report = {}

---@param reporter Reporter
---@return table subscription  closing it ends the subscription
function report.subscribe(reporter)
  return events.subscribe(function(event)
    local handle = reporter[event.type]
    if handle then handle(event) end
  end)
end

---The stream for people: under --json, standard output is not theirs.
---@param options table
---@return Stream
function report.stream(options) return options.json and console.stderr or console.stdout end

---Subscribes what `test` and `verify` share, with the command's own lines among them.
---@param options table
---@param lines Reporter
function report.start(options, lines)
  local stream = report.stream(options)
  if os.getenv("GITHUB_ACTIONS") == "true" then
    local before, after = require("tcm.report.github")(stream)
    report.subscribe(before)
    report.subscribe(lines)
    report.subscribe(after)
  else
    report.subscribe(lines)
  end
  if stream.terminal and not options.dry_run then report.subscribe(require("tcm.report.live")(stream)) end
  if options.junit then report.subscribe(require("tcm.report.junit")(options.junit)) end
  if options.json then report.subscribe(require("tcm.report.json")(console.stdout)) end
end

return report

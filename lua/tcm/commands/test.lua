-- tcm test
local errors = require("tcm.errors")
local report = require("tcm.report")

---@param options table
local function refuse_conflicts(options)
  if options.suites and options.definitions then
    errors.mistake("--suites and --definitions together leave nothing to run; give one, or neither for all tests")
  elseif options.watch and (options.json or options.dry_run) then
    errors.mistake("--watch can't be combined with %s", options.json and "--json" or "--dry-run")
  elseif options.timings and not options.shard then
    errors.mistake("--timings balances shards, so it needs --shard")
  end
end

---@param options table
---@return integer status
return function(options)
  refuse_conflicts(options)
  if options.watch then return require("tcm.watch")(options) end

  report.start(options, require("tcm.report.lines")(report.stream(options), options))
  local codebase <close> = require("tcm.codebase").open()
  local _timeline <close> = not options.dry_run and require("tcm.report.timeline").record(codebase)
  for _, result in ipairs(require("tcm.testing").run(codebase, options)) do
    if result.status == "failed" or (result.status == "stale" and not options.dry_run) then return 1 end
  end
  return 0
end

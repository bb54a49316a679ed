-- Tells what was found: once, and again when that changes. What tcm can't follow is told on every run.
local events = require("tcm.events")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")

---@param plan Plan
---@return string
local function describe(plan)
  local source = plan.guessed and "by their names" or ("from the script `%s`"):format(plan.script)
  local runner = plan.guessed and plan.is_ruled and "the rule command_for" or plan.runner.name
  return ("run by %s (%s)"):format(runner, plan.source or plan.globs and "from `tcm.tests`" or source)
end

---@param plan Plan
local function warn_of_unknown_runner(plan)
  events.warning(
    "%spackage.json: tcm doesn't know `%s`, so it runs only %s, with Node; "
      .. "see `tcm.tests`, `tcm.runner` and the rule command_for",
    plan.package.prefix,
    plan.unknown_step,
    plan.globs and "the files of `tcm.tests`" or "the *.test.* and *.spec.* files"
  )
end

---@param codebase Codebase
---@param plans Plan[]
---@param counts table<Plan, integer> of files
return function(codebase, plans, counts)
  local left_out = {}
  for _, plan in ipairs(plans) do
    if plan.unknown_step and not plan.is_ruled then warn_of_unknown_runner(plan) end
    left_out = lists.merge(left_out, lists.set(plan.left_out))
  end
  local groups, ways = lists.group(lists.filter(plans, function(plan) return counts[plan] > 0 end), describe)
  if #ways == 0 then return end
  local checks = table.concat(lists.sorted_keys(left_out), ", ")

  codebase.store:memo(hash.of("found", checks, table.unpack(ways)), function()
    for _, way in ipairs(ways) do
      local files = 0
      for _, plan in ipairs(groups[way]) do
        files = files + counts[plan]
      end
      local _, owners = lists.group(groups[way], function(plan) return plan.package.name end)
      local where = #owners > 1 and #owners .. " packages" or owners[1]
      events.notice("found %d test file%s in %s, %s", files, files == 1 and "" or "s", where, way)
    end
    if checks ~= "" then events.notice("left out, as no test needs them: %s", checks) end
    return ""
  end)
end

-- tcm why
local console = require("tcm.report.console")
local decide = require("tcm.testing.decide")
local inquiries = require("tcm.lookup.inquiry")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")

local MAX_LINES = 20

---@param lines string[]
local function print_indented(lines)
  local distinct = select(2, lists.group(lines, function(line) return line end))
  for index = 1, math.min(#distinct, MAX_LINES) do
    console.stdout:line("  " .. distinct[index])
  end
  if #distinct > MAX_LINES then console.stdout:line(("  and %d more"):format(#distinct - MAX_LINES)) end
end

---@param codebase Codebase
---@param inquiry Inquiry
---@param runs RunHeader[]
---@return string[] lines what is in the way of the run that is nearest to holding
local function differences(codebase, inquiry, runs)
  local fewest
  for _, run in ipairs(runs) do
    local obstacles = inquiry:obstacles(run)
    if not fewest or #obstacles < #fewest then fewest = obstacles end
  end
  return lists.map(fewest or {}, function(obstacle) return inquiries.describe(codebase, obstacle) end)
end

---@param options table
---@return integer status
return function(options)
  local opened <close> = require("tcm.codebase").open()
  local tests, codebase = require("tcm.testing.choose")(opened, options)
  local jobs = decide.jobs(codebase, tests, options)
  require("tcm.testing.confirm")(codebase, lists.filter(jobs, decide.is_unconfirmed))

  local claims = lists.map(jobs, function(job) return { name = job.name, recipe = job.recipe, test = job.test } end)
  local inquiry = lookup.examine(codebase, claims, true)
  for index, job in ipairs(jobs) do
    local result, lines = job.result, {}
    if result.status == "kept" then
      console.stdout:line(("%s is kept: %s"):format(job.name, result.reason))
      local held = lists.find(claims[index].runs, function(run) return run.id == job.held.id end)
      lines = lists.map(
        inquiry and held and inquiry:changes_since(held) or {},
        function(change) return change.name .. " changed, but in no part that it used" end
      )
    else
      if inquiry and not job.held then lines = differences(codebase, inquiry, claims[index].runs) end
      local is_listed = #lines > 1 and lists.set(lines)[result.reason]
      console.stdout:line(("%s would run:%s"):format(job.name, is_listed and "" or " " .. result.reason))
      if #lines == 1 and lines[1] == result.reason then lines = {} end
    end
    print_indented(lines)
  end
  return 0
end

-- tcm's side of edits.js: reads a request a line, and writes an answer a line.
local confirm = require("tcm.code.confirm")
local json = require("tcm.json")
local kind = require("tcm.kinds.code")
local lists = require("tcm.lists")

local codebase <close> = require("tcm.codebase").open(...)
local recorded = {}

local function script_of(name, numbers)
  local take = table.concat(lists.map(numbers, function(number) return string.pack("<I4", number) end))
  local stamp = codebase.world:stamp("content", name)
  return { name = name, path = codebase.world:path(name), stamp = stamp, takes = { take } }
end

local function record(request)
  local scripts = lists.map(
    lists.sorted_keys(request.takes),
    function(name) return script_of(name, request.takes[name]) end
  )
  local all = require("tcm.code").dependencies(codebase, scripts, { file = request.test })
  recorded[request.test] = lists.filter(all, function(dependency) return dependency.kind == "code" end)
  return { whole = #lists.filter(recorded[request.test], function(dependency) return not dependency.details end) }
end

local function judge(test)
  local checks, is_all = {}, true
  for _, dependency in ipairs(recorded[test]) do
    local change = lists.merge(dependency, { now = (codebase.world:stamp("content", dependency.name)) })
    if change.now ~= change.stamp then
      if not change.details then return { holds = false } end
      for detail, answer in pairs(change.details) do
        if kind.answer(codebase, change, detail) ~= answer then return { holds = false } end
      end
      local check, proves = confirm.check_of(codebase, change)
      checks[#checks + 1], is_all = check, is_all and proves
    end
  end
  return { holds = true, checks = checks[1] and checks, is_all = is_all }
end

for line in io.lines() do
  local request = json.decode(line)
  print(json.encode(request.takes and record(request) or lists.map(request.tests, judge)))
  io.stdout:flush()
end

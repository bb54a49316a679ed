-- An input is a thread's report, with `@` for the folder of examples/shop. It is made into dependencies.
local code = require("tcm.code")
local coverage = require("tcm.coverage")
local files = require("tcm.files")
local lists = require("tcm.lists")
local path = require("tcm.path")

local codebase = dofile("tests/fuzz/shop.lua")("coverage_report")
local folder = codebase.state_dir
assert(files.write(folder .. "/text-1", assert(files.read(codebase.root .. "/prices.js"))))

local function named(script)
  local name = path.inside(codebase.root, script.path)
  if not name then return nil end
  local stamp, found = codebase.world:stamp("content", name)
  return found == "file" and lists.merge(script, { name = name, stamp = stamp }) or nil
end

return function(input)
  -- The fuzzer is not to wander over the machine's files.
  if input:find("/") or input:find("\\u002[fF]") then return end
  -- The second is a worker, if the first says that it started one.
  for _, name in ipairs { "v8-1-0", "v8-1-1" } do
    assert(files.write(folder .. "/" .. name, (input:gsub("@", { ["@"] = codebase.root .. "/" }))))
  end
  local reports = coverage.read(folder, math.maxinteger)
  local is_cut_off = input:sub(-1) ~= "\n"
  assert(reports:where(function() return true end).doubts[1] or not is_cut_off, "a report that is cut off counts")
  local covered = reports:where(function(_, section) return section ~= "a" end)
  code.dependencies(codebase, lists.map(covered.scripts, named))
end

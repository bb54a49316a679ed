-- run.lua [FILE...]: runs the unit tests. A file returns a table of named cases, and a case fails if it raises.
local errors = require("tcm.errors")
local files = require("tcm.files")
local lists = require("tcm.lists")
local path = require("tcm.path")
local uv = require("luv")

local here = path.parent(uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))
package.preload.check = loadfile(here .. "/check.lua")

local chosen = { ... }
if #chosen == 0 then
  for name in files.list(here) do
    if name:find("_test%.lua$") then table.insert(chosen, here .. "/" .. name) end
  end
end

local passed, failed = 0, 0
for _, file in ipairs(chosen) do
  local cases = assert(loadfile(file))()
  for _, name in ipairs(lists.sorted_keys(cases)) do
    math.randomseed(tonumber(os.getenv("SEED")) or 1)
    local folder = uv.fs_realpath(assert(uv.fs_mkdtemp(uv.os_tmpdir() .. "/tcm-unit-XXXXXX")))
    local ok, problem = xpcall(cases[name], errors.with_stack, folder)
    files.remove(folder)
    if ok then
      passed = passed + 1
    else
      failed = failed + 1
      print(("FAILED %s: %s\n%s"):format(path.base(file), name, problem))
    end
  end
end
print(("%d passed, %d failed"):format(passed, failed))
return failed == 0 and 0 or 1

-- `tcm.coverage`: the host's parser of V8's reports, with plain tables for scripts.
local blame = require("tcm.rules.blame")
local coverage = require("tcm.coverage")
local files = require("tcm.files")
local lists = require("tcm.lists")

---@param script CountedScript
---@return tcm.CoveredScript
local function plain(script)
  local ranges, encoded = {}, script.url:match("^file://(/[^?#]*)")
  for from, to, count in coverage.ranges(script.take) do
    ranges[#ranges + 1] = { from = from, to = to, count = count }
  end
  local path = encoded and encoded:gsub("%%(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  return { url = script.url, path = path, ranges = ranges }
end

---@param folder string
---@return tcm.CoveredScript[]
return function(folder)
  if files.type(folder) ~= "directory" then blame.mistake("there is no folder %s", folder) end
  local all = {}
  for name in files.list(folder) do
    if name:find("^coverage%-.*%.json$") then
      local scripts, problem = coverage.parse(files.read(folder .. "/" .. name) or "")
      if not scripts then blame.mistake("%s/%s is no report of V8's: %s", folder, name, problem) end
      all = lists.concat(all, lists.map(scripts or {}, plain))
    end
  end
  return all
end

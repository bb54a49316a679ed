local check = require("check")
local coverage = require("tcm.coverage")
local files = require("tcm.files")
local tcm = require("tcm")

local SCRIPT = [[{"scriptId":"7","url":"file:///\u00e9\ud83d\ude00\"\\.js","functions":[
  {"functionName":"]}","ranges":[{"startOffset":0,"endOffset":9,"count":1},{"count":-1,"startOffset":2,"endOffset":4}],
   "isBlockCoverage":true},
  {"isBlockCoverage":false,"ranges":[{"startOffset":5,"endOffset":8,"count":0}]}]}]]
local FILE = '{"result":[' .. SCRIPT .. '],"timestamp":1.5e3,"source-map-cache":{"a":[null,{}]}}'

local function doubts_of(folder, report)
  files.write(folder .. "/v8-1-0", report)
  local covered = coverage.read(folder, 0):where(function() return true end)
  return #covered.doubts
end

local cases = {}

cases["V8's JSON is read from a file or an answer, in any order of keys"] = function()
  for _, json in ipairs { FILE, '{"id":1,"result":' .. FILE .. "}" } do
    local script, ranges = assert(coverage.parse(json))[1], {}
    for start, stop, count, flags in coverage.ranges(script.take) do
      table.insert(ranges, { start, stop, count, flags })
    end
    check.equal({ script.id, script.url }, { "7", 'file:///é😀"\\.js' })
    check.equal(ranges, { { 0, 9, 1, 1 }, { 2, 4, 0xFFFFFFFF, 0 }, { 5, 8, 0, 3 } })
  end
end

cases["what is cut short, or is not coverage, is refused"] = function()
  for size = 0, #FILE - 1 do
    check.equal(coverage.parse(FILE:sub(1, size)), nil)
  end
  local deep = '{"result":[],"x":' .. ("["):rep(1e6)
  for _, json in ipairs {
    "{}",
    FILE .. "x",
    deep,
    (FILE:gsub('"count":1', '"count":1.5')),
    (FILE:gsub(',"count":1', "")),
  } do
    assert(select(2, coverage.parse(json)):find("not V8's coverage"))
  end
end

cases["a report that stops anywhere after its thread began to run is a doubt"] = function(folder)
  local start = "start []\nowe []\n"
  local report = start .. 'script ["7","/a.js",9,"",""]\ntake ' .. FILE:gsub("\n", "") .. "\nsettle []\n"
  check.equal(doubts_of(folder, report), 0)
  for size = #start, #report - 1 do
    check.equal(doubts_of(folder, report:sub(1, size)), 1)
  end
  check.equal(doubts_of(folder, start .. report), 1) -- its process id was used again
end

cases["a hot loop is recorded by functions from its second run on"] = function()
  local function depth(history) return tcm.rules.coverage_depth { history = history } end
  check.equal(depth(nil), "blocks")
  check.equal(depth { ms = 300, depth = "blocks" }, "blocks")
  check.equal(depth { ms = 300, counted = 1e5, depth = "blocks" }, "blocks")
  check.equal(depth { ms = 3000, counted = 1e9, depth = "blocks" }, "functions")
  check.equal(depth { ms = 300, counted = 0, depth = "functions" }, "functions")
end

return cases

---@meta tcm.host.coverage
local coverage = {}

---@class CountedScript
---@field id string V8's, within one thread
---@field url string
---@field take string its ranges in V8's order, each four 32-bit numbers: start, end, count, flags

---Parses the answer to `Profiler.takePreciseCoverage`, or a file that `NODE_V8_COVERAGE` wrote.
---@param json string
---@return CountedScript[]? scripts
---@return string? message
function coverage.parse(json) end

return coverage

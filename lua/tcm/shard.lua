-- --shard: this machine's part of the tests. It follows from their names and the file of timings alone, never from a
-- store, so that every machine divides them alike.
local errors = require("tcm.errors")
local json = require("tcm.json")
local lists = require("tcm.lists")

local shard = {}

---@class Shard
---@field index integer from 1
---@field count integer

---Where engines put a job's index and the number of jobs. Slurm is first, since its jobs inherit a CI job's.
local ENGINES = {
  { index = "SLURM_ARRAY_TASK_ID", count = "SLURM_ARRAY_TASK_COUNT" },
  { index = "CI_NODE_INDEX", count = "CI_NODE_TOTAL", first = 1 }, -- GitLab
  { index = "BUILDKITE_PARALLEL_JOB", count = "BUILDKITE_PARALLEL_JOB_COUNT", first = 0 },
  { index = "CIRCLE_NODE_INDEX", count = "CIRCLE_NODE_TOTAL", first = 0 },
  { index = "JOB_COMPLETION_INDEX", first = 0 }, -- Kubernetes
}

---@param name? string
---@return integer?
local function variable(name)
  local text = name and os.getenv(name) or ""
  if text == "" then return nil end
  return math.tointeger(tonumber(text:match("^%d+$"))) or errors.mistake("--shard auto: %s is not a whole number", name)
end

---@param id integer
---@param count? integer
---@return integer position from 0
local function position_in_slurm_array(id, count)
  local first, last = variable("SLURM_ARRAY_TASK_MIN") or 0, variable("SLURM_ARRAY_TASK_MAX")
  local step = math.max(variable("SLURM_ARRAY_TASK_STEP") or 1, 1)
  if count and last and first + (count - 1) * step ~= last then
    errors.mistake("--shard auto needs a Slurm array without gaps, such as --array=1-4")
  end
  return (id - first) // step
end

---@param given_count? integer
---@return integer index
---@return integer count
local function of_this_job(given_count)
  local engine = lists.find(ENGINES, function(each) return variable(each.index) end)
  if not engine then
    local names = lists.map(ENGINES, function(each) return each.index end)
    errors.mistake("--shard auto found no index of a job in %s", table.concat(names, ", "))
  end
  ---@cast engine -?
  local id, count = assert(variable(engine.index)), variable(engine.count) or given_count
  if not count then errors.mistake("%s comes without the number of jobs: give it as --shard auto/N", engine.index) end
  if given_count and given_count ~= count then
    errors.mistake("--shard auto/%d, but %s is %d", given_count, engine.count, count)
  end
  return (engine.first and id - engine.first or position_in_slurm_array(id, count)) + 1, assert(count)
end

---@param text string I/N, auto or auto/N
---@return Shard
function shard.parse(text)
  local index, count = text:match("^(%w+)/(%d+)$")
  count = math.tointeger(tonumber(count))
  if text == "auto" or index == "auto" then
    index, count = of_this_job(count)
    text = ("%d/%d, as this job's variables say"):format(index, count)
  end
  index = math.tointeger(tonumber(index))
  if not (index and count and index >= 1 and index <= count) then
    errors.mistake("--shard takes I/N with I from 1 to N, auto or auto/N, not %s", text)
  end
  return { index = index, count = count }
end

---@param file string a report of `tcm test --json`
---@return table<string, number> ms by the tests' names
local function read_timings(file)
  local rows, timings = json.read(file).tests, {}
  if type(rows) ~= "table" then errors.mistake("%s is not a report of `tcm test --json`", file) end
  for _, row in ipairs(rows) do
    if type(row) ~= "table" or type(row.name) ~= "string" then errors.mistake("%s lists a test with no name", file) end
    if type(row.ms) == "number" and row.ms > 0 then timings[row.name] = row.ms end
  end
  return timings
end

---@param tests Test[]
---@param timings table<string, number>
---@return table<Test, number> ms the median, for a test that is new
local function weigh(tests, timings)
  local known, weights = lists.map(tests, function(test) return timings[test.name] end), {}
  table.sort(known)
  for _, test in ipairs(tests) do
    weights[test] = timings[test.name] or known[(#known + 1) // 2] or 1
  end
  return weights
end

---Deals the tests out, longest first, each to the shard that has least so far.
---@param tests Test[]
---@param options {shard: Shard, timings?: string}
---@return Test[] own in their order
function shard.select(tests, options)
  local weights, order = weigh(tests, options.timings and read_timings(options.timings) or {}), lists.concat(tests)
  table.sort(order, function(a, b)
    if weights[a] ~= weights[b] then return weights[a] > weights[b] end
    return a.name < b.name
  end)
  local loads, own = {}, {}
  for index = 1, math.min(options.shard.count, #tests) do
    loads[index] = 0
  end
  for _, test in ipairs(order) do
    local lightest = 1
    for index = 2, #loads do
      if loads[index] < loads[lightest] then lightest = index end
    end
    loads[lightest], own[test] = loads[lightest] + weights[test], lightest == options.shard.index
  end
  return lists.filter(tests, function(test) return own[test] end)
end

return shard

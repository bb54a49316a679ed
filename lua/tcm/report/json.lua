-- --json: one value, written when the run is done.
local json = require("tcm.json")
local lists = require("tcm.lists")
local text = require("tcm.report.text")

---@param ms? number
---@return integer
local function whole(ms) return math.floor((ms or 0) + 0.5) end

---@param words? string
---@return string?
local function clean(words) return words and text.utf8(words) end

---An object with its fields in the order given; those without a value are left out.
---@param ... any  key, value, key, value…
---@return string
local function object(...)
  local given, fields = table.pack(...), {}
  for index = 1, given.n, 2 do
    if given[index + 1] ~= nil then
      fields[#fields + 1] = ('"%s":%s'):format(given[index], json.encode(given[index + 1]))
    end
  end
  return "{" .. table.concat(fields, ",") .. "}"
end

---@param result Result
---@return string
local function test_row(result)
  -- stylua: ignore
  return object(
    "name", clean(result.name),
    "kind", result.kind,
    "status", result.status,
    "reason", clean(result.reason or ""),
    "ms", whole(result.ms),
    "flaky", result.flaky or nil,
    "wasKept", result.was_kept or nil,
    "notKept", clean(result.unkept)
  )
end

---@param stage StageResult
---@return string
local function stage_row(stage)
  return object("name", clean(stage.name), "status", stage.status, "ms", whole(stage.ms), "reason", clean(stage.reason))
end

---@param stream Stream
---@return Reporter
return function(stream)
  ---@generic T
  ---@param key string
  ---@param items T[]
  ---@param row fun(item: T): string
  ---@param event table
  local function write(key, items, row, event)
    local rows = lists.map(items, row)
    local format = '{"%s":[\n%s\n],"ms":%d,"waitedMs":%d}\n'
    stream:write(format:format(key, table.concat(rows, ",\n"), whole(event.ms), whole(event.waited_ms)))
  end

  return {
    done = function(event)
      if not event.stage then write("tests", event.results, test_row, event) end
    end,
    verified = function(event) write("stages", event.stages, stage_row, event) end,
  }
end

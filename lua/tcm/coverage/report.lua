-- Reads the report of one thread, as src/probe/coverage.cjs wrote it: a line for each record, its kind and then JSON.
local files = require("tcm.files")
local host = require("tcm.host.coverage")
local json = require("tcm.json")
local uv = require("luv")

local report = {}

local MOST_BYTES = 512 << 20

---A script, as one thread compiled it.
---@class Compiled
---@field path string
---@field length integer of its text in UTF-16 units, or -1 if that is not known
---@field text_file? string in the run's folder; without it, Node's own loader read the text
---@field via? string
---@field renewed? boolean each section that uses it loads it anew, and V8 counts that in full
---@field section? string the only one that can reach it, if it is renewed

---A stretch of a thread's life, all in one section or all outside.
---@class Period
---@field section? string
---@field command? string
---@field runs { script: Compiled, take?: string }[]
---@field shown string[]
---@field meddled? boolean with the built-ins
---@field counted integer
---@field doubts Doubt[]
---@field legacy? Period the part that counts for later sections too

---@class ThreadReport
---@field scripts Compiled[]
---@field periods Period[]
---@field bytes? integer of its file, which only grows
---@field escaped string[] the paths that a package loaded
---@field workers table<integer, Period> by thread id: when each was started

---@class ReportReader: ThreadReport
---@field by_id table<string, Compiled>
---@field period? Period
---@field owed boolean

---@param reader ReportReader
---@param section? string
local function new_period(reader, section)
  reader.period = { section = section, runs = {}, shown = {}, counted = 0, doubts = {} }
  table.insert(reader.periods, reader.period)
end

---@param reader ReportReader
local function call_in_debt(reader)
  if reader.owed then table.insert(reader.period.doubts, { reason = "unreported" }) end
  reader.owed = false
end

---What each kind of record means.
---@type table<string, fun(reader: ReportReader, ...)>
local records = {}

---Counting starts. A second time, another program has taken over the process id.
function records.start(reader)
  call_in_debt(reader)
  reader.by_id = {}
  new_period(reader)
end

---The thread runs code that it has to report.
function records.owe(reader) reader.owed = true end

---All is reported.
function records.settle(reader) reader.owed = false end

function records.begin(reader, section) new_period(reader, section) end

records["end"] = function(reader) new_period(reader) end

function records.command(reader, command) reader.period.command = command end

function records.worker(reader, id) reader.workers[math.floor(id)] = reader.period end

function records.script(reader, id, path, length, text_file, via, renewed)
  reader.by_id[id] = {
    path = path,
    length = math.floor(length),
    text_file = text_file ~= "" and text_file or nil,
    via = via ~= "" and via or nil,
    renewed = renewed,
    section = renewed and reader.period.section or nil,
  }
  table.insert(reader.scripts, reader.by_id[id])
end

---A script that may have run, while another tool had the counters. Each period has all of its own.
function records.loaded(reader, path)
  table.insert(reader.period.runs, { script = { path = path, length = -1, renewed = true } })
end

function records.counted(reader, sum) reader.period.counted = reader.period.counted + math.floor(sum) end

function records.meddled(reader) reader.period.meddled = true end

function records.escaped(reader, path) table.insert(reader.escaped, path) end

function records.shown(reader, text) table.insert(reader.period.shown, text) end

local ONE_TEXT, ONE_NUMBER = { "string" }, { "number" }
local FIELDS = {
  begin = ONE_TEXT,
  command = ONE_TEXT,
  counted = ONE_NUMBER,
  escaped = ONE_TEXT,
  loaded = ONE_TEXT,
  script = { "string", "string", "number", "string", "string" },
  shown = ONE_TEXT,
  worker = ONE_NUMBER,
}

---@param kind string
---@param fields any[]
---@return any ...
local function checked(kind, fields)
  for index, wanted in ipairs(FIELDS[kind] or {}) do
    local field = fields[index]
    assert(type(field) == wanted and (wanted ~= "number" or math.tointeger(field // 1)))
  end
  return table.unpack(fields)
end

---@param reader ReportReader
---@param line string
local function read_line(reader, line)
  local space = assert(line:find(" ", 1, true))
  local kind, fields = line:sub(1, space - 1), line:sub(space + 1)
  if kind ~= "take" then return records[kind](reader, checked(kind, json.decode(fields))) end
  for _, counted in ipairs(assert(host.parse(fields))) do
    table.insert(reader.period.runs, { script = assert(reader.by_id[counted.id]), take = counted.take })
  end
end

---@param file string
---@param earlier? ThreadReport what that file held before
---@return ThreadReport
function report.read(file, earlier)
  local stat = uv.fs_stat(file)
  if earlier and stat and stat.size == earlier.bytes then return earlier end
  ---@type ReportReader
  local reader = { scripts = {}, periods = {}, escaped = {}, workers = {}, by_id = {}, owed = false }
  new_period(reader)
  if stat and stat.size > MOST_BYTES then
    table.insert(reader.period.doubts, { reason = "oversized", subject = ("%d MiB"):format(MOST_BYTES >> 20) })
    return reader
  end
  local text, position = files.read(file) or "", 1
  reader.bytes = #text
  repeat
    local stop = text:find("\n", position, true)
    -- A thread that is killed as it writes leaves part of a line.
    if not stop or not pcall(read_line, reader, text:sub(position, stop - 1)) then
      reader.owed = true
      break
    end
    position = stop + 1
  until position > #text
  call_in_debt(reader)
  return reader
end

return report

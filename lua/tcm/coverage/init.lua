-- Turns the reports that a run's threads left in its folder into scripts, each with the text that its offsets are for.
local files = require("tcm.files")
local lists = require("tcm.lists")
local report = require("tcm.coverage.report")
local sources = require("tcm.coverage.sources")
local takes = require("tcm.coverage.takes")

local coverage = { parse = require("tcm.host.coverage").parse, ranges = takes.ranges }

---A Script before it has a name and a stamp.
---@class CoveredScript
---@field path string
---@field pid integer
---@field command? string
---@field text? string
---@field via? string
---@field takes string[]
---@field shown? string[]
---@field whole? boolean
---@field escaped? boolean a package loaded it

---@class Covered
---@field scripts CoveredScript[]
---@field doubts Doubt[]
---@field counted integer
---@field meddled? boolean a thread that ran them changed a built-in, or read `RegExp.$1` or its kin

---How the offsets of a compiled script are to be read. With no field, they are the file's.
---@class Reading
---@field source? Source the file, where that is the text
---@field after_bom? boolean they count the file's BOM
---@field text? string
---@field via? string
---@field whole? boolean they can't be read

---@class ThreadId
---@field pid integer
---@field id integer within its process

---@class Thread: ThreadReport
---@field pid integer
---@field section? string the one in which a worker was started

---@class Reports
---@field package folder string
---@field package started integer
---@field package threads Thread[]
---@field package known table<string, ThreadReport> by file, as each was last read
---@field package escaped table<integer, string[]> by process: folders, and files without their extensions
---@field package texts table<string, string|false>
---@field package readings table<Compiled, Reading>
local Reports = {}
Reports.__index = Reports

local WHOLE = { whole = true }

---Whether a package loaded a module. A loader's hook may add or change an extension, so that is not compared.
---@package
---@param pid integer
---@param path string
---@return true?
function Reports:has_escaped(pid, path)
  for _, start in ipairs(self.escaped[pid]) do
    if path:sub(1, #start) == start and (start:sub(-1) == "/" or not path:find("^[^.]", #start + 1)) then
      return true
    end
  end
end

---@package
---@param script Compiled
---@return Reading
function Reports:find_reading(script)
  local text
  if script.text_file then
    local name = script.text_file --[[@as string]]
    self.texts[name] = self.texts[name] or files.read(self.folder .. "/" .. name) or false
    text = self.texts[name]
    if not text or script.length < 0 then return WHOLE end
    if script.via then return { text = text, via = script.via } end
  end
  local source = sources.of(script.path)
  if not source or source.changed >= self.started or (text and not sources.is(source, text)) then return WHOLE end
  if script.length == source.length then return { source = source } end
  if source.bom and script.length - 1 == source.length then return { source = source, after_bom = true } end
  return WHOLE
end

---@package
---@param script Compiled
---@return Reading
function Reports:reading(script)
  self.readings[script] = self.readings[script] or self:find_reading(script)
  return self.readings[script]
end

---Those of the texts that were shown which stand in a script.
---@param reading Reading
---@param shown string[]
---@return string[]
local function shown_in(reading, shown)
  if reading.source then return sources.containing(reading.source, shown) end
  return lists.filter(shown, function(text) return reading.text ~= nil and reading.text:find(text, 1, true) ~= nil end)
end

---Adds a period to what is covered.
---@package
---@param covered Covered
---@param entries table<string, CoveredScript> the same scripts, by what sets them apart
---@param thread Thread
---@param period Period
function Reports:add(covered, entries, thread, period)
  ---@param script Compiled
  ---@param reading Reading
  local function entry_of(script, reading)
    local text = reading.whole and "whole" or reading.text and script.text_file .. reading.via or ""
    local key = table.concat({ thread.pid, period.command or "", script.path, text }, "\0")
    if not entries[key] then
      local entry = { path = script.path, pid = thread.pid, command = period.command, takes = {} }
      entry.text, entry.via, entry.whole = reading.text, reading.via, reading.whole
      entry.escaped = self:has_escaped(thread.pid, script.path)
      entries[key] = entry
      table.insert(covered.scripts, entry)
    end
    return entries[key]
  end

  for _, run in ipairs(period.runs) do
    local reading = self:reading(run.script)
    local entry = entry_of(run.script, reading)
    if not reading.whole then
      table.insert(entry.takes, reading.after_bom and takes.without_bom(run.take) or run.take)
    end
  end
  -- A function may be read in a period in which nothing of its script runs.
  for _, script in ipairs(#period.shown > 0 and thread.scripts or {}) do
    local reading = self:reading(script)
    local is_in_reach = not script.section or script.section == period.section
    for _, text in ipairs(is_in_reach and shown_in(reading, period.shown) or {}) do
      local entry = entry_of(script, reading)
      entry.shown = entry.shown or {}
      table.insert(entry.shown, text)
    end
  end
  table.move(period.doubts, 1, #period.doubts, #covered.doubts + 1, covered.doubts)
  covered.counted = covered.counted + period.counted
  covered.meddled = covered.meddled or thread.scripts[1] and period.meddled
end

---What a period leaves to the later sections of its thread: the runs of modules that stay loaded. They may have made
---something that is used later, and once V8 has optimized a function it may leave it out of a take in which it ran.
---@param period Period
---@return Period
local function legacy(period)
  local runs = lists.filter(period.runs, function(run) return not run.script.renewed end)
  return { command = period.command, runs = runs, shown = #runs > 0 and period.shown or {}, counted = 0, doubts = {} }
end

---What ran in the chosen processes and sections. Outside all sections, `section` is nil.
---@param chosen fun(pid: integer, section?: string): boolean?
---@return Covered
function Reports:where(chosen)
  local covered, entries = { scripts = {}, doubts = {}, counted = 0 }, {}
  for _, thread in ipairs(self.threads) do
    local inherits = false
    for index = #thread.periods, 1, -1 do
      local period = thread.periods[index]
      if chosen(thread.pid, period.section or thread.section) then
        inherits = inherits or period.section ~= nil
        self:add(covered, entries, thread, period)
      elseif inherits and period.section then
        period.legacy = period.legacy or legacy(period)
        self:add(covered, entries, thread, period.legacy)
      end
    end
  end
  return covered
end

---@param pid integer
---@param id integer
---@return string
local function file_of(pid, id) return ("v8-%d-%d"):format(pid, id) end

---@param folder string
---@return ThreadId[]
local function threads_in(folder)
  local found = {}
  for name in files.list(folder) do
    local pid, id = name:match("^v8%-(%d+)%-(%d+)$")
    if pid then table.insert(found, { pid = math.tointeger(pid), id = math.tointeger(id) }) end
  end
  -- A worker has a higher id than the thread that started it.
  table.sort(found, function(a, b) return a.pid < b.pid or (a.pid == b.pid and a.id < b.id) end)
  return found
end

---Reads the reports of a run whose processes have all ended, or of some threads that have.
---@param folder string
---@param started integer when the run did, on the files' clock
---@param earlier? Reports of the same run, whose files need not be read again
---@param only? ThreadId[]
---@return Reports
function coverage.read(folder, started, earlier, only)
  local threads, started_in, escaped = {}, {}, {}
  local known, texts = earlier and earlier.known or {}, earlier and earlier.texts or {}
  for _, each in ipairs(only or threads_in(folder)) do
    local name, pid = file_of(each.pid, each.id), each.pid
    local thread = report.read(folder .. "/" .. name, known[name]) --[[@as Thread]]
    known[name], thread.pid, thread.section = thread, pid, started_in[name]
    for id, period in pairs(thread.workers) do
      started_in[file_of(pid, id)] = period.section or thread.section
    end
    escaped[pid] = escaped[pid] or {}
    for _, path in ipairs(thread.escaped) do
      table.insert(escaped[pid], (path:gsub("%.%w+$", "")))
    end
    table.insert(threads, thread)
  end
  local self = { folder = folder, started = started, threads = threads, escaped = escaped, readings = {} }
  self.known, self.texts = known, texts
  return setmetatable(self, Reports)
end

return coverage

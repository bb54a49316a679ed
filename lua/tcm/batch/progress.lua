-- What a runner's glue has told of a batch so far. Its messages are lines of JSON, each with a `type`.
local async = require("tcm.async")
local dependencies = require("tcm.dependencies")
local json = require("tcm.json")
local lists = require("tcm.lists")
local path = require("tcm.path")

---One test file. A runner with several projects may run it once for each.
---@class BatchFile
---@field test Test
---@field parts integer how many of its runs have yet to finish
---@field running integer
---@field since? number when the latest of them started
---@field finished? boolean
---@field passed boolean so far
---@field ms number
---@field transform_ms? number the part that a transformer took, in its own process
---@field output string[]
---@field checked Checked[]
---@field skipped? boolean some of its tests did not run
---@field wrote_snapshot? boolean
---@field timed_out? boolean
---@field announced? boolean its start has been reported

---What a transformer that checks types made of a module.
---@class Checked
---@field module string
---@field via string
---@field digest string

---@class Progress
---@field codebase Codebase
---@field files table<string, BatchFile> by absolute path
---@field errors string[] those that belong to no file
---@field imports table<string, string[]> by module, for a runner that resolves them in its main process
---@field inputs Dependency[] of all files, beyond what the probe sees
---@field checked Checked[] for all files
---@field has_checked? boolean for any
---@field consulted table<string, true> the sources that a checker of types read unseen
---@field uncompiled? string[] modules that the runner read unseen, and had not compiled when it last told
---@field has_cached? boolean the runner has written to the batch's layer of its cache
---@field package reported table<BatchFile, ThreadId> the workers that have lately written all their coverage
---@field planned? boolean the runner has chosen its files
---@field checks_types? boolean its main process judges test files by their text
---@field coverage? boolean set if the runner was to report its coverage: whether it does
local Progress = {}
Progress.__index = Progress

---@type table<string, fun(progress: Progress, message: table, file?: BatchFile)>
local handlers = {}

function handlers.planned(progress, message)
  progress.planned = true
  for _, name in ipairs(message.files) do
    progress.files[name].parts = progress.files[name].parts + 1
  end
end

function handlers.started(_, _, file)
  if file then
    file.running, file.since = file.running + 1, async.now()
  end
end

function handlers.finished(_, message, file)
  if not file then return end
  file.parts, file.running, file.ms = file.parts - 1, file.running - 1, file.ms + message.ms
  file.finished, file.passed = file.parts == 0, file.passed and message.passed
  file.skipped = file.skipped or message.skipped
  table.insert(file.output, message.output)
end

function handlers.reported(progress, message, file)
  if file then progress.reported[file] = { pid = math.floor(message.pid), id = math.floor(message.threadId) } end
end

function handlers.error(progress, message, file)
  if file then file.passed = false end
  table.insert(file and file.output or progress.errors, message.output)
end

function handlers.snapshot(_, _, file)
  if file then file.wrote_snapshot = true end
end

function handlers.module(progress, message)
  progress.imports[message.file] = lists.concat(progress.imports[message.file] or {}, message.imports)
end

function handlers.uncompiled(progress, message) progress.uncompiled = message.files end

function handlers.mapped(progress, message)
  for _, root in ipairs(message.roots) do
    table.insert(
      progress.inputs,
      dependencies.of(progress.codebase, "mocks", path.inside(progress.codebase.root, root) or root)
    )
  end
end

function handlers.transformed(_, message, file) file.transform_ms = (file.transform_ms or 0) + message.ms end

function handlers.cached(progress) progress.has_cached = true end

function handlers.consulted(progress, message) progress.consulted[message.file] = true end

function handlers.checked(progress, message, file)
  progress.has_checked = true
  table.insert((file or progress).checked, message)
end

function handlers.types(progress) progress.checks_types = true end

function handlers.coverage(progress, message) progress.coverage = message.reported end

---@param codebase Codebase
---@param tests table<string, Test> by absolute path
---@return Progress
function Progress.new(codebase, tests)
  local self = { codebase = codebase, files = {}, errors = {}, imports = {}, inputs = {}, checked = {}, consulted = {} }
  self.reported = {}
  for file, test in pairs(tests) do
    self.files[file] = { test = test, parts = 0, running = 0, passed = true, ms = 0, output = {}, checked = {} }
  end
  return setmetatable(self, Progress)
end

---@param line string
---@return string type
---@return BatchFile? file the one that it is about
function Progress:hear(line)
  local message = json.decode(line)
  local file = self.files[message.file]
  handlers[message.type](self, message, file)
  return message.type, file
end

---@return table<BatchFile, ThreadId> # the files whose workers have reported since the last call
function Progress:take_reported()
  local reported = self.reported
  self.reported = {}
  return reported
end

return Progress

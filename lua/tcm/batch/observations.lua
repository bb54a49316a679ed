-- Divides what a batch did among its files. Each gets its own section, and what the runner did outside all sections.
local condense = require("tcm.condense")
local lists = require("tcm.lists")
local names = require("tcm.names")
local pragmas = require("tcm.kinds.pragmas")
local typescript = require("tcm.kinds.typescript")

local BY_PATH = lists.set { "content", "stat", "type" }
local ONLY = { "%.only%s*[(.`]", "%f[%w_.]fit%s*[(.]", "%f[%w_.]fdescribe%s*[(.]", "%f[%w_]only%s*:%s*true" }

---@class Observations
---@field private trace Trace
---@field private progress Progress
---@field private outside Observation
---@field private common Dependency[]
---@field private particular table<string, Dependency[]> by name: read outside, but only for the files that use it
---@field private sources? string the stamp of the TypeScript files
local Observations = {}
Observations.__index = Observations

---For a file that the runner read unseen, at some time since it started.
---@param codebase Codebase
---@param name string
---@param observation Observation
local function doubt_if_saved(codebase, name, observation)
  local _, found, ctime = codebase.world:stamp("content", name)
  if found and ctime >= observation.started then
    table.insert(observation.doubts, { reason = "changed", subject = name })
  end
end

---Has a file that the runner read unseen count whole, for all tests.
---@param codebase Codebase
---@param file string
---@param outside Observation
local function add_unseen(codebase, file, outside)
  local name = names.of(codebase, file)
  if not name then return end
  table.insert(outside.inputs, { kind = "content", name = name, stamp = (codebase.world:stamp("content", name)) })
  doubt_if_saved(codebase, name, outside)
end

---@param trace Trace
---@param progress Progress
---@param layers? Layers
---@return Observations
function Observations.new(trace, progress, layers)
  local codebase, outside = trace.codebase, trace:outside()
  local sources, consulted
  if progress.has_checked then
    sources, consulted = typescript.account_for(codebase, progress.consulted, trace.started)
  end
  -- A module that did not compile ran in no section, and yet any test may have caught its error.
  for _, file in ipairs(lists.concat(progress.uncompiled or {}, consulted or {})) do
    add_unseen(codebase, file, outside)
  end
  -- The runner reads each test file for its pragmas, and looks for each module, on behalf of single tests.
  local kinds = {}
  for module, imports in pairs(progress.imports) do
    for _, file in ipairs(lists.concat({ module }, imports)) do
      kinds[names.of(codebase, file) or file] = { type = true }
    end
  end
  for _, file in pairs(progress.checks_types and {} or progress.files) do
    kinds[file.test.file] = BY_PATH
  end
  local particular = lists.group(
    outside.inputs,
    function(input) return kinds[input.name] and kinds[input.name][input.kind] and input.name or false end
  )
  local common = lists.concat(particular[false] or {}, progress.inputs)
  if layers then
    common = layers:complete(common, outside.doubts)
    if progress.has_cached then layers:keep(common, outside) end
  end
  common = condense(codebase.world, common, outside.started)
  local self = { trace = trace, progress = progress, outside = outside, common = common, particular = particular }
  self.sources = sources
  return setmetatable(self, Observations)
end

---What the runner read outside for this file: the modules that its own import but that it did not load.
---@param file BatchFile
---@param inside Observation
---@return Dependency[]
---@private
function Observations:read_for(file, inside)
  local codebase, loaded, wanted = self.trace.codebase, {}, { [file.test.file] = true }
  local texts = lists.filter(inside.inputs, function(input) return input.kind == "content" end)
  for _, used in ipairs(lists.concat(inside.scripts, texts)) do
    loaded[used.name] = true
    for _, import in ipairs(self.progress.imports[codebase.world:path(used.name)] or {}) do
      wanted[names.of(codebase, import) or import] = true
    end
  end
  local inputs = {}
  for name in pairs(wanted) do
    if not loaded[name] then inputs = lists.concat(inputs, self.particular[name] or {}) end
  end
  return inputs
end

---The glue shows the probe each module only after the runner has read it, perhaps long after.
---@param inside Observation
---@param observation Observation
---@private
function Observations:doubt_saved_modules(inside, observation)
  local codebase = self.trace.codebase
  local function is_module(input)
    if input.kind ~= "content" or input.name:find("node_modules/", 1, true) then return false end
    return input.name:find("%.[cm]?[jt]sx?$") or self.progress.imports[codebase.world:path(input.name)]
  end
  for _, module in ipairs(lists.concat(inside.scripts, lists.filter(inside.inputs, is_module))) do
    doubt_if_saved(codebase, module.name, observation)
  end
end

---Whether a file in which tests were skipped may have asked for that with `.only` or its like.
---@param text string
---@return boolean
local function singles_out(text)
  return lists.find(ONLY, function(pattern) return text:find(pattern) end) ~= nil
end

---@param codebase Codebase
---@param file BatchFile
---@param observation Observation
local function add_own_text(codebase, file, observation)
  local name = file.test.file
  local text, stamp = codebase.world:read(name)
  local script = lists.find(observation.scripts, function(script) return script.name == name end)
  if not text or script and script.stamp ~= stamp then
    return table.insert(observation.doubts, { reason = "changed", subject = name })
  end
  table.insert(observation.inputs, { kind = "pragmas", name = name, stamp = stamp, details = pragmas.details(text) })
  if file.wrote_snapshot then table.insert(observation.doubts, { reason = "snapshot" }) end
  if file.skipped and singles_out(text) then table.insert(observation.doubts, { reason = "only" }) end
end

---@param path string of the test file, which is also its section
---@return Observation
function Observations:of(path)
  local file, outside, inside = self.progress.files[path], self.outside, self.trace:inside(path)
  local checked = lists.concat(self.progress.checked, file.checked)
  local types = self.sources and typescript.dependencies(self.trace.codebase, self.sources, checked) or {}
  local observation = {
    started = inside.started,
    inputs = lists.concat(self.common, self:read_for(file, inside), types, inside.inputs),
    own_inputs = inside.inputs,
    scripts = lists.concat(outside.scripts, inside.scripts),
    own_scripts = inside.scripts,
    outputs = lists.concat(outside.outputs, inside.outputs),
    doubts = lists.concat(outside.doubts, inside.doubts),
    located = inside.located or outside.located,
    -- A transformer's loops are not the test's, and would make it look hot.
    counted = (file.transform_ms or 0) * 4 > file.ms and 0 or inside.counted,
  }
  self:doubt_saved_modules(inside, observation)
  add_own_text(self.trace.codebase, file, observation)
  return observation
end

return Observations

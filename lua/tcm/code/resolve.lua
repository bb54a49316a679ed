-- Which of a run's modules a specifier means. Where that is not sure, it means all that it could.
local files = require("tcm.files")
local json = require("tcm.json")
local lists = require("tcm.lists")
local path = require("tcm.path")
local tcm = require("tcm")
local uv = require("luv")

local resolve = {}

local BUILT_IN = tcm.set([[
  assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain events
  fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl stream
  string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib
]])

local NONE = {}
local EXTENSIONS = { ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx" }

---Gives the modules that a specifier may mean, and whether it is sure to mean the only one.
---@alias Resolver fun(from: Loaded, specifier: string): Loaded[], boolean

---@class Resolution
---@field files? string[] the paths that it may resolve to
---@field suffix? string how its path ends
---@field folder? string it is something in this folder; "/" for anything

---@param specifier string
---@return boolean
function resolve.is_built_in(specifier)
  return specifier:find("^node:") ~= nil or BUILT_IN[specifier:match("^[^/]*")] or false
end

---@param folder string
---@return table
local function manifest_in(folder)
  local ok, manifest = pcall(json.decode, files.read_text(folder .. "/package.json") or "")
  return ok and type(manifest) == "table" and manifest or {}
end

---@param base string
---@return string[]
local function spellings(base)
  local stem = base:gsub("%.[cm]?jsx?$", "")
  local all = { [base] = true }
  for _, extension in ipairs(EXTENSIONS) do
    all[base .. extension], all[base .. "/index" .. extension] = true, true
    if extension:find("ts") then all[stem .. extension] = true end
  end
  return lists.sorted_keys(all)
end

---@param base string
---@return Resolution
local function file_or_folder(base)
  local is_data = base:find("%.json$") or base:find("%.node$") or base:find("/node_modules/", 1, true)
  if is_data then return {} end
  local main = manifest_in(base).main
  local candidates = lists.concat(spellings(base), type(main) == "string" and spellings(path.resolve(base, main)) or {})
  return { files = lists.sorted_keys(lists.set(candidates)), folder = not files.type(base .. ".json") and "/" or nil }
end

---@param folder string
---@param specifier string
---@return Resolution
local function meaning_of(folder, specifier)
  specifier = specifier:gsub("%?.*", "")
  if specifier:find("^%.%.?$") or specifier:find("^%.%.?/") then
    return file_or_folder(path.resolve(folder, specifier))
  end
  if resolve.is_built_in(specifier) or specifier:find("/node_modules/", 1, true) then return {} end
  -- Vite names a module by its path from a root of its own.
  if specifier:find("^/") then return { suffix = specifier:gsub("^/@fs", ""), folder = "/" } end
  local name, rest = specifier:match("^(@[^/]+/[^/]+)(.*)")
  if not name then
    name, rest = specifier:match("^([^/]*)(.*)")
  end
  for above in path.upwards(folder) do
    local installed = uv.fs_realpath(above .. "/node_modules/" .. name)
    if installed and installed:find("/node_modules/", 1, true) then return {} end
    if installed then
      return manifest_in(installed).exports and { folder = installed } or file_or_folder(installed .. rest)
    end
  end
  return { folder = "/" }
end

---What specifiers meant on the disk, by the folder that they stand in, for as long as a codebase is open.
---@type table<Codebase, table<string, table<string, Resolution>>>
local meanings = setmetatable({}, { __mode = "k" })

---@param codebase Codebase
---@param all Loaded[]
---@return Resolver
function resolve.among(codebase, all)
  local known = meanings[codebase] or {}
  meanings[codebase] = known
  local by_path = lists.group(all, function(loaded) return loaded.script.path end)
  local by_base = lists.group(all, function(loaded) return path.base(loaded.script.path) end)

  ---@param meaning Resolution
  ---@return Loaded[]
  local function named_by(meaning)
    local found = {}
    for _, file in ipairs(meaning.files or NONE) do
      if by_path[file] then table.move(by_path[file], 1, #by_path[file], #found + 1, found) end
    end
    for _, loaded in ipairs(meaning.suffix and by_base[path.base(meaning.suffix)] or NONE) do
      if loaded.script.path:sub(-#meaning.suffix) == meaning.suffix then table.insert(found, loaded) end
    end
    return found
  end

  local named = {}
  return function(from, specifier)
    local of_folder = known[from.folder] or {}
    local meaning = of_folder[specifier] or meaning_of(from.folder, specifier)
    local found = named[meaning] or named_by(meaning)
    known[from.folder], of_folder[specifier], named[meaning] = of_folder, meaning, found
    if #found > 0 or not meaning.folder then return found, #found == 1 end
    return lists.filter(all, function(loaded) return path.inside(meaning.folder, loaded.script.path) end), false
  end
end

return resolve

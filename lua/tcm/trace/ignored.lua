-- Which paths never count: IGNORED_PATHS, and tcm's own files.
local literal = require("tcm.literal")
local path = require("tcm.path")
local scratch = require("tcm.scratch")
local tcm = require("tcm")
local uv = require("luv")

local ignored = {}

---@param text string in which `*` matches within a name
---@return string
local function to_pattern(text) return (literal(text):gsub("%%%*", "[^/]*")) end

---@param root string
---@param entry string of IGNORED_PATHS
---@return string pattern of a path with a closing slash
local function pattern_of(root, entry)
  local start, rest = entry:gsub("/+$", ""):match("^([^/]*)(.*)$")
  local bases = { [""] = "", ["."] = root, ["~"] = uv.os_homedir(), ["$TMPDIR"] = uv.os_tmpdir() }
  if not bases[start] then return "/" .. to_pattern(start .. rest) .. "/" end
  return "^" .. literal(bases[start]) .. to_pattern(rest) .. "/"
end

---@param codebase Codebase
---@return fun(file: string): boolean
local function compile(codebase)
  local root, made = codebase.root, codebase.state_dir .. "/made"
  local patterns = { "^" .. literal(scratch.folder()) .. "/" }
  for entry in pairs(tcm.rules.IGNORED_PATHS) do
    patterns[#patterns + 1] = pattern_of(root, entry)
  end
  -- A codebase or its unpacked builds may lie in such a folder. Then only what matches below them is left out.
  local function matches(file)
    local top = path.inside(root, file) and root or path.inside(made, file) and made or ""
    local from, slashed = #top + 1, file .. "/"
    for _, pattern in ipairs(patterns) do
      local _, last = slashed:find(pattern, pattern:sub(1, 1) == "^" and 1 or from)
      if last and last > from then return true end
    end
    return false
  end
  local known = {}
  return function(file)
    if known[file] == nil then known[file] = matches(file) end
    return known[file]
  end
end

---@type table<Codebase, fun(file: string): boolean>
local compiled = setmetatable({}, { __mode = "k" })

---Node looks at the folders on the way to the probe, which may be others in each job.
---@param touch Touch
---@return boolean
function ignored.leads_to_probe(touch) return not touch.listing and path.inside(touch.path, scratch.folder()) ~= nil end

---@param observer Observer
---@return fun(file: string): boolean
function ignored.of(observer)
  local codebase, told = observer.codebase, observer:told("ignored")
  compiled[codebase] = compiled[codebase] or compile(codebase)
  local by_rule = compiled[codebase]
  if not told[1] then return by_rule end
  return function(file)
    for _, folder in ipairs(told) do
      if path.inside(folder, file) then return true end
    end
    return by_rule(file)
  end
end

return ignored

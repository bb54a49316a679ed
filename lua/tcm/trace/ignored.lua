-- Which paths never count: IGNORED_PATHS, and tcm's own files.
local assets = require("tcm.assets")
local path = require("tcm.path")
local tcm = require("tcm")
local uv = require("luv")

local ignored = {}

---@param text string in which `*` matches within a name
---@return string
local function to_pattern(text) return (text:gsub("[^%w/*]", "%%%0"):gsub("%*", "[^/]*")) end

---@param root string
---@param entry string of IGNORED_PATHS
---@return string pattern of a path with a closing slash
local function pattern_of(root, entry)
  local start, rest = entry:gsub("/+$", ""):match("^([^/]*)(.*)$")
  local bases = { [""] = "", ["."] = root, ["~"] = uv.os_homedir(), ["$TMPDIR"] = uv.os_tmpdir() }
  if not bases[start] then return "/" .. to_pattern(start .. rest) .. "/" end
  return "^" .. bases[start]:gsub("%W", "%%%0") .. to_pattern(rest) .. "/"
end

---@param root string
---@return fun(file: string): boolean
local function compile(root)
  local patterns = { "^" .. assets.scratch():gsub("%W", "%%%0") .. "/" }
  for entry in pairs(tcm.rules.IGNORED_PATHS) do
    patterns[#patterns + 1] = pattern_of(root, entry)
  end
  -- A codebase may itself lie in such a folder. Then only what matches below its root is left out.
  local function matches(file)
    local from, slashed = path.inside(root, file) and #root + 1 or 1, file .. "/"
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
function ignored.leads_to_probe(touch) return not touch.listing and path.inside(touch.path, assets.scratch()) ~= nil end

---@param observer Observer
---@return fun(file: string): boolean
function ignored.of(observer)
  local codebase, told = observer.codebase, observer:told("ignored")
  compiled[codebase] = compiled[codebase] or compile(codebase.root)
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

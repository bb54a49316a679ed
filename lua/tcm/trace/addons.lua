-- Some addons ask the kernel for paths without libc. What they open is seen, but not what they look for. So a run that
-- loaded one depends on all the listings of the codebase, which hold the answers.
local files = require("tcm.files")
local host = require("tcm.host.trace")
local ignored = require("tcm.trace.ignored")
local lists = require("tcm.lists")
local path = require("tcm.path")
local searches = require("tcm.trace.searches")
local sources = require("tcm.kinds.sources")
local tcm = require("tcm")

local addons = {}

local SOUGHT_ABOVE = tcm.set("node_modules package.json tsconfig.json")

---Whether others than the run have added to a folder, or taken from it, since the run started.
---@param observer Observer
---@param folder string
---@param written table<string, true> the folders in which the run has
---@return boolean
local function was_changed(observer, folder, written)
  if select(2, host.examine(folder, true)) < observer.trace.started then return false end
  for name in files.list(folder) do
    local file = folder .. "/" .. name
    local found, ctime = host.examine(file)
    local is_foreign = not (observer.touches[file] or {}).before and ctime >= observer.trace.started
    if is_foreign and found ~= "folder" then return true end
  end
  return not written[folder]
end

---A package's own folders change only with its package.json, which is read.
---@param folder string
---@param name string
---@param type string?
---@return boolean
local function is_searched(folder, name, type)
  if path.base(folder) == "node_modules" then return name:sub(1, 1) == "@" end
  if path.base(path.parent(folder)) == "node_modules" then return false end
  return name == "node_modules" or type == "directory" and not sources.LEFT_OUT[name]
end

---@param observer Observer
local function list_all(observer)
  local root, is_ignored, written = observer.codebase.root, ignored.of(observer), {}
  for file, touch in pairs(observer.touches) do
    if touch.before then written[path.parent(file)] = true end
  end
  ---@param folder string
  local function list(folder)
    if is_ignored(folder) or observer.trace.log:made(folder) or host.examine(folder, true) ~= "folder" then return end
    local touch = observer:touch(folder)
    if not touch.listing then
      touch.listing = host.listing(folder)
      touch.unstable = touch.unstable or was_changed(observer, folder, written) or nil
      if folder == root then searches.list_sources(observer, touch) end
    end
    for name, type in files.list(folder) do
      if is_searched(folder, name, type) then list(folder .. "/" .. name) end
    end
  end
  list(root)
  for folder in path.upwards(path.parent(root)) do
    searches.look_up(observer, folder, SOUGHT_ABOVE)
    list(path.resolve(folder, "node_modules"))
  end
end

---@param observer Observer
function addons.observe(observer)
  if observer:told("transformer")[1] then return end -- A runner's glue names what its resolver tries.
  observer:depend("rule", "RESOLVING_ADDONS")
  local function resolves(file) return tcm.rules.RESOLVING_ADDONS[path.base(file):match("^[^.]*")] end
  if lists.find(observer:told("addon"), resolves) then list_all(observer) end
end

return addons

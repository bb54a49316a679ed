-- The project at the nearest package.json upwards, with its rules, its files and its store.
local errors = require("tcm.errors")
local files = require("tcm.files")
local json = require("tcm.json")
local path = require("tcm.path")
local uv = require("luv")

local codebase = {}

---@class Codebase
---@field root string
---@field manifest table
---@field state_dir string
---@field store Store
---@field world World
---@field builds? table<string, Build> by command, once suites have been prepared
---@field has_cache boolean one that machines share
---@field mounts table<string, string> the folders of builds, by their labels
local Codebase = {}
Codebase.__index = Codebase

---@param folder string
---@return string
local function find_root(folder)
  for candidate in path.upwards(folder) do
    if files.type(candidate .. "/package.json") then return candidate end
  end
  return errors.mistake("there is no package.json in %s or above it", folder)
end

---@param folder? string where to start looking; by default the current one
---@return Codebase
function codebase.open(folder)
  local root = find_root(folder or uv.cwd() or errors.mistake("the current folder does not exist"))
  local manifest = json.read(path.resolve(root, "package.json"))
  require("tcm.rules").load(root)
  local state_dir = require("tcm.state").folder(root)
  local store = require("tcm.store").open(state_dir)
  -- A tcm that traces this one must see the contents that a verdict rests on being read, so no cache outlives its run.
  local world = require("tcm.host.world").open(root, (os.getenv("TCM_TRACE") or state_dir) .. "/stamps")
  return setmetatable({
    root = root,
    manifest = manifest,
    state_dir = state_dir,
    store = store,
    world = world,
    mounts = {},
    has_cache = (os.getenv("TCM_CACHE_URL") or "") ~= "",
  }, Codebase)
end

---The same codebase, in which `<label>/…` names lead into these folders.
---@param mounts table<string, string>
---@return Codebase
function Codebase:with_mounts(mounts)
  local changed = { mounts = mounts, world = self.world:with_mounts(mounts) }
  return setmetatable(require("tcm.lists").merge(self, changed), Codebase)
end

---Writes what has been learned, and lets go of the store.
function Codebase:close()
  if self.store.has_grown then require("tcm.store.gc").when_due(self) end
  self.store:close()
end
Codebase.__close = Codebase.close

return codebase

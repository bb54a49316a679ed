-- One text, indexed: its outline, and its regions under the keys by which a later text is asked for them.
local hash = require("tcm.host.hash")
local nodes = require("tcm.code.nodes")
local read_outline = require("tcm.code.outline")
local syntax = require("tcm.host.syntax")

local module = {}

-- Past this many bytes of text, the cache starts again.
local MAX_CACHED_BYTES = 16 << 20

---@class KeyedRegion: Region
---@field key string
---@field unit Unit

---@class Module: Outline
---@field id string the hash of its text
---@field text string
---@field regions KeyedRegion[]
---@field by_key table<string, KeyedRegion>
---@field uses? table<Unit|integer, Uses> what tcm.code.uses has found
---@field receivers table<Node, table<integer, true>> likewise
---@field changes? table<integer, true> the regions that change a built-in, as tcm.code.effects has found
---@field loadings table<string, Loading[]> what tcm.code.loading has found

---The unit of the top level in which a node lies.
---@param self Outline
---@param node Node
---@return Unit?
function module.unit_at(self, node)
  local units, low, high = self.placed, 1, #self.placed
  while low < high do
    local middle = (low + high + 1) // 2
    if units[middle].code <= node then
      low = middle
    else
      high = middle - 1
    end
  end
  local unit = units[low]
  return unit and unit.code <= node and node < self.tree:after(unit.code) and unit or nil
end

---A method of a class goes by its name, and any other region by its place in the one around it.
---@param self Module
---@param region KeyedRegion
---@return string
local function key_prefix(self, region)
  if region.parent ~= 0 then return self.regions[region.parent].key end
  local tree, unit = self.tree, region.unit
  local body, type = tree:parent(region.owner)
  local is_method = type == "class_body" and tree:parent(body) == unit.value
  local name = is_method and nodes.name(tree, tree:child(region.owner, "name"))
  return name and unit.name .. "#" .. name .. unit.key:sub(#unit.name + 1) or unit.key
end

---@param self Module
---@return boolean placed every region lies in a unit
local function name_regions(self)
  local counts = {}
  for _, region in ipairs(self.regions) do
    local unit = region.parent ~= 0 and self.regions[region.parent].unit or module.unit_at(self, region.first)
    if not unit then return false end
    region.unit = unit
    local prefix = key_prefix(self, region)
    counts[prefix] = (counts[prefix] or 0) + 1
    region.key = region.sequel > 1 and prefix:gsub("%+%d+$", "") .. "+" .. region.sequel
      or prefix .. "/" .. counts[prefix]
    self.by_key[region.key] = region
  end
  return true
end

---@param text string
---@param wrapped boolean
---@return Module?
local function index(text, wrapped)
  local tree = utf8.len(text) and syntax.parse(text, wrapped)
  if not tree then return nil end
  local self = read_outline(tree) --[[@as Module]]
  self.text, self.regions, self.by_key, self.loadings = text, tree:regions(), {}, {}
  self.is_unclear = self.is_unclear or tree:has_dynamic_scope() or not name_regions(self)
  return self
end

---@type table<string, Module|false>, integer
local cache, cached_bytes = {}, 0

---Empties the cache. A watch meets ever new texts, and does this between its rounds.
function module.forget()
  cache, cached_bytes = {}, 0
  collectgarbage() -- which does not know how much memory a tree holds
end

---Nothing if the text does not parse, or is past the limits.
---@param text string
---@param wrapped? boolean it is what a transformer made, which a loader may have put a function around
---@return Module?
function module.parse(text, wrapped)
  local id = hash.of(text, wrapped and "wrapped" or "")
  if cache[id] == nil then
    if cached_bytes + #text > MAX_CACHED_BYTES then module.forget() end
    cached_bytes = cached_bytes + #text
    local parsed = index(text:find("^\239\187\191") and text:sub(4) or text, wrapped or false)
    if parsed then parsed.id = id end
    cache[id] = parsed or false
  end
  return cache[id] or nil
end

---Nothing if the text counts whole.
---@param text string|false|nil
---@param wrapped? boolean
---@return Module?
function module.of(text, wrapped)
  local parsed = text and module.parse(text, wrapped)
  return parsed and not parsed.is_unclear and parsed or nil
end

---A file as it is now; nothing if it counts whole, or no longer has this stamp.
---@param codebase Codebase
---@param name string
---@param stamp? string
---@return Module?
function module.of_file(codebase, name, stamp)
  local known = stamp and cache["file " .. stamp]
  if known then return known end
  local text, now = codebase.world:read(name)
  if not now or stamp and now ~= stamp then return nil end
  local found = module.of(text)
  cache["file " .. now] = found
  return found
end

return module

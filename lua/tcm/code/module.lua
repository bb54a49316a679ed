-- One text, indexed: its outline, and its regions under the keys by which a later text is asked for them.
local hash = require("tcm.host.hash")
local nodes = require("tcm.code.nodes")
local read_outline = require("tcm.code.outline")
local trees = require("tcm.code.trees")

local module = {}

-- After this many bytes of new text, the cache lets go of what was not used meanwhile.
local MAX_NEW_BYTES = 8 << 20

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
---@field this_uses? table<string, ThisUse> likewise
---@field showing? table<string, Unit[]> likewise
---@field specifiers? Specifiers what tcm.code.graph has found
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

---@param text Text
---@return Module?
local function index(text)
  local tree = text.tree
  if not tree then return nil end
  local self = read_outline(tree) --[[@as Module]]
  self.id, self.text, self.regions, self.by_key, self.loadings = text.id, text.text, tree:regions(), {}, {}
  self.is_unclear = self.is_unclear or tree:has_dynamic_scope() or not name_regions(self)
  return self
end

---Where a module's text is: in a file, if that still has the stamp, or else as a transformer made it.
---@alias Origin Script|{ name: string?, stamp: string?, text: string? }

---@class CachedText: Text
---@field module? Module|false made when it is first asked for

---By their ids, and by the stamps of files. One that is used moves from `older` to `recent`.
---@type table<string, CachedText>, table<string, CachedText>, integer
local recent, older, new_bytes = {}, {}, 0

---@param kept table<string, CachedText>
local function start_again(kept)
  recent, older, new_bytes = {}, kept, 0
  collectgarbage() -- which does not know how much memory a tree holds
end

---Empties the cache. A watch meets ever new texts and rules, and does this between its rounds.
function module.forget() start_again {} end

local function make_room()
  if new_bytes > MAX_NEW_BYTES then start_again(recent) end
end

---@param key string
---@return CachedText?
local function cached(key)
  recent[key] = recent[key] or older[key]
  return recent[key]
end

---@param text string
---@param wrapped boolean
---@param new Text[] gets it, if it has yet to be parsed
---@return CachedText
local function enter(text, wrapped, new)
  local id = hash.of(text, wrapped and "wrapped" or "")
  if not cached(id) then
    recent[id] = { id = id, text = text:find("^\239\187\191") and text:sub(4) or text, wrapped = wrapped }
    new[#new + 1], new_bytes = recent[id], new_bytes + #text
  end
  return recent[id]
end

---@param codebase Codebase
---@param origin Origin
---@param new Text[]
---@return CachedText?
local function enter_origin(codebase, origin, new)
  if origin.text or not origin.name then return origin.text and enter(origin.text, true, new) end
  local known = origin.stamp and cached(origin.stamp)
  if known then return known end
  local text, now = codebase.world:read(origin.name)
  if not (text and now) or origin.stamp and now ~= origin.stamp then return nil end
  recent[now] = enter(text, false, new)
  return recent[now]
end

---@param text CachedText?
---@return Module? module also if it counts whole
local function indexed(text)
  if text and text.module == nil then text.module = index(text) or false end
  return text and text.module or nil
end

---Parses all that is new at once.
---@param codebase Codebase
---@param origins Origin[]
---@return fun(origin: Origin): Module? module_of nothing for one that counts whole
function module.of_all(codebase, origins)
  make_room()
  local texts, new = {}, {}
  for _, origin in ipairs(origins) do
    texts[origin] = enter_origin(codebase, origin, new)
  end
  if new[1] then trees.add(new, codebase.state_dir) end
  return function(origin)
    local found = indexed(texts[origin])
    return found and not found.is_unclear and found or nil
  end
end

---Nothing if it counts whole.
---@param codebase Codebase
---@param origin Origin
---@return Module?
function module.of(codebase, origin) return module.of_all(codebase, { origin })(origin) end

---A file as it is now; nothing if it counts whole.
---@param codebase Codebase
---@param name string
---@return Module?
function module.of_file(codebase, name)
  return module.of(codebase, { name = name, stamp = (codebase.world:stamp("content", name)) })
end

---Nothing if the text does not parse, or is past the limits.
---@param text string
---@return Module?
function module.parse(text)
  make_room()
  local new = {}
  local entered = enter(text, false, new)
  trees.add(new)
  return indexed(entered)
end

return module

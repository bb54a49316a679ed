-- Gets the trees of texts: many at once on all cores, and that of a large text from the last time that it was parsed.
local assets = require("tcm.host.assets")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local syntax = require("tcm.host.syntax")
local uv = require("luv")

local trees = {}

-- A saved tree has six times the bytes of its text. One below this is parsed in 30 ms.
local LEAST_SAVED_TEXT_BYTES = 256 << 10
local MOST_SAVED_BYTES = 256 << 20

---@class Text
---@field id string the hash of the other two
---@field text string without a BOM
---@field wrapped boolean a loader may have put a function around the module
---@field tree? Tree

---Removes the trees that were used longest ago, as far as they take too much room.
---@param folder string
local function trim(folder)
  local saved, bytes = {}, 0
  for name in files.list(folder) do
    local stat = name:find("^tree%-") and uv.fs_stat(folder .. "/" .. name)
    saved[#saved + 1] = stat and { name = name, size = stat.size, used = stat.mtime.sec } or nil
  end
  table.sort(saved, function(a, b) return a.used > b.used end)
  for _, each in ipairs(saved) do
    bytes = bytes + each.size
    if bytes > MOST_SAVED_BYTES then files.remove(folder .. "/" .. each.name) end
  end
end

---Where a text's tree is saved, if it is worth that. A damaged one fails its checksums, and costs a parse.
---@param folder string
---@param text Text
---@return string?
local function file_of(folder, text)
  if #text.text < LEAST_SAVED_TEXT_BYTES then return nil end
  return ("%s/tree-%s"):format(folder, hash.hex(hash.of(assets.digest, text.id)))
end

---Gives each text its `tree`, unless it does not parse or is past the limits.
---@param texts Text[]
---@param state_dir? string
function trees.add(texts, state_dir)
  local folder = state_dir and state_dir .. "/made"
  local unparsed = lists.filter(texts, function(text)
    local file = folder and file_of(folder, text)
    text.tree = file and syntax.restore(text.text, file)
    if file and text.tree then uv.fs_utime(file, os.time(), os.time()) end
    return not text.tree and utf8.len(text.text)
  end)
  for index, tree in pairs(syntax.parse_all(unparsed)) do
    local file = folder and file_of(folder, unparsed[index])
    unparsed[index].tree = tree
    if folder and file and files.private_folder(folder) then
      if not tree:save(file) then files.remove(file) end
      trim(folder)
    end
  end
end

return trees

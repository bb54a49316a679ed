-- What a report has to be compared with in a file on disk. Tests load the same files, so answers are remembered.
local files = require("tcm.files")
local uv = require("luv")

local sources = {}

local BOM = "\239\187\191"

---@class Source
---@field path string
---@field version string
---@field changed integer its ctime in ns
---@field bom boolean
---@field length? integer in UTF-16 units, without the BOM; none if it is not UTF-8
---@field contains table<string, boolean>

---@type table<string, Source>
local known = {}

---@param text string
---@return integer?
local function utf16_length(text)
  local characters = utf8.len(text)
  if not characters or characters == #text then return characters end
  return characters + select(2, text:gsub("[\240-\244]", ""))
end

---@param path string
---@return Source?
function sources.of(path)
  local stat = uv.fs_stat(path)
  if not stat or stat.type ~= "file" then return nil end
  local changed = stat.ctime.sec * 1000000000 + stat.ctime.nsec
  local version = ("%d %d %d"):format(stat.ino, stat.size, changed)
  if known[path] and known[path].version == version then return known[path] end
  local bytes = files.read(path)
  if not bytes then return nil end
  local bom = bytes:sub(1, #BOM) == BOM
  local length = utf16_length(bom and bytes:sub(#BOM + 1) or bytes)
  known[path] = { path = path, version = version, changed = changed, bom = bom, length = length, contains = {} }
  return known[path]
end

---Those of `texts` that stand in the file.
---@param source Source
---@param texts string[]
---@return string[]
function sources.containing(source, texts)
  local found, content = {}, nil
  for _, text in ipairs(texts) do
    if source.contains[text] == nil then
      content = content or files.read(source.path) or ""
      source.contains[text] = content:find(text, 1, true) ~= nil
    end
    if source.contains[text] then table.insert(found, text) end
  end
  return found
end

---Whether a text is the file's, with or without its BOM.
---@param source Source
---@param text string
---@return boolean
function sources.is(source, text)
  local content = files.read(source.path)
  return content == text or content == BOM .. text
end

return sources

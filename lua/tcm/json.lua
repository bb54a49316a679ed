-- JSON through lua-cjson, which loses the order of keys: never hash what it writes.
local cjson = require("cjson")
local errors = require("tcm.errors")
local files = require("tcm.files")
local uv = require("luv")

local json = { null = cjson.null, decode = cjson.decode, encode = cjson.encode }

local MAX_BYTES = 16 << 20

---@param message string of cjson's, which counts bytes
---@param text string
---@return string
local function with_line(message, text)
  local function line_of(offset) return "on line " .. select(2, text:sub(1, offset - 1):gsub("\n", "")) + 1 end
  return (message:gsub("at character (%d+)$", line_of))
end

---Reads a file of the user's that holds a JSON object, or raises a mistake that names it.
---@param file string
---@param shown? string what messages call it
---@return table
function json.read(file, shown)
  shown = shown or file
  local stat = uv.fs_stat(file)
  if stat and stat.type == "char" then errors.mistake("%s is a device, not a file", shown) end
  if stat and stat.size > MAX_BYTES then errors.mistake("%s is larger than %d MiB", shown, MAX_BYTES >> 20) end
  local text, message = files.read_text(file)
  if not text then return errors.mistake("can't read %s: %s", shown, message) end
  local ok, value = pcall(cjson.decode, text)
  if not ok then errors.mistake("%s is not valid JSON: %s", shown, with_line(value, text)) end
  if not text:find("^%s*{") then errors.mistake("%s must hold a JSON object", shown) end
  return value
end

return json

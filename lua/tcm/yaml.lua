-- The one thing that tcm reads from YAML: a list of strings under a top-level key.
local errors = require("tcm.errors")
local files = require("tcm.files")

local yaml = {}

---Reads the scalar at the start of `text`.
---@param text string
---@param plain string the Lua pattern of an unquoted one
---@return string? value
---@return string rest
local function scalar(text, plain)
  local quote, value, rest = text:match("^(['\"])(.-)%1(.*)")
  if quote then return value, rest end
  if text:find("^[&*[{|>'\"]") then return nil, text end
  value, rest = text:match("^(" .. plain .. ")(.*)")
  return value and value:match("^(.-)%s*$"), rest
end

---@param text string what follows `[`
---@return string[]?
local function flow_list(text)
  local items = {}
  while true do
    text = text:gsub("^[%s,]+", "")
    if text:find("^%]") then return items end
    local value, rest = scalar(text, "[^],\n]+")
    if not value then return nil end
    items[#items + 1], text = value, rest
  end
end

---@param text string what follows the key
---@return string[]?
local function block_list(text)
  if not text:find("^ *\n") then return nil end
  local items = {}
  for line in text:gmatch(" *[^%s][^\n]*") do
    local item = line:match("^ *%-%s+(.*)")
    if not item then return not line:find("^ ") and items or nil end
    local value = scalar(item, ".+")
    if not value then return nil end
    items[#items + 1] = value
  end
  return items
end

---@param file string
---@param key string
---@return string[]? items nil if there is no such file
function yaml.list(file, key)
  local text = files.read_text(file)
  if not text then return nil end
  text = ("\n" .. text .. "\n"):gsub("\r", ""):gsub("(%s)#[^\n]*", "%1")
  local value = text:match("\n['\"]?" .. key .. "['\"]? *:(.*)")
  if not value then return {} end
  local flow = value:match("^%s*%[(.*)")
  return flow and flow_list(flow) or block_list(value) or errors.mistake("%s: `%s` must be a list of globs", file, key)
end

return yaml

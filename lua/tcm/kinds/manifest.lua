-- A package.json, by the fields that were used. They are compared as written, since the order of `exports` matters.
local hash = require("tcm.host.hash")
local tcm = require("tcm")

---@class ManifestKind: Kind
local manifest = { stamped_as = "content", KEYS = "keys" }

local SETTINGS = "settings" -- all but DESCRIPTIVE_FIELDS

---@param key string
---@return string detail
function manifest.field(key) return "." .. key end

---The details that a reader depends on.
---@param reader? "node"|"tool"
---@return string[]
function manifest.used_by(reader)
  if reader == "node" then return { ".name", ".type", ".main", ".exports", ".imports" } end
  return { reader and SETTINGS }
end

---@param text string valid JSON
---@param at integer
---@return string? token
---@return integer next
local function token_at(text, at)
  local first = text:find("%S", at)
  if not first then return nil, at end
  local last = text:match('^[^%s"{}%[%],:]+()', first) or first + 1
  if text:sub(first, first) == '"' then
    repeat
      local stop = assert(text:find('["\\]', last))
      local escape = text:sub(stop, stop) == "\\"
      last = stop + (escape and 2 or 1)
    until not escape
  end
  return text:sub(first, last - 1), last
end

---@alias Fields { keys: string[], values: table<string, string> }

---@param text string
---@return Fields? # each value without its layout; nil unless the text is a JSON object
local function split(text)
  local json = require("tcm.json")
  text = text:gsub("^\239\187\191", "")
  if not (text:find("^%s*{") and pcall(json.decode, text)) then return nil end
  local keys, values, tokens, depth = {}, {}, {}, 1
  local token, at = token_at(text, text:find("{") + 1)
  while token do
    depth = depth + (token:find("^[{[]") and 1 or token:find("^[]}]") and -1 or 0)
    if depth > 1 or depth == 1 and token ~= "," then
      tokens[#tokens + 1] = token
    elseif tokens[1] then
      keys[#keys + 1] = json.decode(tokens[1])
      values[keys[#keys]], tokens = table.concat(tokens, "", 3), {}
    end
    token, at = token_at(text, at)
  end
  return { keys = keys, values = values }
end

---@type table<string, Fields|false> by stamp
local parsed = {}

---@param fields Fields
---@param detail string
---@return string
local function answer(fields, detail)
  if detail == manifest.KEYS then return hash.of(table.concat(fields.keys, "\0")) end
  if detail ~= SETTINGS then return hash.of(fields.values[detail:sub(2)] or "") end
  local sum = ""
  for _, key in ipairs(require("tcm.lists").sorted_keys(fields.values)) do
    if not tcm.rules.DESCRIPTIVE_FIELDS[key] then sum = hash.of(sum, key, fields.values[key]) end
  end
  return hash.of(sum)
end

---@param codebase Codebase
---@param name string
---@param stamp string of the content that is meant
---@param details string[]
---@return table<string, string>? # nil if that content is gone, or is no JSON object
function manifest.answers(codebase, name, stamp, details)
  if parsed[stamp] == nil then
    local text, now = codebase.world:read(name)
    if now ~= stamp then return nil end
    parsed[stamp] = text and split(text) or false
  end
  local fields, answers = parsed[stamp], {}
  if not fields then return nil end
  for _, detail in ipairs(details) do
    answers[detail] = answer(fields, detail)
  end
  return answers
end

---@param codebase Codebase
---@param change Change
---@param detail string
---@return string?
function manifest.answer(codebase, change, detail)
  return (manifest.answers(codebase, change.name, change.now, { detail }) or {})[detail]
end

---@param name string
---@param detail? string
---@return string
function manifest.describe(name, detail)
  if detail == manifest.KEYS then return "which fields " .. name .. " has" end
  if detail == SETTINGS then return "the settings in " .. name end
  return detail and ('"%s" in %s'):format(detail:sub(2), name) or name
end

return manifest

-- Ignore rules as npm reads them (ignore-walk on minimatch), which differs from git: case is ignored, braces expand,
-- `a/b` is not anchored by its slash alone, and `!a/b` reopens the folder `a`.
local glob = require("tcm.glob")
local lists = require("tcm.lists")

local ignore = {}

---@alias IgnoreSegment string|fun(name: string): boolean a name in lower case, `**`, or a wildcard's test

---@class IgnoreRule
---@field includes boolean it began with `!`
---@field patterns IgnoreSegment[][] one for each choice of its braces
---@field floats boolean it is one name, which may match a folder at any depth

---Splits at slashes. One at either end leaves an empty name there.
---@param text string
---@return string[]
local function split(text)
  local names = {}
  for name in (text:lower():gsub("/+", "/") .. "/"):gmatch("([^/]*)/") do
    names[#names + 1] = name
  end
  return names
end

---@param name string
---@return IgnoreSegment
local function segment_of(name)
  if name == "**" or not (glob.is_pattern(name) or name:find("\\", 1, true)) then return name end
  return glob.matcher({ (name:gsub("^!([^(])", "\\!%1")) }, { dot = true, nocase = true })
end

---@param line string
---@return IgnoreRule?
local function rule_of(line)
  local marks, text = line:match("^%s*(!*)(.-)%s*$")
  if text == "" or marks == "" and text:find("^#") then return nil end
  local rule = { includes = #marks % 2 == 1, patterns = {}, floats = false }
  for index, choice in ipairs(glob.braces(text)) do
    rule.patterns[index] = lists.map(split(choice), segment_of)
    rule.floats = rule.floats or choice:find("^[^/]*/*$") ~= nil
  end
  return rule
end

---@param text string
---@return IgnoreRule[]
function ignore.parse(text)
  local rules = {}
  for line in text:gmatch("[^\r\n]+") do
    rules[#rules + 1] = rule_of(line)
  end
  return rules
end

---@param segment IgnoreSegment
---@param name string
---@return boolean
local function accepts(segment, name)
  return segment == name or type(segment) == "function" and name ~= "" and segment(name)
end

---Do the segments from `step` on match the names from `index` on? With `partly`, the names may be only a beginning.
---@param pattern IgnoreSegment[]
---@param step integer
---@param names string[]
---@param index integer
---@param partly? boolean
---@return boolean
local function follows(pattern, step, names, index, partly)
  local segment, name = pattern[step], names[index]
  if not segment then return not name or name == "" and index == #names end
  if not name then return partly == true end
  if segment ~= "**" then return accepts(segment, name) and follows(pattern, step + 1, names, index + 1, partly) end
  if partly or step == #pattern then return true end
  for rest = index, #names do
    if follows(pattern, step + 1, names, rest) then return true end
  end
  return false
end

---@param rule IgnoreRule
---@param names string[] from an empty name on, as for a path with a leading slash, which is tried without it too
---@param partly? boolean
---@return boolean
local function matches(rule, names, partly)
  for _, pattern in ipairs(rule.patterns) do
    if #pattern == 1 then
      if pattern[1] == "**" or accepts(pattern[1], names[names[#names] == "" and #names - 1 or #names]) then
        return true
      end
    elseif follows(pattern, 1, names, pattern[1] == "" and 1 or 2, partly) then
      return true
    end
  end
  return false
end

---Is a path still included after these rules?
---@param rules IgnoreRule[]
---@param file string relative to the rules' folder
---@param included boolean before them
---@param as_folder? boolean whether to look into it, and not whether to take it
---@return boolean
function ignore.includes(rules, file, included, as_folder)
  local names = split("/" .. file)
  local folder = as_folder and split("/" .. file .. "/")
  local base = as_folder and #names > 2 and { "", names[#names], "" }
  for _, rule in ipairs(rules) do
    if rule.includes ~= included then
      local hit = matches(rule, names)
        or folder and (matches(rule, folder) or rule.includes and matches(rule, names, true))
        or base and rule.floats and matches(rule, base)
      if hit then included = rule.includes end
    end
  end
  return included
end

return ignore

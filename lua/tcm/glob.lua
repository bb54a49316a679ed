-- Globs as Node's tools read them: `*`, `?`, `[a-z]`, `**`, braces, extglobs, and `!` to exclude.
local errors = require("tcm.errors")
local host = require("tcm.host.glob")

local glob = {}

local MAX_EXPANSIONS, MAX_BYTES = 4096, 4096

---What stands between two braces, or nil if it offers no choice.
---@param body string
---@return string[]?
local function choices_in(body)
  local first, last = body:match("^(%d%d?%d?%d?)%.%.(%d%d?%d?%d?)$")
  local choices, depth, from = {}, 0, 1
  if first then
    local format = first:find("^0%d") and "%0" .. #first .. "d" or "%d"
    for number = math.min(first + 0, last + 0), math.max(first + 0, last + 0) do
      choices[#choices + 1] = format:format(number)
    end
    return choices
  end
  for at, mark in body:gsub("\\.", "__"):gmatch("()([{},])") do
    if mark ~= "," then
      depth = depth + (mark == "{" and 1 or -1)
    elseif depth == 0 then
      choices[#choices + 1], from = body:sub(from, at - 1), at + 1
    end
  end
  choices[#choices + 1] = body:sub(from)
  return #choices > 1 and choices or nil
end

---@param pattern string
---@param expanded string[]
---@return boolean within_limit
local function expand(pattern, expanded)
  local masked = pattern:gsub("\\.", "__")
  local from, to = masked:find("%b{}")
  while from do
    local choices = choices_in(pattern:sub(from + 1, to - 1))
    if choices then
      for _, choice in ipairs(choices) do
        if not expand(pattern:sub(1, from - 1) .. choice .. pattern:sub(to + 1), expanded) then return false end
      end
      return true
    end
    from, to = masked:find("%b{}", from + 1)
  end
  expanded[#expanded + 1] = pattern
  return #expanded <= MAX_EXPANSIONS
end

---`a.{js,ts}` gives `a.js` and `a.ts`.
---@param pattern string
---@return string[]
function glob.braces(pattern)
  local expanded = {}
  if #pattern > MAX_BYTES or not expand(pattern, expanded) then
    errors.mistake("a glob may have %d bytes and %d alternatives: %.60s…", MAX_BYTES, MAX_EXPANSIONS, pattern)
  end
  return expanded
end

---@param patterns string[]
---@param options GlobOptions
---@return CompiledGlob
local function compile(patterns, options)
  local plain = {}
  for _, pattern in ipairs(patterns) do
    for _, expanded in ipairs(glob.braces(pattern)) do
      plain[#plain + 1] = expanded:gsub("//+", "/"):gsub("/%./", "/"):gsub("^(!?)%./", "%1")
    end
  end
  return host.compile(plain, options) or errors.mistake("a name in a glob is too long: %.60s…", patterns[1])
end

---The files below `folder` that match a pattern and none that excludes, as sorted paths relative to it. Wildcards never
---enter `node_modules` or `.git`.
---@param folder string
---@param patterns string[] relative to the folder
---@param options? GlobOptions
---@return string[]
function glob.find(folder, patterns, options) return compile(patterns, options or {}):walk(folder, options or {}) end

---@param patterns string[]
---@param options? GlobOptions
---@return fun(path: string): boolean
function glob.matcher(patterns, options)
  local compiled = compile(patterns, options or {})
  return function(path) return compiled:matches(path) end
end

---Reads the lines of a file like `.gitignore`. The function that it returns judges one path, not the folders above it:
---true if it is ignored, false if a `!` line takes it back, nil if no line speaks of it.
---@param text string
---@param options? GlobOptions
---@return fun(path: string, is_folder?: boolean): boolean?
function glob.ignore_file(text, options)
  local lines = {}
  for line in text:gmatch("[^\r\n]+") do
    local negation, pattern, slash = line:match("^%s*(!?)(.-)(/?)%s*$")
    if pattern ~= "" and not line:find("^%s*#") then
      pattern = pattern:find("/") and pattern:gsub("^/", ""):gsub("^!", "\\!") or "**/" .. pattern
      local matches = glob.matcher({ pattern }, { dot = true, nocase = options and options.nocase })
      table.insert(lines, { matches = matches, ignores = negation == "", folders_only = slash ~= "" })
    end
  end
  return function(path, is_folder)
    for index = #lines, 1, -1 do
      local line = lines[index]
      if (is_folder or not line.folders_only) and line.matches(path) then return line.ignores end
    end
  end
end

---@param text string
---@return boolean
function glob.is_pattern(text) return (text:find("[*?[{]") or text:find("[+@!]%(")) ~= nil end

---The pattern that matches only `text`.
---@param text string
---@return string
function glob.escape(text) return (text:gsub("[][*?{}()!\\]", "\\%0")) end

return glob

-- Checks what a codebase's files declare and assign. Loaded only when there are such files.
local blame = require("tcm.rules.blame")
local lists = require("tcm.lists")
local spelling = require("tcm.cli.spelling")

local check = {}

---@class RuleType
---@field wants string  for messages
---@field lua string  its Lua type
---@field entry? fun(key: any, value: any): boolean  whether a table may hold this entry
---@field allows? fun(value: number): any

---@type table<string, RuleType>
local TYPES = {
  boolean = { wants = "true or false", lua = "boolean" },
  integer = { wants = "a whole number", lua = "number" },
  number = { wants = "a number", lua = "number" },
  string = { wants = "a string", lua = "string" },
  ["function"] = { wants = "a function", lua = "function" },
  table = { wants = "a table", lua = "table" },
  set = {
    wants = "a set, in which a name maps to true",
    lua = "table",
    entry = function(key, value) return type(key) == "string" and value == true end,
  },
  list = {
    wants = "a list of strings",
    lua = "table",
    entry = function(key, value) return math.type(key) == "integer" and type(value) == "string" end,
  },
}

---What a call's named arguments may be.
---@type table<string, RuleType>
local FIELD_TYPES = lists.merge(TYPES, {
  count = {
    wants = "a whole number, 0 or more",
    lua = "number",
    allows = function(value) return math.tointeger(value) and value >= 0 end,
  },
  seconds = {
    wants = "a number of seconds above 0, and at most 1e9",
    lua = "number",
    allows = function(value) return value > 0 and value <= 1e9 end,
  },
})

local MAX_DEPTH = 16

---@param value any
---@return string
local function shown(value)
  if type(value) == "string" then return ('"%s"'):format(value) end
  return (type(value) == "table" or type(value) == "function") and "a " .. type(value) or tostring(value)
end

---@param rule Rule
---@param key any
---@param value any
local function check_entry(rule, key, value)
  local wanted = TYPES[rule.type]
  if value ~= nil and wanted.entry and not wanted.entry(key, value) then
    blame.mistake("%s is %s; it can't hold [%s] = %s", rule.name, wanted.wants, shown(key), shown(value))
  end
end

---A copy in plain tables, so that no guard and no table that the user still holds is part of a rule.
---@param value any
---@param depth integer
---@return any
local function copied(value, depth)
  if type(value) ~= "table" then
    return value
  elseif depth > MAX_DEPTH then
    blame.mistake("a rule's tables can't contain themselves, or be nested more than %d deep", MAX_DEPTH)
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = copied(item, depth + 1)
  end
  return copy
end

---@param rule Rule
---@param fn function
---@param origin string
---@return function
local function blamed(rule, fn, origin)
  ---@param result any
  ---@param ... any
  ---@return any ...
  local function checked(result, ...)
    if result and rule.returns and type(result) ~= rule.returns then
      local format = "%s: %s must return a %s or nil, not %s"
      require("tcm.errors").mistake(format, origin, rule.name, rule.returns, shown(result))
    end
    return result, ...
  end
  return function(...) return checked(blame.call(fn, ...)) end
end

---Gives a rule a new value, if it is of the rule's type.
---@param rule Rule
---@param value any
function check.assign(rule, value)
  local wanted = TYPES[rule.type]
  if type(value) ~= wanted.lua or value ~= value or (rule.type == "integer" and not math.tointeger(value)) then
    blame.mistake("%s must be %s, not %s", rule.name, wanted.wants, shown(value))
  elseif rule.min and value < rule.min then
    blame.mistake("%s must be at least %s, not %s", rule.name, rule.min, value)
  end
  local origin = blame.place() or rule.origin
  if rule.type == "integer" then
    value = math.tointeger(value)
  elseif rule.type == "function" then
    value = blamed(rule, value, origin)
  elseif wanted.lua == "table" then
    value = copied(value, 1)
    for key, item in pairs(value) do
      check_entry(rule, key, item)
    end
  end
  rule.value, rule.origin = value, origin
end

---Stands for a rule's table, or one inside it: checks each change, and notes where it was made.
---@param rule Rule
---@param target table
---@return table
function check.guard(rule, target)
  ---@param value any
  ---@return any
  local function guarded(value) return type(value) == "table" and check.guard(rule, value) or value end
  return setmetatable({}, {
    __index = function(_, key) return guarded(target[key]) end,
    __newindex = function(_, key, value)
      if value == false and rule.type == "set" then value = nil end
      check_entry(rule, key, value)
      target[key] = copied(value, 2)
      rule.origin = blame.place() or rule.origin
    end,
    __len = function() return #target end,
    __pairs = function()
      return function(_, previous)
        local key, value = next(target, previous)
        return key, guarded(value)
      end
    end,
  })
end

---@param name any
---@param known table<string, Rule>
function check.unknown(name, known)
  local hint = spelling.hint(tostring(name), known)
  blame.mistake("there is no rule %s%s", tostring(name), hint ~= "" and hint or "; `tcm rules` lists them")
end

---Checks a table of named arguments. Its positional entries are left to the caller.
---@param call string
---@param given any
---@param types table<string, string>  a key of FIELD_TYPES, or "any"; with "?" after it if it may be left out
function check.fields(call, given, types)
  if type(given) ~= "table" then blame.mistake("%s takes a table, not %s", call, shown(given)) end
  for key in pairs(given) do
    if not types[key] and math.type(key) ~= "integer" then
      blame.mistake("%s has no field %s%s", call, tostring(key), spelling.hint(tostring(key), types))
    end
  end
  for key, spelt in pairs(types) do
    local wanted, value = FIELD_TYPES[spelt:match("%a+")], given[key]
    if value == nil and not spelt:find("?", 1, true) then
      blame.mistake("%s needs `%s`", call, key)
    elseif value ~= nil and wanted then
      local fits = type(value) == wanted.lua and (not wanted.allows or wanted.allows(value))
      for index, item in pairs(fits and wanted.entry and value or {}) do
        fits = fits and wanted.entry(index, item)
      end
      if not fits then blame.mistake("`%s` of %s must be %s", key, call, wanted.wants) end
    end
  end
end

---@param declaration tcm.Declaration
---@param known table<string, Rule>
function check.declaration(declaration, known)
  check.fields("tcm.rule", declaration, {
    name = "string",
    type = "string",
    help = "string",
    default = "any",
    min = "number?",
    returns = "string?",
    signature = "string?",
  })
  if not TYPES[declaration.type] then
    blame.mistake("a rule can't be of type %s%s", shown(declaration.type), spelling.hint(declaration.type, TYPES))
  elseif known[declaration.name] then
    blame.mistake("the rule %s exists; set it with tcm.rules.%s = …", declaration.name, declaration.name)
  end
end

---@param stage tcm.Stage
function check.stage(stage)
  check.fields("tcm.stage", stage, { name = "string", needs = "list?", run = "function" })
  if stage.name == "" or stage.name:find("^%-") then blame.mistake("a stage can't be named %s", shown(stage.name)) end
end

return check

-- The rules and stages in force: declared by the shipped files, then changed by the codebase's own.
local assets = require("tcm.host.assets")
local hash = require("tcm.host.hash")
local uv = require("luv")

local FOLDER = ".tcm/rules"

---@class Rule: tcm.Declaration
---@field value any
---@field origin string  "file:line" of what set it last

---@class Stage: tcm.Stage
---@field origin string

local rules = {}

---@type table<string, Rule>?
local declared
---@type Stage[]
local stages = {}
-- Identifies the codebase's files that are in force, "" for none; nil while one is running or has failed.
---@type string?
local in_force = ""
-- The shipped files are checked by tcm's tests, and not again at each start.
local trusted = false

---@return string place  of the call of the function that calls this
local function origin()
  local frame = debug.getinfo(3, "Sl")
  return not trusted and require("tcm.rules.blame").place() or frame.source:sub(2) .. ":" .. frame.currentline
end

---@return string[]
local function shipped_modules()
  local names = {}
  for _, name in ipairs(assets.modules()) do
    if name:find("^rules%.") then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---@return table<string, Rule>
local function load_shipped()
  declared, stages, in_force, trusted = {}, {}, "", true
  for _, name in ipairs(shipped_modules()) do
    package.loaded[name] = nil
    require(name)
  end
  trusted = false
  return declared
end

---Every rule, by name.
---@return table<string, Rule>
function rules.all() return declared or load_shipped() end

---The stages, in the order of their declaration.
---@return Stage[]
function rules.stages()
  rules.all()
  return stages
end

---@param name string
---@return Rule
local function find(name)
  local all = rules.all()
  return all[name] or require("tcm.rules.check").unknown(name, all)
end

---@param declaration tcm.Declaration
function rules.declare(declaration)
  local all = rules.all()
  if not trusted then require("tcm.rules.check").declaration(declaration, all) end
  local rule = declaration --[[@as Rule]]
  rule.value, rule.origin = rule.default, origin()
  all[rule.name] = rule
  if not trusted then require("tcm.rules.check").assign(rule, rule.default) end
end

---Adds a stage, or replaces the one of the same name.
---@param declaration tcm.Stage
function rules.add_stage(declaration)
  local list = rules.stages()
  if not trusted then require("tcm.rules.check").stage(declaration) end
  local place = #list + 1
  for index, stage in ipairs(list) do
    if stage.name == declaration.name then place = index end
  end
  list[place] = { name = declaration.name, needs = declaration.needs or {}, run = declaration.run, origin = origin() }
end

---`tcm.rules`. While a codebase's file runs, tables are handed out behind a guard that checks each change.
rules.values = setmetatable({}, {
  __index = function(_, name)
    local rule = find(name)
    if not in_force and type(rule.value) == "table" then return require("tcm.rules.check").guard(rule, rule.value) end
    return rule.value
  end,
  __newindex = function(_, name, value) require("tcm.rules.check").assign(find(name), value) end,
})

---@param root string
---@return { name: string, text: string }[]
local function read_files(root)
  local sources = {}
  local listing, problem, code = uv.fs_scandir(root .. "/" .. FOLDER)
  if not listing then
    if code ~= "ENOENT" and code ~= "ENOTDIR" then require("tcm.errors").mistake("%s", problem) end
    return sources
  end
  for entry in uv.fs_scandir_next, listing do
    -- Editors keep their lock and swap files under names that start with a dot.
    if entry:find("^[^.].*%.lua$") then
      local name = FOLDER .. "/" .. entry
      local text = require("tcm.files").read_text(root .. "/" .. name)
      sources[#sources + 1] = { name = name, text = text or require("tcm.errors").mistake("can't read %s", name) }
    end
  end
  table.sort(sources, function(a, b) return a.name < b.name end)
  return sources
end

---Puts in force the shipped rules and then those of the codebase at `root`, unless they already are.
---@param root string
function rules.load(root)
  local sources, identity = read_files(root), ""
  for _, source in ipairs(sources) do
    identity = hash.of(identity, source.name, source.text)
  end
  if not declared or (in_force ~= "" and in_force ~= identity) then load_shipped() end
  if in_force ~= identity then
    in_force = nil
    for _, source in ipairs(sources) do
      require("tcm.rules.blame").run_file(source.name, source.text)
    end
    in_force = identity
  end
end

---@param value any
---@return string
local function canonical(value)
  if type(value) == "function" then
    -- A codebase's function may use whatever its files define, so it stands for all their text.
    local source = debug.getinfo(value, "S").source
    return "f" .. (source:find("^@rules/") and hash.of(string.dump(value, true)) or in_force or "")
  elseif type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local fields = {}
  for key, item in pairs(value) do
    fields[#fields + 1] = canonical(key) .. "=" .. canonical(item)
  end
  table.sort(fields)
  return "{" .. table.concat(fields, ",") .. "}"
end

---A hash of a rule's value that does not depend on the order in which it was built.
---@param name string
---@return string digest  16 bytes; a rule that does not exist has one too
function rules.digest(name)
  local rule = rules.all()[name]
  return hash.of(name, canonical(rule and rule.value))
end

return rules

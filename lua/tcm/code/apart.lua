-- Writes a program that evaluates quiet constants apart from their module, with only what they reach.
local json = require("tcm.json")
local lists = require("tcm.lists")
local quiet = require("tcm.code.quiet")
local resolve = require("tcm.code.resolve")

---@param module Module
---@param unit Unit
---@return string
local function declaration_of(module, unit)
  local tree = module.tree
  if unit.kind == "export" then
    local text = tree:text(unit.value)
    return (tree:type(unit.value) == "method_definition" and "Object.values({ %s })[0];" or "(%s);"):format(text)
  end
  if unit.value == unit.node then return tree:text(unit.node) end
  return ("%s %s = %s;"):format(unit.declared, unit.name, unit.value and tree:text(unit.value) or "void 0")
end

---@type fun(loading: Loading, reaches: Reach[], wanted: table<Unit, true>, result: Unit?): string?
local program_of

---An expression for an imported module, as far as the constants use it.
---@param request Request
---@param reaches Reach[]
---@return string?
local function imported_module(request, reaches)
  if quiet.is_pure(request) or resolve.is_built_in(request.specifier) then
    return ("(await __tcm_%s(%s))"):format(
      request.form == "require" and "require" or "import",
      json.encode(request.specifier)
    )
  end
  local members = {}
  for _, reach in ipairs(reaches) do
    for _, borrowed in ipairs(reach.borrowed) do
      if borrowed.specifier == request.specifier then
        local program = program_of(borrowed.reach.loading, { borrowed.reach }, {}, borrowed.unit)
        if not program then return nil end
        members[#members + 1] = ("[%s]: await %s"):format(json.encode(borrowed.name), program)
      end
    end
  end
  -- The default import of CommonJS is all its exports.
  return members[1] and ("(all => ({ default: all, ...all }))({ %s })"):format(table.concat(members, ", "))
end

---Adds what the wanted units reach, and whatever may have touched the same state.
---@param loading Loading
---@param reaches Reach[]
---@param wanted table<Unit, true>
local function complete(loading, reaches, wanted)
  local done = {}
  local function want(unit)
    if not wanted[unit] then
      wanted[unit], reaches[#reaches + 1] = true, loading.reaches[unit]
    end
  end
  for _, reach in ipairs(reaches) do -- which grows meanwhile
    for _, unit in ipairs(reach.units) do
      want(unit)
    end
    for state in pairs(reach.state) do
      for _, toucher in ipairs(not done[state] and loading.touchers[state] or {}) do
        want(toucher)
      end
      done[state] = true
    end
  end
end

function program_of(loading, reaches, wanted, result)
  complete(loading, reaches, wanted)
  local module, lines, declared = loading.module, {}, {}
  for _, reach in ipairs(reaches) do
    for name, binding in pairs(reach.imports) do
      local source = declared[name] or imported_module(assert(binding.request), reaches)
      if not source then return nil end
      local member = binding.imported and ("[%s]"):format(json.encode(binding.imported)) or ""
      lines[#lines + 1] = not declared[name] and ("const %s = %s%s;"):format(name, source, member) or nil
      declared[name] = true
    end
  end
  for _, unit in ipairs(lists.filter(module.units, function(each) return wanted[each] end)) do
    local is_exported_result = unit == result and unit.kind == "export"
    lines[#lines + 1] = (is_exported_result and "const __tcm_result = " or "") .. declaration_of(module, unit)
    if unit.kind == "binding" then declared[unit.name] = true end
  end
  -- All else is merely stored, extended or called for a name, for which any function will do.
  for name in pairs(module.bindings) do
    if not declared[name] then
      table.insert(lines, 1, ("const %s = function (given) { return given; };"):format(name))
    end
  end
  if result then
    lines[#lines + 1] = ("return %s;"):format(result.kind == "export" and "__tcm_result" or result.name)
  end
  return ("(async () => {%s\n%s\n})()"):format(module.is_strict and '"use strict";' or "", table.concat(lines, "\n"))
end

---An expression whose promise is rejected if one of the units throws; nil if they need more than is at hand.
---@param loading Loading
---@param units Unit[]
---@return string?
return function(loading, units)
  return program_of(loading, lists.map(units, function(unit) return loading.reaches[unit] end), lists.set(units))
end

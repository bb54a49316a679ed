-- The helpers that esbuild, and so tsx, writes into a module: they name functions and bind exports, and do no more.
local nodes = require("tcm.code.nodes")

local esbuild = {}

---Each helper, without its spaces, parentheses and semicolons. Another function of the same name is not trusted.
local HELPERS = {
  __name = 'target,value=>__defProptarget,"name",{value,configurable:true}',
  __export = "target,all=>{forvarnameinall__defProptarget,name,{get:all[name],enumerable:true}}",
  __toCommonJS = 'mod=>__copyProps__defProp{},"__esModule",{value:true},mod',
}

---The arguments of a call of a helper.
---@param outline Outline
---@param node Node
---@param helper string
---@return Node[]?
local function arguments_of(outline, node, helper)
  local binding, tree = outline.bindings[helper], outline.tree
  local unit = binding and not binding.mutable and binding.unit
  if not (unit and unit.value and node > unit.node and node < tree:after(0)) then return nil end
  local callee, arguments = nodes.call(tree, node)
  return callee == helper and tree:text(unit.value):gsub("[%s();]", "") == HELPERS[helper] and arguments or nil
end

---What `__name(x, "x")` gives a name to.
---@param outline Outline
---@param node Node
---@return Node?
function esbuild.named(outline, node)
  local arguments = arguments_of(outline, node, "__name")
  return arguments and #arguments == 2 and nodes.string(outline.tree, arguments[2]) and arguments[1] or nil
end

---Whether a class's member is `static { __name(this, "x") }`.
---@param outline Outline
---@param member Node
---@return boolean
function esbuild.names_class(outline, member)
  local tree = outline.tree
  local statements = tree:type(member) == "class_static_block" and tree:children(tree:child(member, "body")) or {}
  local named = #statements == 1 and esbuild.named(outline, statements[1] + 1)
  return named and tree:type(named) == "this" or false
end

---The getters in `__export(x, {…}); module.exports = __toCommonJS(x)`, given the first of the two statements.
---@param outline Outline
---@param statement Node
---@return Node? getters
---@return Node? replacement the second statement
function esbuild.exports(outline, statement)
  local tree, next = outline.tree, outline.tree:after(statement)
  local arguments = arguments_of(outline, statement + 1, "__export")
  if not (arguments and #arguments == 2 and next < tree:after(tree:body())) then return nil end
  local is_assignment = tree:type(next) == "expression_statement" and tree:type(next + 1) == "assignment_expression"
  local converted = is_assignment
    and nodes.path(tree, next + 2) == "module.exports"
    and arguments_of(outline, tree:child(next + 1, "right"), "__toCommonJS")
  local name = tree:text(arguments[1])
  local binding = outline.bindings[name]
  local is_empty = binding and binding.unit and binding.unit.value and tree:text(binding.unit.value) == "{}"
  if converted and converted[1] and tree:text(converted[1]) == name and is_empty and #outline.mentions[name] == 2 then
    return arguments[2], next
  end
end

---Takes `__name(f, "f");` as part of the function before it, and `0 && (module.exports = {…})` as the hint to Node's
---lexer that it is.
---@param outline Outline
---@param statement Node
---@return boolean taken
function esbuild.read_statement(outline, statement)
  local tree, last = outline.tree, outline.units[#outline.units]
  if tree:type(statement) ~= "expression_statement" then return false end
  local expression = statement + 1
  if
    tree:type(expression) == "binary_expression"
    and tree:has(expression, "&&")
    and tree:text(expression + 1) == "0"
  then
    outline.lexer_hints = (outline.lexer_hints or "") .. tree:hash(statement)
    return true
  end
  local named = esbuild.named(outline, expression)
  if not (named and last.declared == "function" and tree:text(named) == last.name) then return false end
  last.hash = last.hash .. tree:hash(statement)
  return true
end

return esbuild

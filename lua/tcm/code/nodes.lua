-- Small questions about the shape of code.
local lists = require("tcm.lists")

local nodes = {}

nodes.FUNCTIONS = lists.set {
  "function_declaration",
  "generator_function_declaration",
  "function_expression",
  "generator_function",
  "arrow_function",
  "method_definition",
}

nodes.CLASSES = lists.set { "class", "class_declaration" }

local ASSIGNING = lists.set {
  "assignment_expression",
  "augmented_assignment_expression",
  "assignment_pattern",
  "object_assignment_pattern",
  "for_in_statement",
}
local PATTERNS = lists.set { "array_pattern", "object_pattern", "pair_pattern", "rest_pattern", "update_expression" }
local NAMES = lists.set {
  "identifier",
  "property_identifier",
  "private_property_identifier",
  "shorthand_property_identifier",
  "shorthand_property_identifier_pattern",
  "default",
}

---A node without the parentheses around its value.
---@param tree Tree
---@param node Node
---@return Node
---@return string type
function nodes.inner(tree, node)
  local type = tree:type(node)
  if type == "parenthesized_expression" then return nodes.inner(tree, node + 1) end
  return node, type
end

---A node with the parentheses around it, and what it then stands in.
---@param tree Tree
---@param node Node
---@return Node node
---@return Node parent
---@return string type the parent's
function nodes.outer(tree, node)
  local parent, type = tree:parent(node)
  if type == "parenthesized_expression" then return nodes.outer(tree, parent) end
  return node, parent, type
end

---The value of a string that is written without escapes or substitutions.
---@param tree Tree
---@param node Node?
---@return string?
function nodes.string(tree, node)
  local type = node and tree:type(node)
  if not (node and (type == "string" or type == "template_string" and tree:after(node) == node + 1)) then return nil end
  return tree:text(node):match("^.([^%c\\]*).$")
end

---The name of a key, an import or an export, where it is written out.
---@param tree Tree
---@param node Node?
---@return string?
function nodes.name(tree, node)
  if node and NAMES[tree:type(node)] then return tree:text(node) end
  return nodes.string(tree, node)
end

---Takes `object.name` or `object["name"]` apart.
---@param tree Tree
---@param node Node
---@return Node? object
---@return string? name
function nodes.member(tree, node)
  local type = tree:type(node)
  if type == "member_expression" then return node + 1, tree:text(tree:child(node, "property")) end
  if type == "subscript_expression" then return node + 1, nodes.string(tree, tree:child(node, "index")) end
end

---The access that takes a member of this node, if there is one.
---@param tree Tree
---@param node Node
---@return Node? access
---@return string? name
function nodes.member_taken(tree, node)
  local outer, parent = nodes.outer(tree, node)
  local object, name = nodes.member(tree, parent)
  if object == outer then return parent, name end
end

---`a.b.c` as text.
---@param tree Tree
---@param node Node
---@return string?
function nodes.path(tree, node)
  if tree:type(node) == "identifier" then return tree:text(node) end
  local object, name = nodes.member(tree, node)
  local before = object and name and not name:find(".", 1, true) and nodes.path(tree, object)
  return before and before .. "." .. name or nil
end

---Takes a call apart.
---@param tree Tree
---@param node Node
---@return string? callee its path
---@return Node[] arguments
function nodes.call(tree, node)
  if tree:type(node) ~= "call_expression" then return nil, {} end
  local arguments = tree:child(node, "arguments")
  if tree:type(arguments) ~= "arguments" then return nil, {} end
  return nodes.path(tree, node + 1), tree:children(arguments)
end

---The call of which this node is the callee.
---@param tree Tree
---@param node Node
---@return Node?
function nodes.called(tree, node)
  local outer, parent, type = nodes.outer(tree, node)
  return type == "call_expression" and outer == parent + 1 and parent or nil
end

---The specifier in `require("x")` or `import("x")`, given the callee.
---@param tree Tree
---@param loader Node
---@return string?
function nodes.loaded_by(tree, loader)
  local call = nodes.called(tree, loader)
  return call and nodes.string(tree, tree:children(tree:child(call, "arguments"))[1])
end

---Whether a name or a member is assigned to, or deleted.
---@param tree Tree
---@param node Node
---@return boolean
function nodes.is_written(tree, node)
  local outer, parent, type = nodes.outer(tree, node)
  if ASSIGNING[type] then return tree:child(parent, "left") == outer end
  return PATTERNS[type] or type == "unary_expression" and tree:has(parent, "delete")
end

---What gives a `this` or a `super` its meaning: a function, a class's field or static block, or nothing.
---@param tree Tree
---@param node Node
---@return Node?
function nodes.receiver_of(tree, node)
  local body = tree:body()
  while node ~= body and node ~= 0 do
    local parent, type = tree:parent(node)
    local binds = nodes.FUNCTIONS[type] and type ~= "arrow_function"
      or type == "field_definition"
      or type == "class_static_block"
    if binds and tree:type(node) ~= "computed_property_name" then return parent end
    node = parent
  end
end

---The keys that an object pattern takes, with the node that each goes to; nil if it takes more than it names.
---@param tree Tree
---@param pattern Node
---@return { key: string, target: Node }[]?
function nodes.pattern_keys(tree, pattern)
  if tree:type(pattern) ~= "object_pattern" then return nil end
  local taken = {}
  for _, part in ipairs(tree:children(pattern)) do
    local type = tree:type(part)
    local key = type ~= "rest_pattern" and nodes.name(tree, NAMES[type] and part or part + 1)
    if not key then return nil end
    taken[#taken + 1] = { key = key, target = type == "pair_pattern" and tree:child(part, "value") or part }
  end
  return taken
end

return nodes

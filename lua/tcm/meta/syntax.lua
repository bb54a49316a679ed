---@meta tcm.host.syntax
local syntax = {}

---A node of a tree, by its place in preorder. The root is 0.
---@alias Node integer

---Code that runs or does not as one piece: a function's parameters and body, a branch, or a sequel.
---@class Region
---@field owner Node the function, or what the branch belongs to
---@field first Node
---@field parent integer the region around it; 0 for the top level
---@field branch boolean it is no function
---@field sequel integer for the rest of a block after an `if`, its place among those; else 0
---@field hash string of its syntax, without the regions within

---The syntax of a JavaScript text, without comments and punctuation. Types and fields are tree-sitter-javascript's.
---@class Tree
local Tree = {}

---@param text string without a BOM
---@param wrapped? boolean a loader may have put a function around the module
---@return Tree?
---@return string? why why there is none
function syntax.parse(text, wrapped) end

---Parses on all cores.
---@param texts { text: string, wrapped?: boolean }[]
---@return table<integer, Tree> trees of those that have one
function syntax.parse_all(texts) end

---What this build of tcm saved of the same text; nil if that is missing or damaged.
---@param text string
---@param file string
---@return Tree?
function syntax.restore(text, file) end

---@param file string
---@return boolean saved
function Tree:save(file) end

---@param node Node
---@return string
function Tree:type(node) end

---@param node Node
---@return string
function Tree:text(node) end

---Its first and last byte, as for `string.sub`.
---@param node Node
---@return integer, integer
function Tree:span(node) end

---Of its syntax, without the regions within.
---@param node Node
---@return string
function Tree:hash(node) end

---@param node Node
---@return Node parent
---@return string type the parent's
function Tree:parent(node) end

---The first node past its subtree.
---@param node Node
---@return Node
function Tree:after(node) end

---The innermost region that holds it.
---@param node Node
---@return integer
function Tree:region(node) end

---nil if the node lacks that field.
---@param node Node
---@param field string
---@return Node
function Tree:child(node, field) end

---Without keywords and operators.
---@param node Node
---@return Node[]
function Tree:children(node) end

---Whether this keyword or operator is among its children.
---@param node Node
---@param token string
---@return boolean
function Tree:has(node, token) end

---The nodes of a type in a subtree.
---@param node Node
---@param type string
---@param token? boolean the type is a keyword
---@return Node[]
function Tree:find(node, type, token) end

---The identifiers in a subtree that refer to the top level or to a global.
---@param node Node
---@return Node[]
function Tree:mentions(node) end

---The identifiers that declare a name of the top level, hoisted ones too. Those of `import` are not among them.
---@return Node[]
function Tree:declarations() end

---In preorder, without the top level.
---@return Region[]
function Tree:regions() end

---The regions that ran, in order; nil if the takes are not of this text, or do not cover its loading.
---@param takes string[]
---@return integer[]?
function Tree:ran(takes) end

---The node whose children are the module's statements: the root, or the block of a wrapper.
---@return Node
function Tree:body() end

---Whether it has `with` or a direct `eval`.
---@return boolean
function Tree:has_dynamic_scope() end

return syntax

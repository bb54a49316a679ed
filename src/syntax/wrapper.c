// Sees through the function that a loader or a bundler puts around a whole module.
#include "syntax/tree.h"

static uint32_t only_child(const Tree *tree, uint32_t node) {
  const Node *nodes = tree->nodes.items;
  return node + 1 < nodes[node].after && nodes[node + 1].after == nodes[node].after ? node + 1 : 0;
}

static uint32_t without_parentheses(const Tree *tree, uint32_t node) {
  while (tree->nodes.items[node].kind == KIND_PARENTHESES) node++;
  return node;
}

static bool is_empty(const Tree *tree, uint32_t node) { return node && tree->nodes.items[node].after == node + 1; }

// `(() => {…})()`; and from a loader, which calls it, `(…) => {…}` or `({ name: function (…) {…} })`.
static uint32_t function_in(const Tree *tree, uint32_t statement, bool wrapped) {
  const Node *nodes = tree->nodes.items;
  uint32_t node = without_parentheses(tree, statement + 1);
  if (nodes[node].kind == KIND_CALL) {
    uint32_t callee = without_parentheses(tree, tree_child(tree, node, FIELD_FUNCTION));
    bool bare = is_empty(tree, tree_child(tree, node, FIELD_ARGUMENTS));
    return bare && is_empty(tree, tree_child(tree, callee, FIELD_PARAMETERS)) ? callee : 0;
  }
  if (nodes[node].kind == KIND_OBJECT && nodes[only_child(tree, node)].kind == KIND_PAIR)
    node = tree_child(tree, node + 1, FIELD_VALUE);
  return wrapped ? node : 0;
}

// What stands before a wrapper must mean the same in the wrapper's scope: directives, and `__filename = "…"`.
static bool is_preamble(const Tree *tree, uint32_t node) {
  const Node *nodes = tree->nodes.items;
  if (tree->text[nodes[node].start] == '#') return true;
  if (nodes[node].kind != KIND_EXPRESSION_STATEMENT) return false;
  for (uint32_t inner = node; inner < nodes[node].after; inner++)
    if (nodes[inner].kind == KIND_IDENTIFIER && !tree_spells(tree, inner, "__filename")) return false;
  return true;
}

void tree_find_wrapper(Tree *tree, bool wrapped) {
  const Node *nodes = tree->nodes.items;
  uint32_t last = 0;
  EACH_CHILD(tree, statement, 0) {
    if (last && !is_preamble(tree, last)) return;
    last = statement;
  }
  if (nodes[last].kind != KIND_EXPRESSION_STATEMENT) return;
  uint32_t function = function_in(tree, last, wrapped);
  if (nodes[function].kind != KIND_ARROW && nodes[function].kind != KIND_FUNCTION_EXPRESSION) return;
  uint32_t body = tree_child(tree, function, FIELD_BODY);
  if (tree_child(tree, function, FIELD_NAME) || nodes[body].kind != KIND_BLOCK) return;
  tree->wrapper = function;
  tree->body = nodes[only_child(tree, body)].kind == KIND_BLOCK ? body + 1 : body;
}

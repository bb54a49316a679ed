// Divides the tree into regions. A branch is one only where V8's count at its start can be trusted.
#include "syntax/tree.h"

static bool names_nothing(const Tree *tree, uint32_t node) {
  for (uint32_t inner = node; inner < tree->nodes.items[node].after; inner++)
    if (tree->nodes.items[inner].kind == KIND_IDENTIFIER && !tree_spells(tree, inner, "undefined")) return false;
  return true;
}

static bool is_branch(const Tree *tree, uint32_t index) {
  const Node *nodes = tree->nodes.items, *node = &nodes[index];
  switch (nodes[node->parent].kind) {
    case KIND_IF: return node->field == FIELD_CONSEQUENCE;
    case KIND_TERNARY: return node->field == FIELD_CONSEQUENCE || node->field == FIELD_ALTERNATIVE;
    case KIND_ELSE: return !is_token(node->kind);
    case KIND_FOR:
    case KIND_FOR_IN:
    case KIND_WHILE:
    case KIND_CASE:
    case KIND_CATCH: return node->field == FIELD_BODY;
    case KIND_BINARY: {
      if (node->field != FIELD_RIGHT || nodes[index - 1].kind != KIND_LOGICAL) return false;
      return !names_nothing(tree, node->parent + 1); // V8 folds `0 || 0` away, with its counter
    }
    default: return false;
  }
}

// A function's region is its parameters and its body. Its name, and a computed key, belong to the code around it.
static bool starts_function(const Tree *tree, const Node *node) {
  return is_function(tree->nodes.items[node->parent].kind) && node->parent != tree->wrapper &&
         (node->field == FIELD_PARAMETERS || node->field == FIELD_PARAMETER);
}

static uint32_t add_region(Tree *tree, uint32_t first, uint32_t parent, bool function) {
  const Node *nodes = tree->nodes.items;
  uint32_t number = (uint32_t)tree->regions.count, owner = nodes[first].parent;
  uint32_t last = function || nodes[owner].kind == KIND_CASE ? owner : first;
  ARRAY_PUSH(&tree->regions, {.owner = owner,
                              .first = first,
                              .after = nodes[last].after,
                              .parent = parent,
                              .function = function ? number : tree->regions.items[parent].function,
                              .start = nodes[function ? owner : first].start,
                              .end = nodes[last].end});
  return number;
}

// The UTF-16 units of a character of UTF-8, counted at its first byte.
static uint32_t units_of(unsigned char byte) { return byte >= 0xF0 ? 2 : (byte & 0xC0) != 0x80; }

static void count_in_utf16(Tree *tree) {
  uint32_t *units = allocate(tree->size + 1, sizeof *units);
  for (uint32_t at = 0; at < tree->size; at++) units[at + 1] = units[at] + units_of((unsigned char)tree->text[at]);
  for (Region *region = tree->regions.items; region < tree->regions.items + tree->regions.count; region++) {
    region->start = units[region->start];
    region->end = units[region->end];
  }
  for (const Node *node = tree->nodes.items; node < tree->nodes.items + tree->nodes.count; node++)
    if (is_class(node->kind)) ARRAY_PUSH(&tree->classes, {units[node->start], units[node->end]});
  tree->units = units[tree->size];
  free(units);
}

void tree_divide(Tree *tree) {
  Node *nodes = tree->nodes.items;
  const Node *top = tree->wrapper ? &nodes[tree->wrapper] : &(Node){.end = tree->size};
  ARRAY_PUSH(&tree->regions, {.after = nodes[0].after, .start = top->start, .end = top->end});
  // V8 counts class fields in functions of its own making, and does not count in parameters.
  bool *uncounted = allocate(tree->nodes.count, sizeof *uncounted);
  uint32_t region = 0;
  for (uint32_t index = 1; index < tree->nodes.count; index++) {
    Node *node = &nodes[index];
    while (index >= tree->regions.items[region].after) region = tree->regions.items[region].parent;
    bool body = node->field == FIELD_BODY && is_function(nodes[node->parent].kind);
    uncounted[index] = (uncounted[node->parent] && !body) || node->kind == KIND_CLASS_FIELD ||
                       node->kind == KIND_STATIC_BLOCK || node->kind == KIND_PARAMETERS;
    bool same_case = nodes[node->parent].kind == KIND_CASE && tree->regions.items[region].owner == node->parent;
    if (starts_function(tree, node))
      region = add_region(tree, index, region, true);
    else if (!uncounted[index] && !same_case && is_branch(tree, index))
      region = add_region(tree, index, region, false);
    node->region = region;
  }
  free(uncounted);
  count_in_utf16(tree);
}

// Divides the tree into regions. A branch is one only where V8's count at its start can be trusted.
#include "syntax/tree.h"

#define MAX_SEQUELS 32 // of one block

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

// Whether a block runs exactly once each time that its region is entered.
static bool is_whole_region(const Tree *tree, uint32_t block) {
  const Node *node = &tree->nodes.items[block];
  const Region *region = &tree->regions.items[node->region];
  if (node->kind != KIND_BLOCK || !node->region || region->sequel) return false;
  bool is_case = tree->nodes.items[region->owner].kind == KIND_CASE;
  return node->parent == region->owner && !is_case;
}

static bool always_jumps(const Tree *tree, uint32_t statement) {
  const Node *nodes = tree->nodes.items;
  uint32_t last = statement;
  if (nodes[statement].kind == KIND_BLOCK) EACH_CHILD(tree, inner, statement) last = inner;
  return nodes[last].kind == KIND_JUMP;
}

// Every `if` has a sequel, so that an edit in its branch changes no other region. A function that is declared later
// can be called sooner, and so stays outside.
static uint32_t add_sequel(Tree *tree, uint32_t condition, uint32_t parent) {
  const Node *nodes = tree->nodes.items;
  uint32_t block = nodes[condition].parent, first = nodes[condition].after, last = 0;
  uint32_t count = tree->regions.items[parent].sequel + 1;
  if (count > MAX_SEQUELS || !is_whole_region(tree, block)) return parent;
  for (uint32_t at = first; at < nodes[block].after && nodes[at].kind != KIND_FUNCTION_DECLARATION;
       at = nodes[at].after)
    last = at;
  if (!last) return parent;
  uint32_t branch = tree_child(tree, condition, FIELD_CONSEQUENCE), number = add_region(tree, first, parent, false);
  Region *region = &tree->regions.items[number];
  region->after = nodes[last].after;
  region->end = nodes[last].end;
  region->sequel = count;
  region->guard = always_jumps(tree, branch) ? nodes[branch].region : 0;
  return number;
}

// The `if` that stands right before a statement, or 0.
static uint32_t condition_before(const Tree *tree, uint32_t statement) {
  const Node *nodes = tree->nodes.items;
  uint32_t block = nodes[statement].parent, before = statement - 1;
  if (nodes[block].kind != KIND_BLOCK || before == block) return 0;
  while (nodes[before].parent != block) before = nodes[before].parent;
  return nodes[before].kind == KIND_IF ? before : 0;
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
    uint32_t condition = uncounted[index] ? 0 : condition_before(tree, index);
    if (condition)
      region = add_sequel(tree, condition, region);
    else if (starts_function(tree, node))
      region = add_region(tree, index, region, true);
    else if (!uncounted[index] && !same_case && is_branch(tree, index))
      region = add_region(tree, index, region, false);
    node->region = region;
  }
  free(uncounted);
  count_in_utf16(tree);
}

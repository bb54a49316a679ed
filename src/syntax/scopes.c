// Finds the names that the top level declares, and the mentions that no inner scope explains. Where a name may or
// may not be an inner one, as with a function in a block of sloppy code, it is left open.
#include "base/interner.h"
#include "syntax/tree.h"

#define MAX_SEARCHED_NODES 4096

typedef struct {
  uint32_t name;
  uint32_t after; // the first node past its scope
  uint32_t next;  // the next that begins at the same node, from 1
} Local;

typedef struct {
  Tree *tree;
  Interner names;
  ARRAY(Local) locals;
  uint32_t *first_local; // by node, from 1
  uint32_t *declarer;    // by node: for a part of a binding pattern, the node that declares its names
} Scopes;

static uint32_t name_of(Scopes *scopes, uint32_t identifier) {
  const Node *node = &scopes->tree->nodes.items[identifier];
  return intern(&scopes->names, scopes->tree->text + node->start, node->end - node->start);
}

static void add_local(Scopes *scopes, uint32_t name, uint32_t first, uint32_t after) {
  ARRAY_PUSH(&scopes->locals, {name, after, scopes->first_local[first]});
  scopes->first_local[first] = (uint32_t)scopes->locals.count;
}

static uint32_t scope_around(const Tree *tree, uint32_t node, bool hoisted) {
  const Node *nodes = tree->nodes.items;
  for (; node != tree->body && node; node = nodes[node].parent) {
    Kind kind = nodes[node].kind, outer = nodes[nodes[node].parent].kind;
    if (kind == KIND_BLOCK && (!hoisted || is_function(outer) || outer == KIND_STATIC_BLOCK)) break;
    if (!hoisted && (kind == KIND_FOR || kind == KIND_FOR_IN || kind == KIND_SWITCH_BODY)) break;
  }
  return node;
}

// Whether a `let`, `const` or class of a sequel could mean anything to the code of its block outside the sequel.
static bool matters_outside(const Tree *tree, uint32_t identifier, uint32_t block) {
  const Node *nodes = tree->nodes.items, *name = &nodes[identifier];
  const Region *sequel = &tree->regions.items[name->region];
  if (nodes[block].after - block > MAX_SEARCHED_NODES) return true;
  for (uint32_t at = block; at < nodes[block].after; at = at + 1 == sequel->first ? sequel->after : at + 1)
    if (nodes[at].kind == KIND_IDENTIFIER && nodes[at].end - nodes[at].start == name->end - name->start &&
        memcmp(tree->text + nodes[at].start, tree->text + name->start, name->end - name->start) == 0)
      return true;
  return false;
}

// What a branch declares for the scope around it is there whether or not the branch is taken.
static void show_to_scope(Scopes *scopes, uint32_t identifier, uint32_t declarer, uint32_t scope) {
  Tree *tree = scopes->tree;
  Node *nodes = tree->nodes.items;
  if (nodes[identifier].region == nodes[scope].region) return;
  bool lexical = nodes[declarer].kind == KIND_LEXICAL || nodes[declarer].kind == KIND_CLASS_DECLARATION;
  if (lexical && tree->regions.items[nodes[identifier].region].sequel && !matters_outside(tree, identifier, scope))
    return;
  Hash *hash = &nodes[scope].hash;
  *hash = hash_append(*hash, tree->text + nodes[identifier].start, nodes[identifier].end - nodes[identifier].start);
  *hash = hash_append(*hash, &nodes[declarer + 1].symbol, sizeof nodes->symbol);
  // A function in a `case` can be called from the other cases.
  if (nodes[declarer].kind == KIND_FUNCTION_DECLARATION && nodes[scope].kind == KIND_SWITCH_BODY)
    *hash = hash_append(*hash, tree->text + nodes[declarer].start, nodes[declarer].end - nodes[declarer].start);
}

static void declare_in(Scopes *scopes, uint32_t identifier, uint32_t declarer, uint32_t scope) {
  Tree *tree = scopes->tree;
  show_to_scope(scopes, identifier, declarer, scope);
  if (scope == tree->body)
    ARRAY_PUSH(&tree->declarations, identifier);
  else
    add_local(scopes, name_of(scopes, identifier), scope, tree->nodes.items[scope].after);
}

static void declare_function(Scopes *scopes, uint32_t identifier, uint32_t function) {
  Tree *tree = scopes->tree;
  uint32_t parent = tree->nodes.items[function].parent;
  uint32_t block = scope_around(tree, parent, false), outer = scope_around(tree, parent, true);
  declare_in(scopes, identifier, function, block);
  if (block == outer) return;
  show_to_scope(scopes, identifier, function, outer);
  if (outer == tree->body) ARRAY_PUSH(&tree->declarations, identifier);
}

static void declare(Scopes *scopes, uint32_t identifier, uint32_t declarer) {
  const Tree *tree = scopes->tree;
  const Node *nodes = tree->nodes.items, *node = &nodes[declarer];
  bool own_name = nodes[identifier].field == FIELD_NAME && nodes[identifier].parent == declarer;
  if (node->kind == KIND_FUNCTION_DECLARATION && own_name) {
    declare_function(scopes, identifier, declarer);
  } else if (is_function(node->kind) && !own_name) {
    if (declarer == tree->wrapper) return; // what a loader passes in is known by its name
    add_local(scopes, name_of(scopes, identifier), tree->regions.items[nodes[identifier].region].first, node->after);
  } else if (node->kind == KIND_FUNCTION_EXPRESSION || node->kind == KIND_CLASS_EXPRESSION ||
             node->kind == KIND_CATCH) {
    add_local(scopes, name_of(scopes, identifier), declarer, node->after);
  } else {
    bool hoisted = node->kind == KIND_VAR || tree_spells(tree, tree_child(tree, declarer, FIELD_KIND), "var");
    declare_in(scopes, identifier, declarer, scope_around(tree, declarer, hoisted));
  }
}

// The node that declares the names in this one, or 0 if it is no part of a binding pattern.
static uint32_t find_declarer(const Scopes *scopes, const Node *node) {
  const Tree *tree = scopes->tree;
  const Node *parent = &tree->nodes.items[node->parent];
  if (is_function(parent->kind) || is_class(parent->kind) || parent->kind == KIND_CATCH) {
    bool name = node->field == FIELD_NAME && parent->kind != KIND_METHOD;
    return name || node->field == FIELD_PARAMETER || node->field == FIELD_PARAMETERS ? node->parent : 0;
  }
  switch (parent->kind) {
    case KIND_DECLARATOR: return node->field == FIELD_NAME ? parent->parent : 0;
    case KIND_FOR_IN: return node->field == FIELD_LEFT && tree_child(tree, node->parent, FIELD_KIND) ? node->parent : 0;
    case KIND_PARAMETERS:
    case KIND_PATTERN:
    case KIND_ARRAY:
    case KIND_REST:
    case KIND_DEFAULT:
      return node->field == FIELD_KEY || node->field == FIELD_RIGHT ? 0 : scopes->declarer[node->parent];
    default: return 0;
  }
}

static void find_declarations(Scopes *scopes) {
  Tree *tree = scopes->tree;
  uint32_t arguments = intern(&scopes->names, "arguments", strlen("arguments"));
  for (uint32_t index = 1; index < tree->nodes.count; index++) {
    const Node *node = &tree->nodes.items[index];
    Kind outer = tree->nodes.items[node->parent].kind;
    scopes->declarer[index] = find_declarer(scopes, node);
    if (node->kind == KIND_IDENTIFIER && scopes->declarer[index]) declare(scopes, index, scopes->declarer[index]);
    if (node->kind == KIND_PARAMETERS && outer != KIND_ARROW && node->parent != tree->wrapper)
      add_local(scopes, arguments, index, tree->nodes.items[node->parent].after);
  }
}

static bool is_direct_eval(const Tree *tree, uint32_t index) {
  const Node *nodes = tree->nodes.items;
  if (!tree_spells(tree, index, "eval")) return false;
  while (nodes[nodes[index].parent].kind == KIND_PARENTHESES) index = nodes[index].parent;
  return nodes[index].field == FIELD_FUNCTION;
}

static void find_mentions(Scopes *scopes) {
  Tree *tree = scopes->tree;
  size_t name_count = scopes->names.keys.count;
  uint32_t *hidden_until = allocate(name_count, sizeof *hidden_until);
  for (uint32_t index = 1; index < tree->nodes.count; index++) {
    const Node *node = &tree->nodes.items[index];
    for (uint32_t at = scopes->first_local[index]; at; at = scopes->locals.items[at - 1].next) {
      const Local *local = &scopes->locals.items[at - 1];
      if (hidden_until[local->name] < local->after) hidden_until[local->name] = local->after;
    }
    if (node->kind == KIND_WITH) tree->dynamic_scope = true;
    if (node->kind == KIND_IMPORT || node->kind == KIND_EXPORT_LIST) index = node->after - 1;
    if (node->kind != KIND_IDENTIFIER || scopes->declarer[index]) continue;
    if (is_direct_eval(tree, index)) tree->dynamic_scope = true;
    uint32_t name = interner_find(&scopes->names, tree->text + node->start, node->end - node->start);
    if (name >= name_count || hidden_until[name] <= index) ARRAY_PUSH(&tree->mentions, index);
  }
  free(hidden_until);
}

void tree_resolve(Tree *tree) {
  Scopes scopes = {.tree = tree,
                   .first_local = allocate(tree->nodes.count, sizeof(uint32_t)),
                   .declarer = allocate(tree->nodes.count, sizeof(uint32_t))};
  ARRAY_RESERVE(&scopes.locals, 1);
  find_declarations(&scopes);
  find_mentions(&scopes);
  interner_free(&scopes.names);
  free(scopes.locals.items);
  free(scopes.first_local);
  free(scopes.declarer);
}

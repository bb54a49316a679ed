// Hashes each node and region by its syntax, leaving out the regions within but for what they show to the outside.
#include "syntax/tree.h"

static Hash with_text(const Tree *tree, Hash hash, uint32_t start, uint32_t end) {
  return hash_append(hash, tree->text + start, end - start);
}

static Hash with_child(Hash hash, const Node *child, bool first) {
  uint64_t fields[] = {child->hash.low, child->hash.high, child->field, !first && child->line_start};
  return hash_append(hash, fields, sizeof fields);
}

// Without a call, a function shows its `length`, and whether a directive may have made it strict.
static Hash with_signature(const Tree *tree, Hash hash, const Region *function) {
  const Node *nodes = tree->nodes.items;
  uint32_t length = nodes[function->first].kind != KIND_PARAMETERS;
  EACH_CHILD(tree, parameter, function->first) {
    if (nodes[parameter].kind == KIND_DEFAULT || nodes[parameter].kind == KIND_REST) break;
    length++;
  }
  uint32_t body = nodes[function->first].after;
  if (nodes[body].field != FIELD_BODY) body = nodes[body].after;
  EACH_CHILD(tree, statement, body) {
    if (nodes[statement].kind != KIND_EXPRESSION_STATEMENT || nodes[statement + 1].kind != KIND_STRING) break;
    hash = with_child(hash, &nodes[statement], true);
  }
  return hash_append(hash, &length, sizeof length);
}

// A template's own text is all that lies between its substitutions.
static Hash with_template_text(const Tree *tree, Hash hash, uint32_t index) {
  const Node *nodes = tree->nodes.items;
  uint32_t start = nodes[index].start;
  EACH_CHILD(tree, substitution, index) {
    hash = with_text(tree, hash, start, nodes[substitution].start);
    start = nodes[substitution].end;
  }
  return with_text(tree, hash, start, nodes[index].end);
}

static bool is_spelled_out(const Tree *tree, const Node *node) {
  return !is_token(node->kind) && !strchr("([{;", tree->text[node->start]);
}

static Hash hash_node(Tree *tree, uint32_t index) {
  const Node *nodes = tree->nodes.items, *node = &nodes[index];
  Hash hash = hash_append(node->hash, &node->symbol, sizeof node->symbol); // begun with what is hoisted into it
  if (node->kind == KIND_STRING) return with_text(tree, hash, node->start + 1, node->end - 1);
  if (node->kind == KIND_TEMPLATE)
    hash = with_template_text(tree, hash, index);
  else if (index && node->after == index + 1 && is_spelled_out(tree, node))
    hash = with_text(tree, hash, node->start, node->end);

  EACH_CHILD(tree, child, index) {
    if (child == tree->body) continue; // a wrapper's hash is without the module
    if (nodes[child].region == node->region) {
      hash = with_child(hash, &nodes[child], child == index + 1);
      continue;
    }
    Region *region = &tree->regions.items[nodes[child].region];
    region->hash = with_child(region->hash, &nodes[child], child == region->first);
    if (child != region->first) continue;
    Hash *around = region->parent == node->region ? &hash : &tree->regions.items[region->parent].hash;
    *around = hash_append(*around, &nodes[child].field, sizeof node->field);
    if (is_function(node->kind)) hash = with_signature(tree, hash, region);
  }
  return hash;
}

void tree_hash(Tree *tree) {
  for (uint32_t index = (uint32_t)tree->nodes.count; index-- > 0;)
    tree->nodes.items[index].hash = hash_node(tree, index);
}

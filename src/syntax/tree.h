// The index of one JavaScript text: its syntax as a flat array, its regions, and the names that it leaves open.
// Nodes stand in preorder, so a subtree is a range, and every pass is a loop that no nesting can overflow.
#pragma once

#include "base/array.h"
#include "base/hash.h"
#include "syntax/grammar.h"

// Past these, a text has no index.
#define SYNTAX_MAX_BYTES (16u << 20) // parsing takes about 30 times as much memory
#define SYNTAX_MAX_DEPTH 2000

typedef struct {
  Hash hash;           // of its syntax, without what lies in other regions
  uint32_t start, end; // in bytes
  uint32_t parent;     // the root's is itself
  uint32_t after;      // the first node past its subtree
  uint32_t region;
  uint16_t symbol;
  uint8_t field, kind : 7;
  bool line_start : 1; // a line break parts it from the token before, where that could change the meaning
} Node;

// Code that runs or does not as one piece: the top level (region 0), a function, a branch, or a sequel, which is the
// rest of a block after an `if`.
typedef struct {
  Hash hash;
  uint32_t owner;        // the function, or the node that the branch belongs to
  uint32_t first, after; // its nodes
  uint32_t parent;
  uint32_t function;   // the region whose counters cover it: its own number, if it is a function
  uint32_t sequel;     // for a sequel, how many of them lead up to it, itself included
  uint32_t guard;      // for a sequel, the branch before it, if that always leaves the block
  uint32_t start, end; // in UTF-16 units, as V8 counts; a function's are its owner's, the top level's its wrapper's
} Region;

typedef struct {
  uint32_t start, end; // in UTF-16 units
} Span;

typedef ARRAY(uint32_t) Numbers;

typedef struct {
  const char *text;     // borrowed
  uint32_t size, units; // in bytes, and in UTF-16
  ARRAY(Node) nodes;
  ARRAY(Region) regions;
  ARRAY(Span) classes;
  uint32_t body;        // the node that holds the module's statements: the root, or the block of a wrapper
  uint32_t wrapper;     // the function around `body`, or 0
  Numbers declarations; // the identifiers that the top level declares
  Numbers mentions;     // the identifiers that no inner scope declares
  bool dynamic_scope;   // it has `with` or a direct `eval`
} Tree;

// Indexes a text without a BOM into a zeroed tree. Returns NULL, or why there is no index. `wrapped` says that a
// loader may have put a function around the module. Safe on any thread.
const char *tree_index(Tree *tree, const char *text, size_t size, bool wrapped);
void tree_free(Tree *tree);

bool tree_save(const Tree *tree, const char *path);
// Fills a zeroed tree from what this build saved of the same text. False if that is missing or damaged.
bool tree_restore(Tree *tree, const char *text, size_t size, const char *path);

// Sets ran[region] for each region that a take shows to have run, and for those around it; ran[0] only if it
// shows the top level itself. A take is V8's ranges as (start, end, count, flags). False if they are not of this text.
bool tree_mark_ran(const Tree *tree, const void *take, size_t size, bool *ran);

// The passes of tree_index, in order.
const char *tree_parse(Tree *tree);
void tree_find_wrapper(Tree *tree, bool wrapped);
void tree_divide(Tree *tree);
void tree_resolve(Tree *tree);
void tree_hash(Tree *tree);

#define EACH_CHILD(tree, child, node)                                                                                  \
  for (uint32_t child = (node) + 1; (child) < (tree)->nodes.items[node].after; /* NOLINT(bugprone-macro-*): a name */  \
       (child) = (tree)->nodes.items[child].after)

// 0 if there is none.
static inline uint32_t tree_child(const Tree *tree, uint32_t node, Field field) {
  EACH_CHILD(tree, child, node) {
    if (tree->nodes.items[child].field == field) return child;
  }
  return 0;
}

static inline bool tree_spells(const Tree *tree, uint32_t node, const char *word) {
  const Node *at = &tree->nodes.items[node];
  return at->end - at->start == strlen(word) && memcmp(tree->text + at->start, word, at->end - at->start) == 0;
}

// From text to the flat tree, without comments and punctuation.
#include "syntax/tree.h"

typedef struct {
  Tree *tree;
  uint32_t open, depth; // the node whose children are being read
  uint32_t token_end;   // of the last token, kept or not
  Kind token_kind;
} Reader;

static bool has_line_break(const char *text, size_t size) {
  return memchr(text, '\n', size) || memchr(text, '\r', size) || memmem(text, size, "\u2028", 3) ||
         memmem(text, size, "\u2029", 3);
}

// Only a comma that leaves a hole in an array says anything.
static bool is_noise(const Reader *reader, Kind kind) {
  const Node *open = &reader->tree->nodes.items[reader->open];
  if (kind == KIND_COMMA && open->kind == KIND_ARRAY)
    return reader->token_kind != KIND_COMMA && reader->token_end != open->start + 1;
  if (kind == KIND_COMMA) return true;
  return kind == KIND_PUNCTUATION || (open->kind == KIND_TEMPLATE && kind != KIND_SUBSTITUTION);
}

// Adds the cursor's node, unless it is noise. Returns whether its children are to be read.
static bool read_node(Reader *reader, const TSTreeCursor *cursor) {
  Tree *tree = reader->tree;
  TSNode source = ts_tree_cursor_current_node(cursor);
  Node node = {.symbol = ts_node_symbol(source), .start = ts_node_start_byte(source), .end = ts_node_end_byte(source)};
  node.kind = grammar_kind(node.symbol);
  if (node.kind == KIND_COMMENT) return false;
  node.field = grammar_field(ts_tree_cursor_current_field_id(cursor));
  node.parent = reader->open;
  node.after = (uint32_t)tree->nodes.count + 1;
  if ((reader->token_kind == KIND_SAME_LINE || node.kind == KIND_STEP) && node.start > reader->token_end)
    node.line_start = has_line_break(tree->text + reader->token_end, node.start - reader->token_end);

  bool kept = !tree->nodes.count || !is_noise(reader, node.kind);
  bool inner = kept && node.kind != KIND_STRING && node.kind != KIND_REGEX && ts_node_child_count(source) > 0;
  if (kept) ARRAY_PUSH(&tree->nodes, node);
  if (!inner) {
    reader->token_end = node.end;
    reader->token_kind = node.kind;
  }
  return inner;
}

static const char *read_nodes(Tree *tree, TSTreeCursor *cursor) {
  Reader reader = {.tree = tree};
  for (;;) {
    if (read_node(&reader, cursor) && ts_tree_cursor_goto_first_child(cursor)) {
      reader.open = (uint32_t)tree->nodes.count - 1;
      if (++reader.depth > SYNTAX_MAX_DEPTH) return "it is nested too deeply";
      continue;
    }
    while (!ts_tree_cursor_goto_next_sibling(cursor)) {
      if (!ts_tree_cursor_goto_parent(cursor)) return NULL;
      tree->nodes.items[reader.open].after = (uint32_t)tree->nodes.count;
      // The grammar lets a block take in the comments that follow it.
      if (reader.open) tree->nodes.items[reader.open].end = reader.token_end;
      reader.open = tree->nodes.items[reader.open].parent;
      reader.depth--;
    }
  }
}

static const char *check_nodes(const Tree *tree) {
  for (size_t index = 0; index < tree->nodes.count; index++) {
    const Node *node = &tree->nodes.items[index];
    if (node->kind == KIND_FOREIGN) return "it is not plain JavaScript";
    if ((node->kind == KIND_IDENTIFIER || node->kind == KIND_PROPERTY) &&
        memchr(tree->text + node->start, '\\', node->end - node->start))
      return "it spells a name with an escape";
  }
  return NULL;
}

static const char *read_text(void *payload, uint32_t offset, TSPoint position, uint32_t *size) {
  (void)position;
  const Tree *tree = payload;
  *size = offset < tree->size ? tree->size - offset : 0;
  return *size ? tree->text + offset : "";
}

// Recovery from errors can take minutes on text of another language, and its result is of no use.
static bool gives_up(TSParseState *state) { return state->has_error; }

const char *tree_parse(Tree *tree) {
  TSParser *parser = ts_parser_new();
  ts_parser_set_language(parser, grammar());
  TSInput input = {.payload = tree, .read = read_text, .encoding = TSInputEncodingUTF8};
  TSTree *parsed = ts_parser_parse_with_options(parser, NULL, input, (TSParseOptions){.progress_callback = gives_up});
  const char *problem = "it does not parse";
  if (parsed && !ts_node_has_error(ts_tree_root_node(parsed))) {
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(parsed));
    problem = read_nodes(tree, &cursor);
    ts_tree_cursor_delete(&cursor);
  }
  ts_tree_delete(parsed);
  ts_parser_delete(parser);
  return problem ? problem : check_nodes(tree);
}

const char *tree_index(Tree *tree, const char *text, size_t size, bool wrapped) {
  if (size > SYNTAX_MAX_BYTES) return "it is too large";
  tree->text = text;
  tree->size = (uint32_t)size;
  const char *problem = tree_parse(tree);
  if (problem) return problem;
  tree_find_wrapper(tree, wrapped);
  tree_divide(tree);
  tree_resolve(tree);
  tree_hash(tree);
  return NULL;
}

void tree_free(Tree *tree) {
  free(tree->nodes.items);
  free(tree->regions.items);
  free(tree->classes.items);
  free(tree->declarations.items);
  free(tree->mentions.items);
  *tree = (Tree){0};
}

// Lua's view of a tree. A node is its number; a method that finds none gives nil.
#include "base/cores.h"
#include "host/binding.h"
#include "syntax/tree.h"

#include <stdatomic.h>

#define TREE "tcm.syntax.Tree"
#define BYTES_WORTH_A_THREAD 8192

static Tree *check_tree(lua_State *L) { return luaL_checkudata(L, 1, TREE); }

static uint32_t check_node(lua_State *L, const Tree *tree) {
  lua_Integer node = luaL_checkinteger(L, 2);
  luaL_argcheck(L, node >= 0 && (size_t)node < tree->nodes.count, 2, "no such node");
  return (uint32_t)node;
}

// Every method that takes a node begins so.
#define TAKE_NODE                                                                                                      \
  const Tree *tree = check_tree(L);                                                                                    \
  const uint32_t index = check_node(L, tree);                                                                          \
  const Node *nodes __attribute__((unused)) = tree->nodes.items

static int push_node(lua_State *L, uint32_t node) {
  if (node)
    lua_pushinteger(L, node);
  else
    lua_pushnil(L);
  return 1;
}

static void append(lua_State *L, lua_Integer number) {
  lua_pushinteger(L, number);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static const char *type_of(const Node *node) { return ts_language_symbol_name(grammar(), node->symbol); }

static int type(lua_State *L) {
  TAKE_NODE;
  lua_pushstring(L, type_of(&nodes[index]));
  return 1;
}

static int text(lua_State *L) {
  TAKE_NODE;
  lua_pushlstring(L, tree->text + nodes[index].start, nodes[index].end - nodes[index].start);
  return 1;
}

static int span(lua_State *L) {
  TAKE_NODE;
  lua_pushinteger(L, nodes[index].start + 1);
  lua_pushinteger(L, nodes[index].end);
  return 2;
}

static int hash(lua_State *L) {
  TAKE_NODE;
  push_hash(L, nodes[index].hash);
  return 1;
}

static int parent(lua_State *L) {
  TAKE_NODE;
  lua_pushinteger(L, nodes[index].parent);
  lua_pushstring(L, type_of(&nodes[nodes[index].parent]));
  return 2;
}

static int after(lua_State *L) {
  TAKE_NODE;
  return push_node(L, nodes[index].after);
}

static int region(lua_State *L) {
  TAKE_NODE;
  lua_pushinteger(L, nodes[index].region);
  return 1;
}

static int child(lua_State *L) {
  TAKE_NODE;
  size_t size;
  const char *name = luaL_checklstring(L, 3, &size);
  TSFieldId field = ts_language_field_id_for_name(grammar(), name, (uint32_t)size);
  luaL_argcheck(L, field, 3, "no such field");
  return push_node(L, tree_child(tree, index, grammar_field(field)));
}

static int children(lua_State *L) {
  TAKE_NODE;
  lua_newtable(L);
  EACH_CHILD(tree, inner, index) {
    if (!is_token(nodes[inner].kind)) append(L, inner);
  }
  return 1;
}

static int has(lua_State *L) {
  TAKE_NODE;
  const char *token = luaL_checkstring(L, 3);
  bool found = false;
  EACH_CHILD(tree, inner, index) found |= is_token(nodes[inner].kind) && tree_spells(tree, inner, token);
  lua_pushboolean(L, found);
  return 1;
}

static int find(lua_State *L) {
  TAKE_NODE;
  size_t size;
  const char *name = luaL_checklstring(L, 3, &size);
  TSSymbol symbol = ts_language_symbol_for_name(grammar(), name, (uint32_t)size, !lua_toboolean(L, 4));
  luaL_argcheck(L, symbol, 3, "no such type");
  lua_newtable(L);
  for (uint32_t inner = index; inner < nodes[index].after; inner++)
    if (nodes[inner].symbol == symbol) append(L, inner);
  return 1;
}

static int mentions(lua_State *L) {
  TAKE_NODE;
  const Numbers *all = &tree->mentions;
  size_t low = 0;
  for (size_t high = all->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (all->items[middle] < index)
      low = middle + 1;
    else
      high = middle;
  }
  lua_newtable(L);
  for (; low < all->count && all->items[low] < nodes[index].after; low++) append(L, all->items[low]);
  return 1;
}

static int declarations(lua_State *L) {
  const Tree *tree = check_tree(L);
  lua_newtable(L);
  for (size_t at = 0; at < tree->declarations.count; at++) append(L, tree->declarations.items[at]);
  return 1;
}

static void set_number(lua_State *L, const char *key, lua_Integer number) {
  lua_pushinteger(L, number);
  lua_setfield(L, -2, key);
}

static int regions(lua_State *L) {
  const Tree *tree = check_tree(L);
  lua_createtable(L, (int)tree->regions.count, 0);
  for (uint32_t number = 1; number < tree->regions.count; number++) {
    const Region *each = &tree->regions.items[number];
    lua_createtable(L, 0, 8);
    set_number(L, "owner", each->owner);
    set_number(L, "first", each->first);
    set_number(L, "parent", each->parent);
    set_number(L, "sequel", each->sequel);
    lua_pushboolean(L, each->function != number);
    lua_setfield(L, -2, "branch");
    push_hash(L, each->hash);
    lua_setfield(L, -2, "hash");
    lua_rawseti(L, -2, number);
  }
  return 1;
}

static int ran(lua_State *L) {
  const Tree *tree = check_tree(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  bool *marks = memset(lua_newuserdatauv(L, tree->regions.count, 0), 0, tree->regions.count);
  for (lua_Integer take = 1; lua_rawgeti(L, 2, take) == LUA_TSTRING; take++, lua_pop(L, 1))
    if (!tree_mark_ran(tree, lua_tostring(L, -1), lua_rawlen(L, -1), marks)) return 0;
  if (!marks[0]) return 0;
  lua_newtable(L);
  for (uint32_t number = 1; number < tree->regions.count; number++)
    if (marks[number]) append(L, number);
  return 1;
}

static int body(lua_State *L) {
  lua_pushinteger(L, check_tree(L)->body);
  return 1;
}

static int has_dynamic_scope(lua_State *L) {
  lua_pushboolean(L, check_tree(L)->dynamic_scope);
  return 1;
}

static int collect(lua_State *L) {
  tree_free(check_tree(L));
  return 0;
}

static int save(lua_State *L) {
  lua_pushboolean(L, tree_save(check_tree(L), luaL_checkstring(L, 2)));
  return 1;
}

// Pushes an empty tree, which borrows the text at this place of the stack.
static Tree *push_tree(lua_State *L, int text) {
  Tree *tree = new_object(L, TREE, sizeof *tree);
  lua_pushvalue(L, text);
  lua_setiuservalue(L, -2, 1);
  return tree;
}

static int restore(lua_State *L) {
  size_t size;
  const char *source = luaL_checklstring(L, 1, &size), *path = luaL_checkstring(L, 2);
  if (!tree_restore(push_tree(L, 1), source, size, path)) lua_pushnil(L);
  return 1;
}

typedef struct {
  Tree *tree;
  const char *text;
  size_t size;
  bool wrapped, failed;
} Parse;

typedef struct {
  atomic_size_t next;
  size_t count;
  Parse items[];
} Parses;

static void take_parses(void *shared, bool is_helper) {
  (void)is_helper;
  Parses *parses = shared;
  for (size_t at; (at = atomic_fetch_add(&parses->next, 1)) < parses->count;) {
    Parse *each = &parses->items[at];
    each->failed = tree_index(each->tree, each->text, each->size, each->wrapped) != NULL;
    if (each->failed) tree_free(each->tree);
  }
}

static int parse_all(lua_State *L) {
  size_t count = (size_t)luaL_len(L, 1), bytes = 0;
  Parses *parses = lua_newuserdatauv(L, sizeof *parses + count * sizeof(Parse), 0);
  atomic_init(&parses->next, 0);
  parses->count = count;
  lua_createtable(L, (int)count, 0);
  int trees = lua_gettop(L);
  for (size_t at = 0; at < count; at++, lua_settop(L, trees)) {
    Parse *each = &parses->items[at];
    lua_geti(L, 1, (lua_Integer)at + 1);
    lua_getfield(L, -1, "wrapped");
    each->wrapped = lua_toboolean(L, -1);
    lua_getfield(L, -2, "text");
    each->text = luaL_checklstring(L, -1, &each->size);
    each->tree = push_tree(L, lua_gettop(L));
    lua_rawseti(L, trees, (lua_Integer)at + 1);
    bytes += each->size;
  }
  size_t worth = bytes / BYTES_WORTH_A_THREAD;
  on_cores(worth < count ? worth : count, take_parses, parses);
  for (size_t at = 0; at < count; at++) {
    if (!parses->items[at].failed) continue;
    lua_pushnil(L);
    lua_rawseti(L, trees, (lua_Integer)at + 1);
  }
  return 1;
}

static int parse(lua_State *L) {
  size_t size;
  const char *source = luaL_checklstring(L, 1, &size);
  bool wrapped = lua_toboolean(L, 2);
  Tree *tree = push_tree(L, 1);
  const char *problem = tree_index(tree, source, size, wrapped);
  if (!problem) return 1;
  tree_free(tree);
  lua_pushnil(L);
  lua_pushstring(L, problem);
  return 2;
}

int luaopen_tcm_host_syntax(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"type", type},
      {"text", text},
      {"span", span},
      {"hash", hash},
      {"parent", parent},
      {"after", after},
      {"region", region},
      {"child", child},
      {"children", children},
      {"has", has},
      {"find", find},
      {"mentions", mentions},
      {"declarations", declarations},
      {"regions", regions},
      {"ran", ran},
      {"body", body},
      {"has_dynamic_scope", has_dynamic_scope},
      {"save", save},
      {"__gc", collect},
      {0},
  };
  define_class(L, TREE, methods);
  static const luaL_Reg functions[] = {{"parse", parse}, {"parse_all", parse_all}, {"restore", restore}, {0}};
  luaL_newlib(L, functions);
  return 1;
}

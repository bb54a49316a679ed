// A directed graph that is made as it is explored, and walked again and again. Its points are numbered from 1.
#include "base/array.h"
#include "host/binding.h"

#define WEB "tcm.web.Web"

typedef struct {
  uint32_t first, count; // in `edges`
  enum { UNOPENED, INNER, EXIT } state;
} Point;

typedef struct {
  ARRAY(Point) points;
  ARRAY(uint32_t) edges, stack;
  ARRAY(bool) reached;
} Web;

static Web *check_web(lua_State *L) { return luaL_checkudata(L, 1, WEB); }

static uint32_t to_point(lua_State *L, const Web *web, int index) {
  lua_Integer point = lua_tointeger(L, index);
  if (point < 1 || (size_t)point >= web->points.count) luaL_error(L, "no such point");
  return (uint32_t)point;
}

static uint32_t point_in_list(lua_State *L, const Web *web, int list, size_t at) {
  lua_rawgeti(L, list, (lua_Integer)at + 1);
  uint32_t point = to_point(L, web, -1);
  lua_pop(L, 1);
  return point;
}

static void add_point(Web *web) {
  ARRAY_PUSH(&web->points, {0});
  ARRAY_PUSH(&web->reached, false);
}

static int add(lua_State *L) {
  Web *web = check_web(L);
  add_point(web);
  lua_pushinteger(L, (lua_Integer)web->points.count - 1);
  return 1;
}

static void reach(Web *web, uint32_t point) {
  if (web->reached.items[point]) return;
  web->reached.items[point] = true;
  ARRAY_PUSH(&web->stack, point);
}

// Asks Lua where a point leads. It may add points meanwhile.
static void open_point(lua_State *L, Web *web, uint32_t point) {
  lua_getiuservalue(L, 1, 1);
  lua_pushinteger(L, point);
  lua_call(L, 1, 1);
  Point opened = {(uint32_t)web->edges.count, (uint32_t)lua_rawlen(L, -1), lua_istable(L, -1) ? INNER : EXIT};
  for (size_t at = 0; at < opened.count; at++) ARRAY_PUSH(&web->edges, point_in_list(L, web, -1, at));
  web->points.items[point] = opened;
  lua_pop(L, 1);
}

static int follow(lua_State *L) {
  Web *web = check_web(L);
  luaL_checktype(L, 3, LUA_TTABLE);
  if (!lua_istable(L, 2)) reach(web, to_point(L, web, 2));
  for (size_t at = 0, count = lua_rawlen(L, 2); at < count; at++) reach(web, point_in_list(L, web, 2, at));
  while (web->stack.count) {
    uint32_t number = web->stack.items[--web->stack.count];
    if (web->points.items[number].state == UNOPENED) open_point(L, web, number);
    Point point = web->points.items[number];
    for (uint32_t at = 0; at < point.count; at++) reach(web, web->edges.items[point.first + at]);
    if (point.state != EXIT) continue;
    lua_pushinteger(L, number);
    lua_rawseti(L, 3, (lua_Integer)lua_rawlen(L, 3) + 1);
  }
  return 0;
}

static int clear(lua_State *L) {
  Web *web = check_web(L);
  memset(web->reached.items, 0, web->reached.count);
  web->stack.count = 0;
  return 0;
}

static int has_reached(lua_State *L) {
  const Web *web = check_web(L);
  lua_pushboolean(L, web->reached.items[to_point(L, web, 2)]);
  return 1;
}

static int digest(lua_State *L) {
  const Web *web = check_web(L);
  size_t count = web->reached.count;
  while (count && !web->reached.items[count - 1]) count--;
  push_hash(L, hash_bytes(web->reached.items, count));
  return 1;
}

static int pick(lua_State *L) {
  const Web *web = check_web(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  luaL_checktype(L, 3, LUA_TTABLE);
  int most = 0;
  for (size_t point = 1; point < web->reached.count; point++) most += web->reached.items[point];
  lua_createtable(L, 0, most);
  for (lua_Integer point = 1; point < (lua_Integer)web->reached.count; point++, lua_settop(L, 4)) {
    if (!web->reached.items[point] || lua_rawgeti(L, 2, point) != LUA_TSTRING) continue;
    lua_rawgeti(L, 3, point);
    lua_rawset(L, 4);
  }
  return 1;
}

static int collect(lua_State *L) {
  Web *web = check_web(L);
  free(web->points.items);
  free(web->edges.items);
  free(web->stack.items);
  free(web->reached.items);
  *web = (Web){0};
  return 0;
}

static int new_web(lua_State *L) {
  lua_Integer count = luaL_checkinteger(L, 1);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  Web *web = new_object(L, WEB, sizeof *web);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  for (lua_Integer point = 0; point <= count; point++) add_point(web);
  return 1;
}

int luaopen_tcm_host_web(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"add", add},       {"follow", follow}, {"clear", clear},  {"has_reached", has_reached},
      {"digest", digest}, {"pick", pick},     {"__gc", collect}, {0},
  };
  define_class(L, WEB, methods);
  static const luaL_Reg functions[] = {{"new", new_web}, {0}};
  luaL_newlib(L, functions);
  return 1;
}

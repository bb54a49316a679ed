#include "glob/walk.h"

#include "host/binding.h"

static const char *const TYPE = "tcm.host.glob";

static bool option(lua_State *L, int table, const char *name) {
  lua_getfield(L, table, name);
  bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

static int compile(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  luaL_checktype(L, 2, LUA_TTABLE);
  Glob *glob = new_object(L, TYPE, sizeof(Glob));
  glob->flags = (option(L, 2, "dot") ? GLOB_DOT : 0) | (option(L, 2, "nocase") ? GLOB_NOCASE : 0);
  for (lua_Integer i = 1; lua_geti(L, 1, i) != LUA_TNIL; i++) {
    size_t length = 0;
    const char *pattern = luaL_checklstring(L, -1, &length);
    bool excludes = pattern[0] == '!' && pattern[1] != '(';
    if (!glob_add(glob, pattern + excludes, length - excludes, excludes)) return 0;
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
  return 1;
}

static int matches(lua_State *L) {
  const Glob *glob = luaL_checkudata(L, 1, TYPE);
  size_t length = 0;
  const char *path = luaL_checklstring(L, 2, &length);
  luaL_Buffer scratch;
  bool *states = (bool *)luaL_buffinitsize(L, &scratch, 2 * glob->count);
  lua_pushboolean(L, glob_matches(glob, path, length, states));
  return 1;
}

static int walk(lua_State *L) {
  const Glob *glob = luaL_checkudata(L, 1, TYPE);
  const char *folder = luaL_checkstring(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  WalkOptions options = {.folders = option(L, 3, "folders"), .follow = option(L, 3, "follow")};
  Paths found = glob_walk(glob, folder, options);
  lua_createtable(L, (int)found.count, 0);
  for (size_t i = 0; i < found.count; i++) {
    lua_pushstring(L, found.items[i]);
    free(found.items[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  free((void *)found.items);
  return 1;
}

static int collect(lua_State *L) {
  glob_free(luaL_checkudata(L, 1, TYPE));
  return 0;
}

int luaopen_tcm_host_glob(lua_State *L) {
  static const luaL_Reg METHODS[] = {{"matches", matches}, {"walk", walk}, {"__gc", collect}, {NULL, NULL}};
  static const luaL_Reg FUNCTIONS[] = {{"compile", compile}, {NULL, NULL}};
  define_class(L, TYPE, METHODS);
  luaL_newlib(L, FUNCTIONS);
  return 1;
}

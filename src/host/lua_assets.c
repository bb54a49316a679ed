#include "host/embedded.h"

static int get(lua_State *L) {
  const Embedded *asset = embedded_find(embedded_assets, luaL_checkstring(L, 1));
  luaL_argcheck(L, asset, 1, "no such asset");
  lua_pushlstring(L, embedded_bytes + asset->offset, asset->size);
  return 1;
}

static int push_names(lua_State *L, const Embedded *table) {
  lua_newtable(L);
  for (int index = 0; table[index].name; index++) {
    lua_pushstring(L, table[index].name);
    lua_rawseti(L, -2, index + 1);
  }
  return 1;
}

static int names(lua_State *L) { return push_names(L, embedded_assets); }
static int modules(lua_State *L) { return push_names(L, embedded_modules); }

int luaopen_tcm_host_assets(lua_State *L) {
  static const luaL_Reg functions[] = {{"get", get}, {"names", names}, {"modules", modules}, {0}};
  luaL_newlib(L, functions);
  lua_pushstring(L, embedded_digest);
  lua_setfield(L, -2, "digest");
  lua_pushliteral(L, TCM_VERSION);
  lua_setfield(L, -2, "version");
  return 1;
}

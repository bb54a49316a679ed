#include "host/binding.h"
#include "store/ids.h"

static int pack(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  Ids ids = {lua_newuserdatauv(L, count * sizeof *ids.items, 0), count, count};
  for (size_t index = 0; index < count; index++, lua_pop(L, 1)) {
    lua_rawgeti(L, 1, (lua_Integer)index + 1);
    lua_Integer id = lua_tointeger(L, -1);
    luaL_argcheck(L, id > 0 && id < MAX_ID, 1, "an id is out of range");
    ids.items[index] = (uint32_t)id;
  }
  Buffer packed = {0};
  ids_pack(&ids, &packed);
  lua_pushlstring(L, packed.items, packed.count);
  free(packed.items);
  return 1;
}

static int unpack(lua_State *L) {
  size_t size;
  const char *packed = luaL_checklstring(L, 1, &size);
  Ids ids = {0};
  bool whole = ids_unpack(packed, size, &ids);
  lua_createtable(L, (int)ids.count, 0);
  for (size_t index = 0; index < ids.count; index++) {
    lua_pushinteger(L, ids.items[index]);
    lua_rawseti(L, -2, (lua_Integer)index + 1);
  }
  free(ids.items);
  return whole;
}

int luaopen_tcm_host_ids(lua_State *L) {
  static const luaL_Reg functions[] = {{"pack", pack}, {"unpack", unpack}, {0}};
  luaL_newlib(L, functions);
  return 1;
}

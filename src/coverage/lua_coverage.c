#include "coverage/v8_json.h"
#include "host/binding.h"

static void set_string(lua_State *L, const char *field, const void *bytes, size_t size) {
  lua_pushlstring(L, bytes, size);
  lua_setfield(L, -2, field);
}

static void push_scripts(lua_State *L, const V8Coverage *coverage) {
  lua_createtable(L, (int)coverage->scripts.count, 0);
  for (size_t index = 0; index < coverage->scripts.count; index++) {
    const CountedScript *script = &coverage->scripts.items[index];
    lua_createtable(L, 0, 3);
    set_string(L, "id", coverage->bytes.items + script->id.first, script->id.count);
    set_string(L, "url", coverage->bytes.items + script->url.first, script->url.count);
    set_string(L, "take", coverage->ranges.items + script->ranges.first, script->ranges.count * sizeof(CountedRange));
    lua_rawseti(L, -2, (lua_Integer)index + 1);
  }
}

static int parse(lua_State *L) {
  size_t size, fault;
  const char *json = luaL_checklstring(L, 1, &size);
  V8Coverage coverage = {0};
  bool parsed = v8_coverage_parse(&coverage, json, size, &fault);
  if (parsed) push_scripts(L, &coverage);
  v8_coverage_free(&coverage);
  if (parsed) return 1;
  lua_pushnil(L);
  lua_pushfstring(L, "not V8's coverage, at byte %I", (lua_Integer)fault);
  return 2;
}

int luaopen_tcm_host_coverage(lua_State *L) {
  static const luaL_Reg functions[] = {{"parse", parse}, {0}};
  luaL_newlib(L, functions);
  return 1;
}

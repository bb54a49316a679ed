// What the Lua bindings share.
#pragma once

#include "base/hash.h"

#include <lauxlib.h>
#include <string.h>

// Registers the metatable of a userdata whose methods, and metamethods, are `methods`.
static inline void define_class(lua_State *L, const char *name, const luaL_Reg *methods) {
  luaL_newmetatable(L, name);
  luaL_setfuncs(L, methods, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}

// Pushes a zeroed userdata of a class.
static inline void *new_object(lua_State *L, const char *class_name, size_t size) {
  void *object = memset(lua_newuserdatauv(L, size, 1), 0, size);
  luaL_setmetatable(L, class_name);
  return object;
}

static inline void push_hash(lua_State *L, Hash hash) { lua_pushlstring(L, (const char *)&hash, sizeof hash); }

static inline Hash check_hash(lua_State *L, int index) {
  size_t size;
  const char *bytes = luaL_checklstring(L, index, &size);
  luaL_argcheck(L, size == sizeof(Hash), index, "a hash has 16 bytes");
  Hash hash;
  memcpy(&hash, bytes, sizeof hash);
  return hash;
}

#include "world/lua_world.h"

#include "host/binding.h"
#include "world/clock.h"

#include <unistd.h>

#define WORLD "tcm.World"

// One made by `with_mounts` uses the disk of the world in its user value.
typedef struct {
  World world;
  Disk own_disk;
} LuaWorld;

World *check_world(lua_State *L, int index) { return &((LuaWorld *)luaL_checkudata(L, index, WORLD))->world; }

static int open_world(lua_State *L) {
  const char *root = luaL_checkstring(L, 1), *cache_file = luaL_checkstring(L, 2);
  LuaWorld *self = new_object(L, WORLD, sizeof *self);
  disk_open(self->world.disk = &self->own_disk, root, cache_file);
  return 1;
}

static int with_mounts(lua_State *L) {
  Disk *disk = check_world(L, 1)->disk;
  luaL_checktype(L, 2, LUA_TTABLE);
  LuaWorld *self = new_object(L, WORLD, sizeof *self);
  self->world.disk = disk;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  for (lua_pushnil(L); lua_next(L, 2); lua_pop(L, 1))
    world_mount(&self->world, luaL_checkstring(L, -2), luaL_checkstring(L, -1));
  return 1;
}

static int collect(lua_State *L) {
  LuaWorld *self = luaL_checkudata(L, 1, WORLD);
  world_free(&self->world);
  disk_close(&self->own_disk);
  return 0;
}

static int stamp(lua_State *L) {
  Sighting sighting = world_look(check_world(L, 1), luaL_checkoption(L, 2, NULL, facet_names), luaL_checkstring(L, 3));
  push_hash(L, sighting.stamp);
  lua_pushboolean(L, sighting.found);
  lua_pushinteger(L, sighting.changed_at);
  lua_pushinteger(L, (lua_Integer)sighting.inode);
  lua_pushboolean(L, sighting.is_link);
  return 5;
}

// Writes the nearest of the name's places that exists, or else its first, and counts those that exist.
static size_t nearest_place(const World *world, const char *name, char path[PATH_MAX]) {
  char other[PATH_MAX];
  size_t found = 0, nearest = 0;
  if (!world_place(world, name, 1, other)) return world_place(world, name, 0, path);
  for (size_t index = 0; world_place(world, name, index, other); index++)
    if (access(other, F_OK) == 0 && !found++) nearest = index;
  world_place(world, name, nearest, path);
  return found;
}

static int path_of(lua_State *L) {
  char path[PATH_MAX] = "";
  nearest_place(check_world(L, 1), luaL_checkstring(L, 2), path);
  lua_pushstring(L, *path ? path : NULL);
  return 1;
}

static int read_file(lua_State *L) {
  char path[PATH_MAX];
  Buffer bytes = {0};
  Hash content;
  bool done = nearest_place(check_world(L, 1), luaL_checkstring(L, 2), path) == 1 && disk_read(path, &bytes, &content);
  if (done) {
    lua_pushlstring(L, bytes.items, bytes.count);
    push_hash(L, content);
  }
  free(bytes.items);
  return done ? 2 : 0;
}

static int now(lua_State *L) {
  lua_pushinteger(L, file_clock_now());
  return 1;
}

static int settle(lua_State *L) {
  file_clock_settle();
  return now(L);
}

int luaopen_tcm_host_world(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"stamp", stamp}, {"path", path_of}, {"read", read_file}, {"with_mounts", with_mounts}, {"__gc", collect}, {0}};
  static const luaL_Reg functions[] = {{"open", open_world}, {"now", now}, {"settle", settle}, {0}};
  define_class(L, WORLD, methods);
  luaL_newlib(L, functions);
  return 1;
}

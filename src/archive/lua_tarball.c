#include "archive/tarball.h"
#include "host/binding.h"

static const char WRITER[] = "TarballWriter", READER[] = "TarballReader";

// Returns the value on top of the stack, or else `nil, error`.
static int value_or(lua_State *L, const char *error) {
  if (!error) return 1;
  lua_pushnil(L);
  lua_pushstring(L, error);
  return 2;
}

static int true_or(lua_State *L, const char *error) {
  lua_pushboolean(L, true);
  return value_or(L, error);
}

static TarballWriter *check_writer(lua_State *L) {
  TarballWriter *writer = luaL_checkudata(L, 1, WRITER);
  luaL_argcheck(L, writer->archive, 1, "it is closed");
  return writer;
}

static TarballReader *check_reader(lua_State *L) {
  TarballReader *reader = luaL_checkudata(L, 1, READER);
  luaL_argcheck(L, reader->archive, 1, "it is closed");
  return reader;
}

static int create(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  return value_or(L, tarball_create(new_object(L, WRITER, sizeof(TarballWriter)), path));
}

static int add(lua_State *L) {
  size_t size;
  const char *content = luaL_checklstring(L, 4, &size);
  return true_or(L, tarball_add(check_writer(L), luaL_checkstring(L, 2), luaL_checkinteger(L, 3), content, size));
}

static int finish(lua_State *L) { return true_or(L, tarball_finish(check_writer(L))); }

static int free_writer(lua_State *L) {
  tarball_free_writer(luaL_checkudata(L, 1, WRITER));
  return 0;
}

static int open_reader(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  lua_Integer max_bytes = luaL_checkinteger(L, 2);
  return value_or(L, tarball_open(new_object(L, READER, sizeof(TarballReader)), path, max_bytes));
}

static int next(lua_State *L) {
  TarballEntry entry;
  const char *error = tarball_next(check_reader(L), &entry);
  if (!entry.name) {
    lua_pushboolean(L, false);
    return value_or(L, error);
  }
  lua_createtable(L, 0, 4);
  lua_pushstring(L, entry.name);
  lua_setfield(L, -2, "name");
  lua_pushboolean(L, entry.is_file);
  lua_setfield(L, -2, "is_file");
  lua_pushinteger(L, entry.mode);
  lua_setfield(L, -2, "mode");
  lua_pushinteger(L, entry.size);
  lua_setfield(L, -2, "size");
  return 1;
}

static int save(lua_State *L) { return true_or(L, tarball_save(check_reader(L), (int)luaL_checkinteger(L, 2))); }

static int free_reader(lua_State *L) {
  tarball_free_reader(luaL_checkudata(L, 1, READER));
  return 0;
}

int luaopen_tcm_host_tarball(lua_State *L) {
  static const luaL_Reg writer[] = {
      {"add", add}, {"finish", finish}, {"__close", free_writer}, {"__gc", free_writer}, {0}};
  static const luaL_Reg reader[] = {
      {"next", next}, {"save", save}, {"__close", free_reader}, {"__gc", free_reader}, {0}};
  static const luaL_Reg functions[] = {{"create", create}, {"open", open_reader}, {0}};
  define_class(L, WRITER, writer);
  define_class(L, READER, reader);
  luaL_newlib(L, functions);
  return 1;
}

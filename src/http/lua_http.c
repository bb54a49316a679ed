// tcm.host.http
#include "host/binding.h"
#include "http/client.h"

static const char CLIENT[] = "tcm.HttpClient";

static HttpClient *check_client(lua_State *L) {
  HttpClient **client = luaL_checkudata(L, 1, CLIENT);
  luaL_argcheck(L, *client, 1, "the client is closed");
  return *client;
}

static int field(lua_State *L, const char *name) {
  lua_getfield(L, 1, name);
  return lua_gettop(L);
}

static int open_client(lua_State *L) {
  HttpSettings settings = {0};
  settings.authorization = lua_tostring(L, field(L, "authorization"));
  settings.ca_file = lua_tostring(L, field(L, "ca_file"));
  settings.direct = lua_toboolean(L, field(L, "direct"));
  settings.most_bytes = (size_t)luaL_checkinteger(L, field(L, "most_bytes"));
  settings.timeout_ms = (long)luaL_checkinteger(L, field(L, "timeout_ms"));
  const char *failure = http_open(&settings, new_object(L, CLIENT, sizeof(HttpClient *)));
  if (!failure) return 1;
  luaL_pushfail(L);
  lua_pushstring(L, failure);
  return 2;
}

static int close_client(lua_State *L) {
  HttpClient **client = luaL_checkudata(L, 1, CLIENT);
  if (*client) http_close(*client);
  *client = NULL;
  return 0;
}

static int start(lua_State *L) {
  size_t size;
  const char *body = luaL_optlstring(L, 4, NULL, &size);
  lua_pushboolean(L, http_start(check_client(L), (long)luaL_checkinteger(L, 2), luaL_checkstring(L, 3), body, size));
  return 1;
}

static int descriptor(lua_State *L) {
  lua_pushinteger(L, http_descriptor(check_client(L)));
  return 1;
}

static int advance(lua_State *L) {
  lua_pushinteger(L, http_advance(check_client(L)));
  return 1;
}

static int next_reply(lua_State *L) {
  HttpReply reply;
  if (!http_next_reply(check_client(L), &reply)) return 0;
  lua_pushinteger(L, reply.id);
  lua_createtable(L, 0, 2);
  if (reply.failure) {
    lua_pushstring(L, reply.failure);
    lua_setfield(L, -2, "failure");
  } else {
    lua_pushinteger(L, reply.status);
    lua_setfield(L, -2, "status");
    lua_pushlstring(L, reply.body.items, reply.body.count);
    lua_setfield(L, -2, "body");
  }
  free(reply.body.items);
  return 2;
}

int luaopen_tcm_host_http(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"start", start},
      {"descriptor", descriptor},
      {"advance", advance},
      {"next_reply", next_reply},
      {"close", close_client},
      {"__gc", close_client},
      {0},
  };
  static const luaL_Reg functions[] = {{"open", open_client}, {0}};
  define_class(L, CLIENT, methods);
  luaL_newlib(L, functions);
  return 1;
}

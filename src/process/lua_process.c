// tcm.host.process: starts and reaps children.
#include <lauxlib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/binding.h"
#include "process/spawn.h"

static const char TETHER[] = "tcm.Tether";

static const char *check_text(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) != LUA_TSTRING || strlen(lua_tostring(L, index)) != lua_rawlen(L, index)) {
    luaL_error(L, "%s must be text without NUL", what);
  }
  return lua_tostring(L, index);
}

static const char *text_field(lua_State *L, const char *field) {
  lua_getfield(L, 1, field);
  return check_text(L, -1, field);
}

// The list stays on the stack, and its strings in the table.
static char **list_field(lua_State *L, const char *field) {
  lua_getfield(L, 1, field);
  lua_Integer count = luaL_len(L, -1);
  char **list = lua_newuserdatauv(L, (size_t)(count + 1) * sizeof *list, 0);
  for (lua_Integer i = 0; i < count; i++) {
    lua_rawgeti(L, -2, i + 1);
    list[i] = (char *)check_text(L, -1, field);
    lua_pop(L, 1);
  }
  list[count] = NULL;
  return list;
}

static Command check_command(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  Command command = {0};
  command.program = text_field(L, "program");
  command.cwd = text_field(L, "cwd");
  command.argv = list_field(L, "argv");
  command.env = list_field(L, "env");
  return command;
}

static int spawn(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  Command command = check_command(L);
  luaL_argcheck(L, lua_rawlen(L, 2) <= SPAWN_MOST_STREAMS, 2, "too many streams");
  command.stream_count = (int)lua_rawlen(L, 2);
  for (int i = 0; i < command.stream_count; i++) {
    lua_rawgeti(L, 2, i + 1);
    command.streams[i] = (int)lua_tointeger(L, -1);
  }
  Tether *tether = new_object(L, TETHER, sizeof *tether);
  *tether = (Tether){{-1, -1}};
  pid_t pid = spawn_tethered(&command, tether);
  if (pid < 0) {
    return luaL_fileresult(L, 0, NULL);
  }
  lua_pushinteger(L, pid);
  lua_insert(L, -2);
  return 2;
}

static int cut(lua_State *L) {
  tether_cut(luaL_checkudata(L, 1, TETHER));
  return 0;
}

static int reap(lua_State *L) {
  int status = 0;
  if (waitpid((pid_t)luaL_checkinteger(L, 1), &status, WNOHANG) <= 0) {
    return 0;
  }
  if (WIFSIGNALED(status)) {
    lua_pushinteger(L, 128 + WTERMSIG(status));
    lua_pushinteger(L, WTERMSIG(status));
    return 2;
  }
  lua_pushinteger(L, WEXITSTATUS(status));
  return 1;
}

static int exec(lua_State *L) {
  Command command = check_command(L);
  (void)fflush(NULL);
  spawn_in_place(&command);
  return luaL_fileresult(L, 0, NULL);
}

static int memory_file(lua_State *L) {
  size_t size = 0;
  const char *text = luaL_checklstring(L, 1, &size);
  int fd = memfd_create("tcm", MFD_CLOEXEC);
  if (fd < 0) {
    return luaL_fileresult(L, 0, NULL);
  }
  if (pwrite(fd, text, size, 0) != (ssize_t)size) {
    int results = luaL_fileresult(L, 0, NULL);
    close(fd);
    return results;
  }
  lua_pushinteger(L, fd);
  return 1;
}

static int ignores(lua_State *L) {
  struct sigaction action;
  int found = sigaction((int)luaL_checkinteger(L, 1), NULL, &action) == 0;
  lua_pushboolean(L, found && action.sa_handler == SIG_IGN);
  return 1;
}

static int die_by(lua_State *L) {
  int number = (int)luaL_checkinteger(L, 1);
  (void)fflush(NULL);
  (void)signal(number, SIG_DFL);
  (void)raise(number);
  _exit(128 + number); // The first process of a container outlives its own signal.
}

static int descriptor_limit(lua_State *L) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  lua_pushinteger(L, (lua_Integer)limit.rlim_cur);
  return 1;
}

int luaopen_tcm_host_process(lua_State *L) {
  static const luaL_Reg methods[] = {{"cut", cut}, {"__gc", cut}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"spawn", spawn},
      {"reap", reap},
      {"exec", exec},
      {"memory_file", memory_file},
      {"ignores", ignores},
      {"die_by", die_by},
      {"descriptor_limit", descriptor_limit},
      {NULL, NULL},
  };
  define_class(L, TETHER, methods);
  luaL_newlib(L, functions);
  return 1;
}

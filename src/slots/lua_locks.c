// tcm.host.locks: locks on single bytes of a file, and a way to sleep until the file changes.
//
// They are POSIX record locks: the kernel drops them when their process dies, children don't
// inherit them, and they tell who holds them. A process must open such a file only once, since
// closing any descriptor of it drops them all.
#include <errno.h>
#include <fcntl.h>
#include <lauxlib.h>
#include <sys/inotify.h>
#include <unistd.h>

static int set_lock(lua_State *L, short type) {
  struct flock lock = {.l_type = type, .l_start = luaL_checkinteger(L, 2), .l_len = 1};
  int failed = fcntl((int)luaL_checkinteger(L, 1), F_SETLK, &lock);
  if (failed && errno != EAGAIN && errno != EACCES) {
    return luaL_fileresult(L, 0, NULL);
  }
  lua_pushboolean(L, !failed);
  return 1;
}

static int take(lua_State *L) { return set_lock(L, F_WRLCK); }

static int share(lua_State *L) { return set_lock(L, F_RDLCK); }

static int release(lua_State *L) { return set_lock(L, F_UNLCK); }

static int holder(lua_State *L) {
  lua_Integer from = luaL_checkinteger(L, 2);
  lua_Integer count = luaL_optinteger(L, 3, from) - from + 1;
  struct flock lock = {.l_type = F_WRLCK, .l_start = from, .l_len = count};
  if (count <= 0 || fcntl((int)luaL_checkinteger(L, 1), F_GETLK, &lock) < 0 || lock.l_type == F_UNLCK) {
    return 0;
  }
  lua_pushinteger(L, lock.l_pid);
  lua_pushinteger(L, lock.l_start);
  return 2;
}

// A dying process drops its record locks before it closes the file, so a watcher that wakes for
// the close finds them free.
static int watch(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  if (fd < 0) {
    return luaL_fileresult(L, 0, NULL);
  }
  if (inotify_add_watch(fd, path, IN_ATTRIB | IN_CLOSE_WRITE) < 0) {
    int results = luaL_fileresult(L, 0, path);
    close(fd);
    return results;
  }
  lua_pushinteger(L, fd);
  return 1;
}

int luaopen_tcm_host_locks(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"take", take}, {"share", share}, {"release", release}, {"holder", holder}, {"watch", watch}, {NULL, NULL},
  };
  luaL_newlib(L, functions);
  return 1;
}

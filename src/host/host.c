#include "host/host.h"

#include "host/allocator.h"
#include "host/embedded.h"

#include <fcntl.h>
#include <lualib.h>
#include <malloc.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { EXIT_MISTAKE = 2, EXIT_INTERNAL_ERROR = 70 };
enum { LEAST_DESCRIPTORS = 24, USUAL_DESCRIPTORS = 1024 };

enum { FIRST_HEAP_BYTES = 2 << 20 };

int luaopen_luv(lua_State *L);
int luaopen_cjson(lua_State *L);

static int search_embedded(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  const Embedded *module = embedded_find(embedded_modules, name);
  if (!module) {
    lua_pushfstring(L, "no module '%s' in tcm", name);
    return 1;
  }
  if (luaL_loadbufferx(L, embedded_bytes + module->offset, module->size, name, "b") != LUA_OK) return lua_error(L);
  return 1;
}

// `require` finds only what is built in, so that no file of the machine can stand in for a module.
static void offer_modules(lua_State *L) {
  static const luaL_Reg libraries[] = {{"luv", luaopen_luv}, {"cjson", luaopen_cjson}, {0}};
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  luaL_setfuncs(L, libraries, 0);
  luaL_setfuncs(L, host_modules, 0);

  lua_getglobal(L, "package");
  lua_getfield(L, -1, "searchers");
  for (int index = 4; index > 2; index--) {
    lua_pushnil(L);
    lua_rawseti(L, -2, index);
  }
  lua_pushcfunction(L, search_embedded);
  lua_rawseti(L, -2, 2);
  lua_pop(L, 3);
}

// Otherwise a file of tcm's would get the number of a closed stream, and all that is printed to it.
static void fill_closed_streams(void) {
  for (int stream = 0; stream <= 2; stream++) {
    if (fcntl(stream, F_GETFD) < 0) (void)open("/dev/null", O_RDWR);
  }
}

// With fewer, files would seem to be missing and tests to fail. A low soft limit is raised, as Node raises its own.
static bool has_enough_descriptors(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) < 0 || limit.rlim_cur >= USUAL_DESCRIPTORS) return true;
  limit.rlim_cur = limit.rlim_max < USUAL_DESCRIPTORS ? limit.rlim_max : USUAL_DESCRIPTORS;
  return setrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur >= LEAST_DESCRIPTORS;
}

// Past `ulimit -f`, a write is to fail as on a full disk. Unlike SIG_IGN, a handler does not pass to other programs.
static void carry_on(int number) { (void)number; }

// Every run fills its first megabytes of heap, and getting their pages in one call is cheaper than a fault for each.
static void prepare_heap(void) {
  mallopt(M_TOP_PAD, FIRST_HEAP_BYTES);
  mallopt(M_MMAP_THRESHOLD, 2 * FIRST_HEAP_BYTES);
  mallopt(M_TRIM_THRESHOLD, 4 * FIRST_HEAP_BYTES);
  char *heap = malloc(FIRST_HEAP_BYTES);
  size_t page = sysconf(_SC_PAGESIZE), to_page = -(uintptr_t)heap % page;
  if (heap) (void)madvise(heap + to_page, FIRST_HEAP_BYTES - page, MADV_POPULATE_WRITE);
  free(heap);
}

lua_State *host_open(void) {
  // Still reachable at exit: the system frees it faster than lua_close would.
  static lua_State *volatile state;
  lua_State *L = state = lua_newstate(allocate_for_lua, NULL);
  if (!L) return NULL;
  // Stopped while starting, which is all that most runs do. tcm.async restarts it at the first wait.
  lua_gc(L, LUA_GCSTOP);
  luaL_openlibs(L);
  offer_modules(L);
  return L;
}

int host_run(const char *boot, int argc, char **argv) {
  prepare_heap();
  fill_closed_streams();
  if (!has_enough_descriptors()) {
    (void)fprintf(stderr, "tcm: too few open files are allowed; `ulimit -n` must be at least %d\n", LEAST_DESCRIPTORS);
    return EXIT_MISTAKE;
  }
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, carry_on);
  lua_State *L = host_open();
  if (!L) return EXIT_INTERNAL_ERROR;

  int status = luaL_loadstring(L, boot);
  lua_createtable(L, argc - 1, 0);
  for (int index = 1; index < argc; index++) {
    lua_pushstring(L, argv[index]);
    lua_rawseti(L, -2, index);
  }
  if (status != LUA_OK || lua_pcall(L, 1, 1, 0) != LUA_OK) {
    (void)fprintf(stderr, "tcm: %s\n", luaL_tolstring(L, -1, NULL));
    return EXIT_INTERNAL_ERROR;
  }
  return (int)lua_tointeger(L, -1);
}

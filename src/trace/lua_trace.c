#include "host/binding.h"
#include "trace/examine.h"
#include "trace/fold.h"
#include "trace/linking.h"

#include <sys/mman.h>
#include <unistd.h>

#define LOG_CLASS "tcm.host.trace.Log"

typedef struct {
  TraceLog log;
  PathState *states; // of the last fold
} Log;

static const char *const found_names[] = {"missing", "file", "folder", "link", "other"};

static const char *log_path(lua_State *L) { return lua_pushfstring(L, "%s/" TRACE_LOG_NAME, luaL_checkstring(L, 1)); }

static int create(lua_State *L) {
  const char *path = log_path(L);
  int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // The first step has its room from the start, so the header can always be written.
  static const char zeros[TRACE_LOG_STEP];
  bool made = fd >= 0 && write(fd, zeros, sizeof zeros) == sizeof zeros && ftruncate(fd, TRACE_LOG_BYTES) == 0;
  int results = luaL_fileresult(L, made, path);
  if (!made) unlink(path);
  if (fd >= 0) close(fd);
  return results;
}

// The bytes of records that an open log has been asked to hold, or -1 if it is not whole.
static int64_t used_of(int fd) {
  TraceHeader header;
  bool whole = lseek(fd, 0, SEEK_END) == TRACE_LOG_BYTES && pread(fd, &header, sizeof header, 0) == sizeof header;
  return whole && header.used <= TRACE_LOG_BYTES - sizeof header ? (int64_t)header.used : -1;
}

static int size(lua_State *L) {
  int fd = open(log_path(L), O_RDONLY | O_CLOEXEC);
  lua_pushinteger(L, used_of(fd));
  if (fd >= 0) close(fd);
  return 1;
}

static int read_log(lua_State *L) {
  const char *path = log_path(L);
  Log *self = new_object(L, LOG_CLASS, sizeof *self);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  int64_t used = used_of(fd);
  size_t mapped = sizeof(TraceHeader) + (size_t)used;
  char *bytes = used < 0 ? MAP_FAILED : mmap(NULL, mapped, PROT_READ, MAP_SHARED, fd, 0);
  if (fd >= 0) close(fd);
  if (bytes != MAP_FAILED) {
    madvise(bytes, mapped, MADV_RANDOM); // reading ahead would only fill in zeros
    trace_log_parse(&self->log, bytes + sizeof(TraceHeader), (size_t)used);
    munmap(bytes, mapped);
  }
  lua_pushinteger(L, bytes == MAP_FAILED ? -1 : used);
  return 2;
}

static void set_integer(lua_State *L, const char *key, uint64_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

static void set_string(lua_State *L, const char *key, const char *value) {
  lua_pushstring(L, value);
  lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, bool value) {
  if (!value) return;
  lua_pushboolean(L, true);
  lua_setfield(L, -2, key);
}

static const char *mark_name(uint8_t op) {
  switch (op) {
    case TRACE_SPAWN: return "spawn";
    case TRACE_EXEC: return "exec";
    case TRACE_EXEC_FAILED: return "failed";
    case TRACE_START: return "start";
    case TRACE_WATCH: return "watch";
    case TRACE_COMMAND: return "command";
    case TRACE_BEGIN: return "begin";
    case TRACE_END: return "end";
    default: return "fork";
  }
}

static int marks(lua_State *L) {
  const TraceLog *log = &((Log *)luaL_checkudata(L, 1, LOG_CLASS))->log;
  lua_createtable(L, (int)log->marks.count, 0);
  for (size_t index = 0; index < log->marks.count; index++) {
    const Mark *mark = &log->marks.items[index];
    lua_createtable(L, 0, 4);
    set_string(L, "what", mark_name(mark->record.op));
    set_integer(L, "pid", mark->record.pid);
    set_integer(L, "parent", mark->record.other);
    set_string(L, "text", interner_key(&log->texts, mark->text));
    lua_rawseti(L, -2, (lua_Integer)index + 1);
  }
  return 1;
}

static void push_touch(lua_State *L, const char *path, const PathState *state) {
  lua_createtable(L, 0, 4);
  set_string(L, "path", path);
  set_integer(L, "bits", state->bits);
  if (state->uses & USE_LOOK) set_string(L, "looked", found_names[state->looked]);
  if (state->uses && state->looked == TRACE_LINK) set_integer(L, "link_ctime", state->link_version);
  if (state->uses & USE_LIST) set_integer(L, "listing", state->listing + state->own_names);
  if (state->uses && state->version) {
    set_integer(L, "inode", state->inode);
    set_integer(L, "ctime", state->version);
  }
  if (state->digest) set_integer(L, "digest", state->digest);
  if (state->written) set_string(L, "before", found_names[state->before]);
  set_flag(L, "stat", state->uses & USE_STAT);
  set_flag(L, "read", state->uses & USE_READ);
  set_flag(L, "loaded", state->uses & USE_LOAD);
  set_flag(L, "source", state->uses & USE_SOURCE);
  set_flag(L, "manifest", state->uses & USE_MANIFEST);
  set_flag(L, "young", state->young);
  set_flag(L, "stream", state->stream);
  set_flag(L, "unstable", state->unstable);
  set_flag(L, "output", state->output);
  set_flag(L, "own", state->own);
  set_flag(L, "moved", state->moved);
}

static int fold(lua_State *L) {
  Log *self = luaL_checkudata(L, 1, LOG_CLASS);
  const TraceLog *log = &self->log;
  luaL_checktype(L, 2, LUA_TTABLE);
  int64_t *spans = lua_newuserdatauv(L, (log->marks.count + 1) * sizeof *spans, 0);
  for (size_t span = 0; span <= log->marks.count; span++) {
    spans[span] = lua_rawgeti(L, 2, (lua_Integer)span) == LUA_TNUMBER ? lua_tointeger(L, -1) : SPAN_SKIPPED;
    lua_pop(L, 1);
  }
  free(self->states);
  self->states = trace_fold(log, spans);
  lua_newtable(L);
  lua_newtable(L);
  lua_Integer touches = 0, facts = 0;
  for (uint32_t text = 0; text < log->parents.count; text++) {
    const PathState *state = &self->states[text];
    if (state->fact) {
      lua_pushstring(L, interner_key(&log->texts, text));
      lua_rawseti(L, -2, ++facts);
    } else if (state->uses || state->output) {
      push_touch(L, interner_key(&log->texts, text), state);
      lua_rawseti(L, -3, ++touches);
    }
  }
  return 2;
}

static int made(lua_State *L) {
  Log *self = luaL_checkudata(L, 1, LOG_CLASS);
  size_t length;
  const char *path = luaL_checklstring(L, 2, &length);
  luaL_argcheck(L, self->states, 1, "not folded yet");
  uint32_t text;
  while ((text = interner_find(&self->log.texts, path, length)) == NOT_INTERNED && length > 0) {
    const char *slash = memrchr(path, '/', length);
    length = slash ? (size_t)(slash - path) : 0;
  }
  lua_pushboolean(L, trace_is_own(&self->log, self->states, text));
  return 1;
}

static int close_log(lua_State *L) {
  Log *self = luaL_checkudata(L, 1, LOG_CLASS);
  trace_log_free(&self->log);
  free(self->states);
  self->states = NULL;
  return 0;
}

static int listing(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)listing_sum(syscall, luaL_checkstring(L, 1)));
  return 1;
}

static int digest(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)trace_digest(syscall, luaL_checkstring(L, 1)));
  return 1;
}

static int examine(lua_State *L) {
  TraceRecord seen =
      trace_examine(syscall, AT_FDCWD, luaL_checkstring(L, 1), lua_toboolean(L, 2) ? 0 : AT_SYMLINK_NOFOLLOW);
  lua_pushstring(L, found_names[seen.found]);
  lua_pushinteger(L, (lua_Integer)seen.version);
  lua_pushinteger(L, (lua_Integer)seen.inode);
  return 3;
}

static int follower(lua_State *L) {
  if (!needs_follower(syscall, luaL_checkstring(L, 1))) return 0;
  lua_pushliteral(L, FOLLOWER_HOST);
  lua_pushliteral(L, FOLLOWER_SCRIPT);
  return 2;
}

static int privileged(lua_State *L) {
  lua_pushboolean(L, is_privileged(syscall, luaL_checkstring(L, 1)));
  return 1;
}

static int name_hash(lua_State *L) {
  size_t length;
  const char *name = luaL_checklstring(L, 1, &length);
  lua_pushinteger(L, (lua_Integer)trace_hash(0, name, length));
  return 1;
}

int luaopen_tcm_host_trace(lua_State *L) {
  static const luaL_Reg methods[] = {{"marks", marks},     {"fold", fold},      {"made", made},
                                     {"close", close_log}, {"__gc", close_log}, {0}};
  static const luaL_Reg functions[] = {{"create", create},       {"size", size},
                                       {"read", read_log},       {"listing", listing},
                                       {"digest", digest},       {"examine", examine},
                                       {"follower", follower},   {"is_privileged", privileged},
                                       {"name_hash", name_hash}, {0}};
  define_class(L, LOG_CLASS, methods);
  luaL_newlib(L, functions);
  return 1;
}

// Notes about paths: made absolute, and with what was there at that moment.
#include "probe/probe.h"

#include <stdio.h>

#include "trace/examine.h"

#define MOST_LINKS 8

static ssize_t path_of_descriptor(int descriptor, char out[PATH_MAX]) {
  if (descriptor == AT_FDCWD) {
    return SYSCALL(SYS_getcwd, out, PATH_MAX) - 1;
  }
  char link[32];
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return SYSCALL(SYS_readlinkat, AT_FDCWD, link, out, PATH_MAX - 1);
}

// Appends the steps of `path` to the `length` bytes in `out`, without "." and "..".
static bool append_steps(char out[PATH_MAX], size_t length, const char *path) {
  length = length == 1 ? 0 : length;
  while (*(path += strspn(path, "/"))) {
    size_t step = strcspn(path, "/");
    if (step == 2 && starts_with(path, "..")) {
      const char *slash = memrchr(out, '/', length);
      length = slash ? (size_t)(slash - out) : 0;
    } else if (step != 1 || *path != '.') {
      if (length + step + 2 > PATH_MAX) {
        return false;
      }
      out[length++] = '/';
      memcpy(out + length, path, step);
      length += step;
    }
    path += step;
  }
  out[0] = '/';
  out[length ? length : 1] = 0;
  return true;
}

// By the letter: links are not looked at. False for a descriptor that has no path, such as a pipe.
bool path_absolute(int folder, const char *path, char out[PATH_MAX]) {
  if (*path == '/') {
    return append_steps(out, 0, path);
  }
  ssize_t length = path_of_descriptor(folder, out);
  return length > 0 && *out == '/' && append_steps(out, (size_t)length, path);
}

// As the kernel finds it, as far as it exists.
static bool path_resolved(int folder, const char *path, Following following, char out[PATH_MAX]) {
  size_t length = strnlen(path, PATH_MAX - 1);
  for (int flags = following ? 0 : O_NOFOLLOW; length > 0; flags = 0) {
    *(char *)mempcpy(out, path, length) = 0;
    int found = (int)SYSCALL(SYS_openat, folder, out, O_PATH | O_CLOEXEC | flags);
    if (found >= 0) {
      const char *rest = path + length + strspn(path + length, "/");
      bool named = path_absolute(found, rest, out);
      SYSCALL(SYS_close, found);
      return named;
    }
    const char *slash = memrchr(path, '/', length);
    length = slash ? (size_t)(slash - path) : 0;
  }
  return false;
}

// Whether the letter of a path may hide the file that it leads to.
static bool may_mislead(const char *path) {
  return __atomic_load_n(&log_header()->links_made, __ATOMIC_RELAXED) || strstr(path, "/..") ||
         starts_with(path, "/dev/fd/") ||
         (starts_with(path, "/proc/") && (strstr(path, "/fd/") || strstr(path, "/cwd/") || strstr(path, "/root/")));
}

static TraceRecord examine(int folder, const char *path, Following following) {
  return trace_examine(SYSCALL, folder, path, following ? 0 : AT_SYMLINK_NOFOLLOW);
}

Found path_found(int folder, const char *path, Following following) {
  KEEP_ERRNO;
  return probe_active() ? examine(folder, path, following).found : TRACE_MISSING;
}

static uint8_t *used_flag(TraceRecord seen) { return &log_header()->used_inodes[seen.inode % USED_INODES]; }

static void log_digest(const char *path, TraceRecord seen) {
  log_once((TraceRecord){.op = TRACE_DIGEST, .inode = trace_digest(SYSCALL, path), .version = seen.version}, path);
}

// To be called before a write. If the run has used the file, its content is noted while it is still known.
Found note_before(int folder, const char *path, Following following) {
  KEEP_ERRNO;
  char absolute[PATH_MAX];
  if (!path || !probe_active()) return TRACE_MISSING;
  TraceRecord seen = examine(folder, path, following);
  if (seen.found == TRACE_FILE && __atomic_load_n(used_flag(seen), __ATOMIC_RELAXED) &&
      path_absolute(folder, path, absolute))
    log_digest(absolute, seen);
  return seen.found;
}

// Notes the type of `path` itself, and of each link's target on the way if `following`.
static Found log_look(const char *path, Following following) {
  char next[PATH_MAX];
  char target[PATH_MAX];
  for (int links = 0;; links++) {
    TraceRecord seen = examine(AT_FDCWD, path, NO_FOLLOW);
    Found found = seen.found;
    log_once((TraceRecord){.op = TRACE_LOOK, .found = found, .version = found == TRACE_LINK ? seen.version : 0}, path);
    if (found != TRACE_LINK || !following || links == MOST_LINKS) {
      return found;
    }
    ssize_t length = SYSCALL(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    if (length <= 0 || !path_resolved(AT_FDCWD, path, NO_FOLLOW, next)) {
      return found;
    }
    target[length] = 0;
    if (!append_steps(next, *target == '/' ? 0 : (size_t)(strrchr(next, '/') - next), target)) {
      return found;
    }
    path = next;
  }
}

// A pipe, socket or device. What can't be reached is "other" too, but has no inode.
static bool is_special(TraceRecord seen) { return seen.found == TRACE_OTHER && seen.inode; }

static void log_use(TraceOp op, const char *path, Following following) {
  if (op == TRACE_LOOK) {
    log_look(path, following);
    return;
  }
  if (!following && log_look(path, NO_FOLLOW) == TRACE_LINK) {
    return;
  }
  TraceRecord record = examine(AT_FDCWD, path, FOLLOW);
  if (op == TRACE_LIST && record.found == TRACE_FOLDER) {
    uint64_t sum = listing_sum(SYSCALL, path);
    log_once((TraceRecord){.op = op, .found = TRACE_FOLDER, .version = sum}, path);
  } else if (op != TRACE_LIST && (record.found == TRACE_FILE || (is_special(record) && op != TRACE_STAT))) {
    record.op = op;
    __atomic_store_n(used_flag(record), 1, __ATOMIC_RELAXED);
    if (log_once(record, path) && record.young && record.found == TRACE_FILE && op != TRACE_STAT)
      log_digest(path, record);
  } else {
    log_look(path, following);
    if (op == TRACE_STAT && record.found == TRACE_FOLDER)
      log_once((TraceRecord){.op = op, .found = TRACE_FOLDER}, path);
  }
}

// To be called before the use, so that a change in between shows as a change.
// An empty `path` is the descriptor `folder` itself.
void note_use(TraceOp op, int folder, const char *path, Following following) {
  KEEP_ERRNO;
  char absolute[PATH_MAX];
  char resolved[PATH_MAX];
  if (!path || (!*path && folder == AT_FDCWD) || !probe_active() || node_mutes() ||
      !path_absolute(folder, path, absolute)) {
    return;
  }
  op = node_refine(op, absolute);
  log_use(op, absolute, following);
  if (may_mislead(path) && path_resolved(folder, path, following, resolved) && strcmp(absolute, resolved) != 0) {
    log_use(op, resolved, following);
  }
}

// A file can be written only where its folder is.
static void log_folder_of(const char *path) {
  char folder[PATH_MAX];
  size_t length = (size_t)(strrchr(path, '/') - path);
  *(char *)mempcpy(folder, path, length) = 0;
  if (length > 0) log_look(folder, FOLLOW);
}

static void log_write(TraceRecord record, const char *path) {
  if ((record.op == TRACE_EDIT || record.op == TRACE_CHANGE) && record.found != TRACE_MISSING) {
    log_once(record, path);
  } else {
    log_append(record, path); // each may add a name to its folder, or take one
  }
}

// To be called once the write has succeeded. It counts in a muted thread too: whoever reads the
// file later reads what the run made.
void note_write(TraceOp op, int folder, const char *path, Following following, Found before) {
  KEEP_ERRNO;
  char absolute[PATH_MAX];
  char resolved[PATH_MAX];
  TraceRecord record = {.op = op, .found = before};
  if (!probe_active() || !path_absolute(folder, path, absolute)) {
    return;
  }
  log_write(record, absolute);
  if (op != TRACE_REMOVE && op != TRACE_MOVE && !node_mutes()) log_folder_of(absolute);
  if (may_mislead(path) && path_resolved(folder, path, following, resolved) && strcmp(absolute, resolved) != 0) {
    log_write(record, resolved);
  }
}

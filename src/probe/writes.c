// Making, changing, moving and removing files.
#include "probe/probe.h"

#include <stdio.h>
#include <sys/stat.h>

static Following following_of(TraceOp op) { return op == TRACE_CHANGE || op == TRACE_EDIT ? FOLLOW : NO_FOLLOW; }

// A write that fails has learnt something of what is there.
static void note_outcome(int result, TraceOp op, int folder, const char *path, Found before) {
  Following following = following_of(op);
  if (result != 0) {
    note_use(errno == ENOTEMPTY ? TRACE_LIST : TRACE_LOOK, folder, path, following);
  } else if (path) {
    note_write(op, folder, path, following, before);
  }
}

// Each needs the path to be there, or to be free.
#define WRITING(name, parameters, arguments, op, folder)                                                               \
  WRAP(int, name, parameters) {                                                                                        \
    if ((op) != TRACE_REMOVE) note_use(TRACE_LOOK, folder, path, following_of(op));                                    \
    Found before = note_before(folder, path, following_of(op));                                                        \
    int result = REAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */                                        \
    note_outcome(result, op, folder, path, before);                                                                    \
    return result;                                                                                                     \
  }

WRITING(mkdir, (const char *path, mode_t mode), (path, mode), TRACE_MAKE_FOLDER, AT_FDCWD)
WRITING(mkdirat, (int folder, const char *path, mode_t mode), (folder, path, mode), TRACE_MAKE_FOLDER, folder)
WRITING(mkfifo, (const char *path, mode_t mode), (path, mode), TRACE_REPLACE, AT_FDCWD)
WRITING(mkfifoat, (int folder, const char *path, mode_t mode), (folder, path, mode), TRACE_REPLACE, folder)
WRITING(unlink, (const char *path), (path), TRACE_REMOVE, AT_FDCWD)
WRITING(unlinkat, (int folder, const char *path, int flags), (folder, path, flags), TRACE_REMOVE, folder)
WRITING(rmdir, (const char *path), (path), TRACE_REMOVE, AT_FDCWD)
WRITING(remove, (const char *path), (path), TRACE_REMOVE, AT_FDCWD)
WRITING(truncate, (const char *path, off_t size), (path, size), TRACE_EDIT, AT_FDCWD)
WRITING(truncate64, (const char *path, off_t size), (path, size), TRACE_EDIT, AT_FDCWD)
WRITING(chmod, (const char *path, mode_t mode), (path, mode), TRACE_CHANGE, AT_FDCWD)
WRITING(fchmodat, (int folder, const char *path, mode_t mode, int flags), (folder, path, mode, flags), TRACE_CHANGE,
        folder)

WRITING(utimensat, (int folder, const char *path, const void *times, int flags), (folder, path, times, flags),
        TRACE_CHANGE, folder)

// Temporary files: libc fills in the name, and makes the file by an inner call.
#define MAKING(type, name, parameters, arguments, made)                                                                \
  WRAP(type, name, parameters) {                                                                                       \
    type result = REAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */                                       \
    if (made) {                                                                                                        \
      note_write(TRACE_REPLACE, AT_FDCWD, path, NO_FOLLOW, TRACE_MISSING);                                             \
    }                                                                                                                  \
    return result;                                                                                                     \
  }

#define WRAP_TEMPORARY(bits)                                                                                           \
  MAKING(int, mkstemp##bits, (char *path), (path), result >= 0)                                                        \
  MAKING(int, mkostemp##bits, (char *path, int flags), (path, flags), result >= 0)                                     \
  MAKING(int, mkstemps##bits, (char *path, int suffix), (path, suffix), result >= 0)                                   \
  MAKING(int, mkostemps##bits, (char *path, int suffix, int flags), (path, suffix, flags), result >= 0)

WRAP_TEMPORARY()
WRAP_TEMPORARY(64)
MAKING(char *, mkdtemp, (char *path), (path), result)

WRAP(int, symlinkat, (const char *target, int folder, const char *path)) {
  if (probe_active()) {
    __atomic_store_n(&log_header()->links_made, 1, __ATOMIC_RELAXED);
  }
  int result = REAL(symlinkat)(target, folder, path);
  note_outcome(result, TRACE_REPLACE, folder, path, TRACE_MISSING);
  if (result == 0) {
    note_use(TRACE_LOOK, folder, path, FOLLOW); // of a target that is missing, no path tells
  }
  return result;
}

WRAP(int, symlink, (const char *target, const char *path)) { return wrap_symlinkat(target, AT_FDCWD, path); }

// Whoever reads the new name reads the old file, so it is read now. Linking changes its ctime.
WRAP(int, linkat, (int from_folder, const char *from, int folder, const char *path, int flags)) {
  Following following = flags & AT_SYMLINK_FOLLOW ? FOLLOW : NO_FOLLOW;
  note_use(TRACE_READ, from_folder, from, following);
  note_before(from_folder, from, following);
  int result = REAL(linkat)(from_folder, from, folder, path, flags);
  note_outcome(result, TRACE_REPLACE, folder, path, TRACE_MISSING);
  return result;
}

WRAP(int, link, (const char *from, const char *path)) { return wrap_linkat(AT_FDCWD, from, AT_FDCWD, path, 0); }

WRAP(int, renameat2, (int from_folder, const char *from, int folder, const char *path, unsigned flags)) {

  note_use(TRACE_READ, from_folder, from, NO_FOLLOW);
  if (flags & RENAME_EXCHANGE) {
    note_use(TRACE_READ, folder, path, NO_FOLLOW);
  }
  Found moved = note_before(from_folder, from, NO_FOLLOW);
  Found before = note_before(folder, path, NO_FOLLOW);
  int result = REAL(renameat2)(from_folder, from, folder, path, flags);
  if (result == 0) {
    note_write(moved == TRACE_FOLDER ? TRACE_MOVE : TRACE_REMOVE, from_folder, from, NO_FOLLOW, moved);
  }
  note_outcome(result, TRACE_REPLACE, folder, path, before);
  return result;
}

WRAP(int, renameat, (int from_folder, const char *from, int folder, const char *path)) {
  return wrap_renameat2(from_folder, from, folder, path, 0);
}

WRAP(int, rename, (const char *from, const char *path)) { return wrap_renameat2(AT_FDCWD, from, AT_FDCWD, path, 0); }

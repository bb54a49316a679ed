// Making, changing, moving and removing files.
#include "probe/writes.h"

#include <stdio.h>
#include <sys/stat.h>

static Following following_of(TraceOp op) { return op == TRACE_CHANGE || op == TRACE_EDIT ? FOLLOW : NO_FOLLOW; }

// Each needs the path to be there, or to be free.
Change change_begin(TraceOp op, Place place) {
  if (op != TRACE_REMOVE) note_use(TRACE_LOOK, place.folder, place.path, following_of(op));
  return (Change){.op = op, .place = place, .before = note_before(place.folder, place.path, following_of(op))};
}

Change symlink_begin(Place place) {
  if (probe_active()) __atomic_store_n(&log_header()->links_made, 1, __ATOMIC_RELAXED);
  return (Change){.op = TRACE_REPLACE, .place = place, .is_symlink = true};
}

// Whoever reads the new name reads the old file, so it is read now. Linking changes its ctime.
Change link_begin(Place from, Place place, int flags) {
  Following following = flags & AT_SYMLINK_FOLLOW ? FOLLOW : NO_FOLLOW;
  note_use(TRACE_READ, from.folder, from.path, following);
  note_before(from.folder, from.path, following);
  return (Change){.op = TRACE_REPLACE, .place = place};
}

Change rename_begin(Place from, Place place, unsigned flags) {
  note_use(TRACE_READ, from.folder, from.path, NO_FOLLOW);
  if (flags & RENAME_EXCHANGE) note_use(TRACE_READ, place.folder, place.path, NO_FOLLOW);
  Found moved = note_before(from.folder, from.path, NO_FOLLOW);
  Found before = note_before(place.folder, place.path, NO_FOLLOW);
  return (Change){.op = TRACE_REPLACE, .place = place, .before = before, .from = from, .moved = moved};
}

void change_end(const Change *change, bool done) {
  Place place = change->place, from = change->from;
  Following following = following_of(change->op);
  if (!done) { // It has learnt something of what is there.
    note_use(errno == ENOTEMPTY ? TRACE_LIST : TRACE_LOOK, place.folder, place.path, following);
    return;
  }
  TraceOp leaving = change->moved == TRACE_FOLDER ? TRACE_MOVE : TRACE_REMOVE;
  if (from.path) note_write(leaving, from.folder, from.path, NO_FOLLOW, change->moved);
  if (place.path) note_write(change->op, place.folder, place.path, following, change->before);
  // Of a target that is missing, no path tells.
  if (change->is_symlink) note_use(TRACE_LOOK, place.folder, place.path, FOLLOW);
}

#define CHANGING(name, parameters, arguments, begin)                                                                   \
  WRAP(int, name, parameters) {                                                                                        \
    Change change = begin;                                                                                             \
    int result = REAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */                                        \
    change_end(&change, result == 0);                                                                                  \
    return result;                                                                                                     \
  }

#define WRITING(name, parameters, arguments, op, folder)                                                               \
  CHANGING(name, parameters, arguments, change_begin(op, (Place){folder, path}))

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

CHANGING(symlinkat, (const char *target, int folder, const char *path), (target, folder, path),
         symlink_begin((Place){folder, path}))
CHANGING(linkat, (int from_folder, const char *from, int folder, const char *path, int flags),
         (from_folder, from, folder, path, flags), link_begin((Place){from_folder, from}, (Place){folder, path}, flags))
CHANGING(renameat2, (int from_folder, const char *from, int folder, const char *path, unsigned flags),
         (from_folder, from, folder, path, flags),
         rename_begin((Place){from_folder, from}, (Place){folder, path}, flags))

WRAP(int, symlink, (const char *target, const char *path)) { return wrap_symlinkat(target, AT_FDCWD, path); }

WRAP(int, link, (const char *from, const char *path)) { return wrap_linkat(AT_FDCWD, from, AT_FDCWD, path, 0); }

WRAP(int, renameat, (int from_folder, const char *from, int folder, const char *path)) {
  return wrap_renameat2(from_folder, from, folder, path, 0);
}

WRAP(int, rename, (const char *from, const char *path)) { return wrap_renameat2(AT_FDCWD, from, AT_FDCWD, path, 0); }

// Opening files, by every name that libc has for it.
#include "probe/probe.h"

#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>

#include "probe/open.h"

static Following following_of(int flags) { return flags & O_NOFOLLOW ? NO_FOLLOW : FOLLOW; }

// Whoever reads /proc/PID/environ holds a copy of the environment, made at no place in any script.
static void note_environ(int folder, const char *path) {
  KEEP_ERRNO;
  char absolute[PATH_MAX];
  if (strcmp(basename(path), "environ") == 0 && path_absolute(folder, path, absolute) &&
      starts_with(absolute, "/proc/"))
    log_fact("copied", "0:0:", strlen("0:0:"));
}

Opening open_begin(int folder, const char *path, int flags) {
  Opening opening = {.folder = folder, .path = path, .flags = flags};
  int access = flags & O_ACCMODE;
  if (!path || flags & (O_PATH | O_DIRECTORY)) { // O_TMPFILE includes O_DIRECTORY
    note_use(TRACE_LOOK, folder, path, following_of(flags));
    return opening;
  }
  opening.writes = access != O_RDONLY || flags & (O_CREAT | O_TRUNC);

  if (access != O_WRONLY && !(flags & (O_TRUNC | O_EXCL))) {
    note_use(TRACE_READ, folder, path, following_of(flags));
    shell_note_script(folder, path);
    note_environ(folder, path);
  } else if (opening.writes && (!(flags & O_CREAT) || flags & O_EXCL)) {
    note_use(TRACE_LOOK, folder, path, following_of(flags));
  }
  if (opening.writes) opening.before = note_before(folder, path, FOLLOW);
  return opening;
}

void open_end(const Opening *opening, bool opened) {
  if (!opening->writes) {
    return;
  }
  if (!opened) {
    note_use(TRACE_STAT, opening->folder, opening->path, FOLLOW);
  } else if (opening->before != TRACE_OTHER) {
    note_write(opening->flags & O_TRUNC ? TRACE_REPLACE : TRACE_EDIT, opening->folder, opening->path, FOLLOW,
               opening->before);
  }
}

#define OPEN(folder, call)                                                                                             \
  Opening opening = open_begin(folder, path, flags);                                                                   \
  int result = call;                                                                                                   \
  open_end(&opening, result >= 0);                                                                                     \
  return result

#define TAKE_MODE                                                                                                      \
  va_list rest;                                                                                                        \
  va_start(rest, flags);                                                                                               \
  mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;                        \
  va_end(rest)

static int flags_of_mode(const char *mode) {
  int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  int creation = *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT : 0;
  return access | creation;
}

#define OPEN_STREAM(call)                                                                                              \
  Opening opening = open_begin(AT_FDCWD, path, flags_of_mode(mode));                                                   \
  FILE *result = call;                                                                                                 \
  open_end(&opening, result != NULL);                                                                                  \
  return result

// Each comes plain, and with "64" for programs built with large files.
#define WRAP_OPENING(bits)                                                                                             \
  WRAP(int, open##bits, (const char *path, int flags, ...)) {                                                          \
    TAKE_MODE;                                                                                                         \
    OPEN(AT_FDCWD, REAL(open##bits)(path, flags, mode));                                                               \
  }                                                                                                                    \
  WRAP(int, openat##bits, (int folder, const char *path, int flags, ...)) {                                            \
    TAKE_MODE;                                                                                                         \
    OPEN(folder, REAL(openat##bits)(folder, path, flags, mode));                                                       \
  }                                                                                                                    \
  WRAP(int, __open##bits##_2, (const char *path, int flags)) { OPEN(AT_FDCWD, REAL(__open##bits##_2)(path, flags)); }  \
  WRAP(int, __openat##bits##_2, (int folder, const char *path, int flags)) {                                           \
    OPEN(folder, REAL(__openat##bits##_2)(folder, path, flags));                                                       \
  }                                                                                                                    \
  WRAP(int, creat##bits, (const char *path, mode_t mode)) {                                                            \
    int flags = O_WRONLY | O_CREAT | O_TRUNC;                                                                          \
    OPEN(AT_FDCWD, REAL(creat##bits)(path, mode));                                                                     \
  }                                                                                                                    \
  WRAP(FILE *, fopen##bits, (const char *path, const char *mode)) { OPEN_STREAM(REAL(fopen##bits)(path, mode)); }      \
  WRAP(FILE *, freopen##bits, (const char *path, const char *mode, FILE *stream)) {                                    \
    OPEN_STREAM(REAL(freopen##bits)(path, mode, stream));                                                              \
  }

WRAP_OPENING()
WRAP_OPENING(64)

// libc opens the file later, in the child, where no wrapper sees it.
WRAP(int, posix_spawn_file_actions_addopen,
     (posix_spawn_file_actions_t * actions, int target, const char *path, int flags, mode_t mode)) {
  OPEN(AT_FDCWD, REAL(posix_spawn_file_actions_addopen)(actions, target, path, flags, mode));
}

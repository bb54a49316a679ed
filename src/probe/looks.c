// Asking about files without opening them: stat, access, links and listings.
#include "probe/probe.h"

#include <dirent.h>
#include <glob.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "probe/open.h"

// Wraps a function that needs one note before it runs.
#define NOTING(type, name, parameters, arguments, note)                                                                \
  WRAP(type, name, parameters) {                                                                                       \
    note;                                                                                                              \
    return REAL(name) arguments; /* NOLINT(bugprone-macro-parentheses) */                                              \
  }

static Following following_of(int flags) { return flags & AT_SYMLINK_NOFOLLOW ? NO_FOLLOW : FOLLOW; }

// Only a file that is being read matters: of one that is written, a program asks how to write it.
static void note_open_file(int file) {
  KEEP_ERRNO;
  struct stat status;
  if (!probe_active() || node_is_this_program() || SYSCALL(SYS_fstat, file, &status) != 0) return;
  if (S_ISREG(status.st_mode) && status.st_nlink > 0 && (SYSCALL(SYS_fcntl, file, F_GETFL) & O_ACCMODE) == O_RDONLY)
    note_use(TRACE_STAT, file, "", FOLLOW);
}

void note_stat(int folder, const char *path, int flags) {
  path &&*path ? note_use(TRACE_STAT, folder, path, following_of(flags)) : note_open_file(folder);
}

static int stat_at(int folder, const char *path, void *out, int flags) {
  note_stat(folder, path, flags);
  return (int)SYSCALL(SYS_newfstatat, folder, path, out, flags);
}

static int stat_open(int file, void *out) {
  note_open_file(file);
  return (int)SYSCALL(SYS_fstat, file, out);
}

void note_access(int folder, const char *path, int mode, int flags) {
  note_use(mode == F_OK ? TRACE_LOOK : TRACE_STAT, folder, path, following_of(flags));
}

// libc looks at each step by itself.
static void note_steps(const char *path) {
  KEEP_ERRNO;
  char steps[PATH_MAX];
  if (!path || !probe_active() || !path_absolute(AT_FDCWD, path, steps)) {
    return;
  }
  note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW);
  for (char *slash; (slash = strrchr(steps, '/')) != steps;) {
    *slash = 0;
    note_use(TRACE_LOOK, AT_FDCWD, steps, FOLLOW);
  }
}

static void note_listing(int folder, const char *path) { note_use(TRACE_LIST, folder, path, FOLLOW); }

// The names with "x" are those of programs built for glibc before 2.33, as Node's own builds are.
// libc walks the trees of `glob`, `ftw` and `fts` by inner calls, which can't be wrapped.
#define WRAP_LOOKS(bits)                                                                                               \
  WRAP(int, stat##bits, (const char *path, void *out)) { return stat_at(AT_FDCWD, path, out, 0); }                     \
  WRAP(int, lstat##bits, (const char *path, void *out)) { return stat_at(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW); }  \
  WRAP(int, fstatat##bits, (int folder, const char *path, void *out, int flags)) {                                     \
    return stat_at(folder, path, out, flags);                                                                          \
  }                                                                                                                    \
  WRAP(int, fstat##bits, (int file, void *out)) { return stat_open(file, out); }                                       \
  WRAP(int, __fxstat##bits, (int version, int file, void *out)) {                                                      \
    (void)version;                                                                                                     \
    return stat_open(file, out);                                                                                       \
  }                                                                                                                    \
  WRAP(int, __xstat##bits, (int version, const char *path, void *out)) {                                               \
    (void)version;                                                                                                     \
    return stat_at(AT_FDCWD, path, out, 0);                                                                            \
  }                                                                                                                    \
  WRAP(int, __lxstat##bits, (int version, const char *path, void *out)) {                                              \
    (void)version;                                                                                                     \
    return stat_at(AT_FDCWD, path, out, AT_SYMLINK_NOFOLLOW);                                                          \
  }                                                                                                                    \
  WRAP(int, __fxstatat##bits, (int version, int folder, const char *path, void *out, int flags)) {                     \
    (void)version;                                                                                                     \
    return stat_at(folder, path, out, flags);                                                                          \
  }                                                                                                                    \
  NOTING(int, statfs##bits, (const char *path, void *out), (path, out), note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW))  \
  NOTING(int, scandir##bits, (const char *path, void *out, void *filter, void *order), (path, out, filter, order),     \
         note_listing(AT_FDCWD, path))                                                                                 \
  NOTING(int, scandirat##bits, (int folder, const char *path, void *out, void *filter, void *order),                   \
         (folder, path, out, filter, order), note_listing(folder, path))                                               \
  NOTING(int, glob##bits, (const char *pattern, int flags, void *failed, void *out), (pattern, flags, failed, out),    \
         if (!(flags & GLOB_ALTDIRFUNC)) log_blind("glob"))                                                            \
  NOTING(int, ftw##bits, (const char *path, void *visit, int depth), (path, visit, depth), log_blind("ftw"))           \
  NOTING(int, nftw##bits, (const char *path, void *visit, int depth, int flags), (path, visit, depth, flags),          \
         log_blind("nftw"))                                                                                            \
  NOTING(void *, fts##bits##_open, (void *paths, int options, void *order), (paths, options, order),                   \
         log_blind("fts_open"))

WRAP_LOOKS()
WRAP_LOOKS(64)

NOTING(int, statx, (int folder, const char *path, int flags, unsigned mask, void *out),
       (folder, path, flags, mask, out), note_stat(folder, path, flags))

WRAP(int, access, (const char *path, int mode)) {
  if (node_hears(path)) {
    return 0;
  }
  note_access(AT_FDCWD, path, mode, 0);
  return REAL(access)(path, mode);
}
NOTING(int, eaccess, (const char *path, int mode), (path, mode), note_access(AT_FDCWD, path, mode, 0))
NOTING(int, euidaccess, (const char *path, int mode), (path, mode), note_access(AT_FDCWD, path, mode, 0))
NOTING(int, faccessat, (int folder, const char *path, int mode, int flags), (folder, path, mode, flags),
       note_access(folder, path, mode, flags))
NOTING(int, chdir, (const char *path), (path), note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW))
NOTING(int, inotify_add_watch, (int watcher, const char *path, uint32_t mask), (watcher, path, mask),
       note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW))

NOTING(ssize_t, readlink, (const char *path, char *out, size_t size), (path, out, size),
       note_use(TRACE_LOOK, AT_FDCWD, path, NO_FOLLOW))
NOTING(ssize_t, __readlink_chk, (const char *path, char *out, size_t size, size_t room), (path, out, size, room),
       note_use(TRACE_LOOK, AT_FDCWD, path, NO_FOLLOW))
NOTING(ssize_t, readlinkat, (int folder, const char *path, char *out, size_t size), (folder, path, out, size),
       note_use(TRACE_LOOK, folder, path, NO_FOLLOW))
NOTING(ssize_t, __readlinkat_chk, (int folder, const char *path, char *out, size_t size, size_t room),
       (folder, path, out, size, room), note_use(TRACE_LOOK, folder, path, NO_FOLLOW))
NOTING(char *, realpath, (const char *path, char *out), (path, out), note_steps(path))
NOTING(char *, __realpath_chk, (const char *path, char *out, size_t room), (path, out, room), note_steps(path))
NOTING(char *, canonicalize_file_name, (const char *path), (path), note_steps(path))

NOTING(DIR *, opendir, (const char *path), (path), note_listing(AT_FDCWD, path))
NOTING(DIR *, fdopendir, (int folder), (folder), note_listing(folder, ""))
NOTING(ssize_t, getdents64, (int folder, void *out, size_t size), (folder, out, size), note_listing(folder, ""))

// libuv and Rust call the kernel this way for what an old libc lacks.
WRAP(long, syscall, (long number, ...)) {
  long a[6];
  va_list rest;
  va_start(rest, number);
  for (int i = 0; i < 6; i++) {
    a[i] = va_arg(rest, long);
  }
  va_end(rest);
  int folder = (int)a[0];
  const char *path = (const char *)a[1];
  Opening opening = {0};
  switch (number) {
    case SYS_io_uring_setup: // files would be read behind libc's back
      if (probe_active()) {
        errno = ENOSYS;
        return -1;
      }
      break;
    case SYS_statx: note_stat(folder, path, (int)a[2]); break;
    case SYS_newfstatat: note_stat(folder, path, (int)a[3]); break;
    case SYS_getdents64: note_listing(folder, ""); break;
    case SYS_openat: opening = open_begin(folder, path, (int)a[2]); break;
    case SYS_openat2: // the flags come first in its structure
      opening = open_begin(folder, path, a[2] ? (int)*(const uint64_t *)a[2] : 0);
      break;
    default: break;
  }
  long result = SYSCALL(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  open_end(&opening, result >= 0);
  return result;
}

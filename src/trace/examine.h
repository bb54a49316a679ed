// What is at a path. The probe asks before each use, and tcm again when it has stamped the path.
#pragma once

#include "trace/record.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

// libc's `syscall`, which in the probe is not the function of that name.
typedef long SystemCall(long, ...);

static inline uint64_t trace_nanoseconds(struct timespec time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// Fills in `found`, `young`, `inode` and `version`.
static inline TraceRecord trace_examine(SystemCall *call, int folder, const char *path, int flags) {
  struct stat status;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  if (call(SYS_newfstatat, folder, path, &status, flags | AT_EMPTY_PATH) != 0)
    return (TraceRecord){.found = errno == ENOENT || errno == ENOTDIR ? TRACE_MISSING : TRACE_OTHER};
  uint64_t version = trace_nanoseconds(status.st_ctim);
  return (TraceRecord){
      .found = S_ISREG(status.st_mode)   ? TRACE_FILE
               : S_ISDIR(status.st_mode) ? TRACE_FOLDER
               : S_ISLNK(status.st_mode) ? TRACE_LINK
                                         : TRACE_OTHER,
      // Some file systems keep only whole seconds.
      .young = status.st_ctim.tv_nsec ? version >= trace_nanoseconds(now) : status.st_ctim.tv_sec >= now.tv_sec,
      .inode = status.st_ino,
      .version = version,
  };
}

static inline uint64_t listing_term(const char *name, size_t length) { return trace_hash(0, name, length); }

// A sum over a folder's names; 0 if it can't be listed. Names can be added to it and taken from it, so tcm can tell the
// entries that a run made or removed from those that somebody else did meanwhile.
static inline uint64_t listing_sum(SystemCall *call, const char *path) {
  long folder = call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) {
    return 0;
  }
  _Alignas(struct dirent64) char entries[4096];
  uint64_t sum = 0;
  for (long size; (size = call(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
      if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
        sum += listing_term(entry->d_name, strlen(entry->d_name));
      }
      at += entry->d_reclen;
    }
  }
  call(SYS_close, folder);
  return sum;
}

#define LARGEST_DIGESTED (16 << 20)

// Of a file's mode and content, to tell whether a run that changed it has put it back. 0 if it is too large, or gone.
static inline uint64_t trace_digest(SystemCall *call, const char *path) {
  long file = call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  struct stat status;
  if (file < 0) return 0;
  bool fits = call(SYS_fstat, file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_DIGESTED;
  uint64_t digest = fits ? status.st_mode : 0;
  char bytes[4096] = {0};
  for (long size; fits && (size = call(SYS_read, file, bytes, sizeof bytes)) > 0;)
    digest = trace_hash(digest, bytes, (size_t)size);
  call(SYS_close, file);
  return digest;
}

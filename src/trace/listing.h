// A sum over a folder's names. Names can be added to it and taken from it, so tcm can tell the
// entries that a run made or removed from those that somebody else did meanwhile.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "trace/record.h"

static inline uint64_t listing_term(const char *name, size_t length) { return trace_hash(0, name, length); }

// `call` is libc's `syscall`. 0 for what can't be listed.
static inline uint64_t listing_sum(long (*call)(long, ...), const char *path) {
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

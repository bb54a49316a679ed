// Whether a command gives out where it lies, to a pipe, a socket or a file. lua/tcm/suites/told.lua says why it counts.
#include "probe/probe.h"

#include <sys/uio.h>

// URLs, JSON and shells leave these as they are, so a path is looked for up to its first other character.
#define PLAIN "/._-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static void note_output(int file, const void *bytes, size_t size) {
  const char *folder = environment_command_folder();
  if (!*folder || !bytes || !memmem(bytes, size, folder, strspn(folder, PLAIN))) return;
  KEEP_ERRNO;
  char path[PATH_MAX];
  bool is_report = path_absolute(file, ".", path) && starts_with(path, environment_trace());
  if (!is_report) log_fact("located", "", 0);
}

// A signal handler may be the first to write, and may not look up a symbol.
static void *real_write;
__attribute__((constructor)) static void find_write(void) { probe_real(&real_write, "write"); }

WRAP(ssize_t, write, (int file, const void *bytes, size_t size)) {
  note_output(file, bytes, size);
  return ((__typeof__(&wrap_write))probe_real(&real_write, "write"))(file, bytes, size);
}

WRAP(ssize_t, pwrite64, (int file, const void *bytes, size_t size, off_t offset)) {
  note_output(file, bytes, size);
  return REAL(pwrite64)(file, bytes, size, offset);
}

WRAP(ssize_t, writev, (int file, const struct iovec *parts, int count)) {
  for (int index = 0; parts && index < count; index++) note_output(file, parts[index].iov_base, parts[index].iov_len);
  return REAL(writev)(file, parts, count);
}

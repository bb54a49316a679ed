// A program checks in as it starts: which it is, and the libraries that came with it.
#include "probe/probe.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>

// Go calls the kernel without libc, also in a program that loads it.
static bool is_go(const struct dl_phdr_info *object) {
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    const char *at = (const char *)(object->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_NOTE && memmem(at, segment->p_memsz, "\4\0\0\0Go\0\0", 8)) {
      return true;
    }
  }
  return false;
}

static int note_object(struct dl_phdr_info *object, size_t size, void *go) {
  (void)size;
  if (strchr(object->dlpi_name, '/') && !starts_with(object->dlpi_name, "/proc/")) {
    note_use(TRACE_READ, AT_FDCWD, object->dlpi_name, FOLLOW);
  }
  *(bool *)go |= is_go(object);
  return 0;
}

// The dynamic linker opens libraries by calls of its own, so its list is read instead.
void note_libraries(void) {
  bool go = false;
  if (probe_active()) {
    dl_iterate_phdr(note_object, &go);
  }
  if (go) {
    log_fact("blind", program_invocation_short_name, strlen(program_invocation_short_name));
  }
}

static void leave_mark(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/tcm-pid-%d", environment_find(environ, "TCM_TRACE"), getpid());
  SYSCALL(SYS_close, SYSCALL(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

// glibc gives constructors the arguments of `main`.
__attribute__((constructor)) static void check_in(int count, char **arguments) {
  (void)count;
  KEEP_ERRNO;
  char program[PATH_MAX] = {0};
  if (!probe_active() || SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1) <= 0) {
    return;
  }
  leave_mark();
  lifeline_tie();
  log_append((TraceRecord){.op = TRACE_START, .other = getppid()}, program);
  const char *command = environment_find(environ, "TCM_COMMAND");
  if (command) {
    environment_set_command(command);
  }
  note_use(TRACE_READ, AT_FDCWD, program, FOLLOW);
  note_use(TRACE_READ, AT_FDCWD, (const char *)getauxval(AT_EXECFN), FOLLOW); // maybe a script
  note_libraries();
  shell_start(program, arguments);
  node_start(program, arguments);
}

WRAP(int, dlclose, (void *library)) {
  note_libraries();
  return REAL(dlclose)(library);
}

__attribute__((destructor)) static void check_out(void) { note_libraries(); }

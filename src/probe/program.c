// A program checks in as it starts: which it is, and the libraries that came with it.
#include "probe/probe.h"

#include <stdio.h>
#include <sys/auxv.h>

static void leave_mark(pid_t pid) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/tcm-pid-%d", environment_find(environ, "TCM_TRACE"), pid);
  SYSCALL(SYS_close, SYSCALL(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

bool note_start(TraceOp op, const char *link, pid_t pid, pid_t parent, char program[PATH_MAX]) {
  long length = SYSCALL(SYS_readlinkat, AT_FDCWD, link, program, PATH_MAX - 1);
  if (length <= 0) return false;
  program[length] = 0;
  leave_mark(pid);
  log_append((TraceRecord){.op = op, .other = parent}, program);
  note_use(TRACE_READ, AT_FDCWD, program, FOLLOW);
  return true;
}

// glibc gives constructors the arguments of `main`.
__attribute__((constructor)) static void check_in(int count, char **arguments) {
  (void)count;
  KEEP_ERRNO;
  char program[PATH_MAX];
  if (!probe_active()) return;
  follower_take_over(arguments);
  if (!note_start(TRACE_START, "/proc/self/exe", getpid(), getppid(), program)) return;
  lifeline_tie();
  const char *command = environment_find(environ, "TCM_COMMAND");
  if (command) {
    environment_set_command(command);
  }
  note_use(TRACE_READ, AT_FDCWD, (const char *)getauxval(AT_EXECFN), FOLLOW); // maybe a script
  note_libraries();
  shell_start(program, arguments);
  node_start(program, arguments);
}

__attribute__((destructor)) static void check_out(void) { note_libraries(); }

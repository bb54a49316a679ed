// A traced process dies with tcm, also one that has left the group which tcm started. The run's
// folder leads to a pipe that only tcm writes to; process/spawn.h tells how its closing kills.
#include "probe/probe.h"

#include <signal.h>
#include <stdio.h>

enum { OUT_OF_THE_WAY = 100 }; // Programs count on the numbers of their first descriptors.

void lifeline_tie(void) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/lifeline", environment_find(environ, "TCM_TRACE"));
  long opened = SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_NONBLOCK);
  if (opened < 0) return;
  long end = SYSCALL(SYS_fcntl, opened, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
  SYSCALL(SYS_close, opened);
  if (end < 0) return;
  SYSCALL(SYS_fcntl, end, F_SETOWN, getpgrp() == getpid() ? -getpid() : getpid());
  SYSCALL(SYS_fcntl, end, F_SETSIG, SIGKILL);
  SYSCALL(SYS_fcntl, end, F_SETFL, O_ASYNC);
}

#include "process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static bool tie_to_own_group(const Tether *tether) {
  for (int i = 0; i < 2; i++) {
    int end = tether->ends[i];
    if (fcntl(end, F_SETOWN, -getpid()) < 0 || fcntl(end, F_SETSIG, SIGKILL) < 0 || fcntl(end, F_SETFL, O_ASYNC) < 0) {
      return false;
    }
  }
  return true;
}

static bool place_streams(const Command *command) {
  // A stream may sit where another has to go, so those move out of the way first.
  int streams[SPAWN_MOST_STREAMS];
  for (int i = 0; i < command->stream_count; i++) {
    streams[i] = command->streams[i];
    if (streams[i] < command->stream_count) {
      streams[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, command->stream_count);
    }
  }
  for (int i = 0; i < command->stream_count; i++) {
    if (dup2(streams[i], i) < 0) {
      return false;
    }
  }
  // What tcm itself inherited is none of the child's business.
  (void)close_range((unsigned)command->stream_count, ~0U, CLOSE_RANGE_CLOEXEC);
  return true;
}

static void restore_signals(void) {
  for (int number = 1; number < NSIG; number++) {
    (void)signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

static void execute(const Command *command) {
  if (chdir(command->cwd) == 0) {
    execvpe(command->program, command->argv, command->env);
  }
}

// Runs on the parent's memory until exec, so it allocates nothing, and leaves no marks of the
// sanitizer on the parent's stack.
__attribute__((noinline, no_sanitize_address)) static void become_child(const Command *command, const Tether *tether,
                                                                        volatile int *failure) {
  if (setsid() >= 0 && tie_to_own_group(tether) && place_streams(command)) {
    restore_signals();
    execute(command);
  }
  *failure = errno;
  _exit(127);
}

pid_t spawn_tethered(const Command *command, Tether *tether) {
  if (pipe2(tether->ends, O_CLOEXEC) < 0) {
    return -1;
  }
  // No handler of tcm's may run in the child.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);

  volatile int failure = 0;
  pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
  if (pid == 0) {
    become_child(command, tether, &failure); // NOLINT(clang-analyzer-unix.Vfork)
  } else if (pid < 0) {
    failure = errno;
  } else if (failure) {
    waitpid(pid, NULL, 0);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);

  if (failure) {
    tether_cut(tether);
    errno = failure;
    return -1;
  }
  return pid;
}

void tether_cut(Tether *tether) {
  for (int i = 0; i < 2; i++) {
    if (tether->ends[i] >= 0) {
      close(tether->ends[i]);
      tether->ends[i] = -1;
    }
  }
}

void spawn_in_place(const Command *command) {
  // tcm ignores SIGPIPE, and exec would pass that on.
  void (*before)(int) = signal(SIGPIPE, SIG_DFL);
  execute(command);
  int failure = errno;
  (void)signal(SIGPIPE, before);
  errno = failure;
}

// Follows the programs that the probe can't enter: static ones, and Go's. A seccomp filter stops them before each call
// that matters, and a process of their own, the follower, notes it through ptrace.
//
// The program keeps its pid, its parent and its descriptors. The follower is a child that `wait` does not show, in a
// session of its own, and ends with the last process that it follows.
#include "probe/calls.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "trace/linking.h"

#define OPTIONS                                                                                                        \
  (PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |     \
   PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL)
#define END_OF_CALL (SIGTRAP | 0x80)

typedef struct Task {
  struct Task *next;
  Call call; // its latest, which names the thread and its process
  pid_t parent;
  bool in_call;   // it is to stop again when the call has ended
  bool has_probe; // of a process's first thread: the program notes its own calls
} Task;

static Task *tasks;
static bool is_filtered; // the filter has been seen to work

static Task **link_to(pid_t thread) {
  Task **link = &tasks;
  while (*link && (*link)->call.thread != thread) link = &(*link)->next;
  return link;
}

static Task *process_of(Task *task) {
  Task *first = *link_to(task->call.pid);
  return first ? first : task;
}

static void forget(pid_t thread) {
  Task **link = link_to(thread), *task = *link;
  if (!task) return;
  if (task->in_call) call_release(&task->call);
  *link = task->next;
  free(task);
}

static pid_t field_of(const char *status, const char *name) {
  const char *found = strstr(status, name);
  return found ? (pid_t)strtol(found + strlen(name), NULL, 10) : 0;
}

// A new thread or process may stop before its maker has told of it, so /proc is asked whose it is.
static Task *task_of(pid_t thread) {
  char path[32], status[512] = {0};
  Task **link = link_to(thread);
  if (*link) return *link;
  snprintf(path, sizeof path, "/proc/%d/status", thread);
  long file = SYSCALL(SYS_openat, AT_FDCWD, path, O_RDONLY);
  SYSCALL(SYS_read, file, status, sizeof status - 1);
  SYSCALL(SYS_close, file);
  Task *task = *link = calloc(1, sizeof *task);
  if (!task) abort();
  task->call.thread = thread;
  task->call.pid = field_of(status, "\nTgid:");
  task->parent = field_of(status, "\nPPid:");
  Task *parent = *link_to(task->parent);
  if (task->call.pid == thread && parent) {
    task->has_probe = parent->has_probe;
    note_child(thread, task->parent);
  }
  return task;
}

static pid_t thread_of_event(pid_t thread) {
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, thread, 0, &message);
  return (pid_t)message;
}

static void on_exec(Task *task) {
  char link[32], program[PATH_MAX];
  pid_t pid = task->call.pid, caller = thread_of_event(pid);
  if (caller != pid) forget(caller); // The thread that calls `exec` takes the place of the first.
  if (task->in_call) call_release(&task->call);
  task->in_call = task->has_probe = false;
  log_forget();
  snprintf(link, sizeof link, "/proc/%d/exe", pid);
  if (!note_start(TRACE_WATCH, link, pid, task->parent, program) || is_privileged(SYSCALL, program)) note_hidden();
}

static bool opens_the_log(const Call *call) {
  const char *folder = environment_find(environ, "TCM_TRACE"), *path = call->target.path;
  return call->act == OPEN && starts_with(path, folder) && strcmp(path + strlen(folder), "/" TRACE_LOG_NAME) == 0;
}

static bool describe_call(const Task *task, struct __ptrace_syscall_info *out) {
  bool described = ptrace(PTRACE_GET_SYSCALL_INFO, task->call.thread, sizeof *out, out) > 0;
  if (!described && errno != ESRCH) note_hidden();
  return described;
}

static void on_call(Task *task) {
  struct __ptrace_syscall_info info;
  Task *process = process_of(task);
  is_filtered = true;
  if (process->has_probe || !describe_call(task, &info)) return;
  call_take(&task->call, signature_of(info.arch, info.seccomp.nr), info.seccomp.args);
  process->has_probe = opens_the_log(&task->call);
  task->in_call = !process->has_probe && call_begin(&task->call);
  if (!task->in_call) call_release(&task->call);
}

static void on_end_of_call(Task *task) {
  struct __ptrace_syscall_info info;
  if (describe_call(task, &info)) call_end(&task->call, info.exit.is_error ? (int)-info.exit.rval : 0);
  call_release(&task->call);
  task->in_call = false;
}

static void on_stop(Task *task, int signal, int event) {
  pid_t thread = task->call.thread;
  log_speak_for(task->call.pid);
  if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) { // It stays stopped until SIGCONT.
    ptrace(PTRACE_LISTEN, thread, 0, 0);
    return;
  }
  if (event == PTRACE_EVENT_EXEC && !is_filtered) { // It has not checked in, which makes a doubt.
    ptrace(PTRACE_DETACH, thread, 0, 0);
    return;
  }
  switch (event) {
    case PTRACE_EVENT_SECCOMP: on_call(task); break;
    case PTRACE_EVENT_EXEC: on_exec(task); break;
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK: task_of(thread_of_event(thread)); break;
    default:
      if (signal == END_OF_CALL) on_end_of_call(task);
      break;
  }
  long passed_on = event || signal == END_OF_CALL ? 0 : signal;
  ptrace(task->in_call ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, passed_on);
}

// Each side of `channel` writes a byte: the program when it may be traced, the follower when it traces.
static _Noreturn void follow(pid_t program, int channel) {
  char byte;
  int status;
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  if (setsid() < 0 || dup2(channel, 0) < 0 || SYSCALL(SYS_close_range, 1, ~0U, 0) < 0) _exit(1);
  if (read(0, &byte, 1) != 1 || ptrace(PTRACE_SEIZE, program, 0, OPTIONS) < 0) _exit(1);
  note_child(getpid(), program);
  lifeline_tie();
  task_of(program)->has_probe = true;
  if (write(0, &byte, 1) != 1) _exit(1);
  for (pid_t thread; (thread = waitpid(-1, &status, __WALL)) > 0;)
    WIFSTOPPED(status) ? on_stop(task_of(thread), WSTOPSIG(status), status >> 16) : forget(thread);
  _exit(0);
}

// Where that fails, the program runs all the same, and never checks in.
static void start_follower(void) {
  int channel[2];
  char byte = 0;
  pid_t program = getpid();
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) < 0) return;
  pid_t follower = (pid_t)SYSCALL(SYS_clone, 0, 0, 0, 0, 0); // as `fork`, but without SIGCHLD
  if (follower == 0) follow(program, channel[1]);
  close(channel[1]);
  if (follower > 0) {
    prctl(PR_SET_PTRACER, follower, 0, 0, 0); // for Yama, which lets only ancestors trace
    bool traced = send(channel[0], &byte, 1, MSG_NOSIGNAL) == 1 && read(channel[0], &byte, 1) == 1;
    traced ? (void)signatures_filter() : (void)waitpid(follower, NULL, __WCLONE);
  }
  close(channel[0]);
}

void follower_take_over(char *const *arguments) {
  if (count_of(arguments) < 5 || strcmp(arguments[2], FOLLOWER_SCRIPT) != 0) return;
  start_follower();
  SYSCALL(SYS_execve, arguments[3], arguments + 4, environ);
  perror(arguments[3]);
  _exit(126);
}

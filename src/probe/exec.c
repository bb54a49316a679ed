// Starting processes. Each is announced before it runs, so that one which never checks in is known.
#include "probe/probe.h"

#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>

#include "trace/linking.h"

#define DEFAULT_PATH "/bin:/usr/bin"

void note_child(pid_t child, pid_t parent) {
  log_append((TraceRecord){.op = TRACE_FORK, .pid = child, .other = parent}, "");
}

// Both sides tell, since either may end before the other is next to run.
WRAP(pid_t, fork, (void)) {
  pid_t parent = getpid();
  pid_t child = REAL(fork)();
  if (child >= 0) {
    note_child(child, parent);
  }
  if (child == 0) node_forked();
  return child;
}

// Searches PATH as libc is about to, to note where the program was not.
static const char *search(const char *program, char out[PATH_MAX]) {
  KEEP_ERRNO;
  const char *folders = environment_find(environ, "PATH");
  if (!probe_active() || strchr(program, '/')) {
    return program;
  }
  for (folders = folders ? folders : DEFAULT_PATH;; folders++) {
    int length = (int)strcspn(folders, ":");
    if (snprintf(out, PATH_MAX, "%.*s%s%s", length, folders, length ? "/" : "", program) < PATH_MAX) {
      note_use(TRACE_STAT, AT_FDCWD, out, FOLLOW);
      if (path_found(AT_FDCWD, out, FOLLOW) == TRACE_FILE && SYSCALL(SYS_faccessat, AT_FDCWD, out, X_OK) == 0) {
        return out;
      }
    }
    if (!*(folders += length)) {
      return "";
    }
  }
}

void note_program(int folder, const char *path) {
  note_use(TRACE_STAT, folder, path, FOLLOW);
  note_use(TRACE_READ, folder, path, FOLLOW);
}

// Of the command line, only whether it asks for a service is told: the rest may hold secrets.
static void announce(pid_t child, int folder, const char *path, char *const *arguments) {
  KEEP_ERRNO;
  char text[PATH_MAX + sizeof "\n--service"];
  if (!probe_active()) {
    return;
  }
  if (!path_absolute(folder, path, text)) {
    *text = 0;
  }
  if (arguments && arguments[0] && arguments[1] && starts_with(arguments[1], "--service=")) {
    memcpy(text + strlen(text), "\n--service", sizeof "\n--service");
  }
  pid_t parent = child ? getpid() : getppid();
  log_append((TraceRecord){.op = child ? TRACE_SPAWN : TRACE_EXEC, .pid = child, .other = parent}, text);
}

static int failed(int result) {
  log_append((TraceRecord){.op = TRACE_EXEC_FAILED}, "");
  return result;
}

// On the stack, since after vfork the heap is the parent's.
#define RESTORED(environment) environment_restore(environment, alloca(environment_room(environment)))

typedef char *const *strings;

static bool is_for_follower(const char *path, strings arguments) {
  KEEP_ERRNO;
  return probe_active() && arguments && *arguments && needs_follower(SYSCALL, path);
}

#define HOST_ARGUMENTS 4

static strings hand_over(const char *path, strings arguments, const char **room) {
  const char *first[HOST_ARGUMENTS] = {"sh", "-c", FOLLOWER_SCRIPT, path};
  memcpy(mempcpy((void *)room, (void *)first, sizeof first), (const void *)arguments,
         (count_of(arguments) + 1) * sizeof *arguments);
  return (strings)room;
}

// A program that the probe can't enter is started through the follower.
#define REDIRECT(program, path, arguments)                                                                             \
  if (is_for_follower(path, arguments)) {                                                                              \
    (arguments) = hand_over(path, arguments,                                                                           \
                            (const char **)alloca((HOST_ARGUMENTS + count_of(arguments) + 1) * sizeof(char *)));       \
    (program) = FOLLOWER_HOST;                                                                                         \
  }

WRAP(int, execve, (const char *path, strings arguments, strings environment)) {
  note_program(AT_FDCWD, path);
  announce(0, AT_FDCWD, path, arguments);
  REDIRECT(path, path, arguments)
  return failed(REAL(execve)(path, arguments, RESTORED(environment)));
}

WRAP(int, execveat, (int folder, const char *path, strings arguments, strings environment, int flags)) {
  note_program(folder, path);
  announce(0, folder, path, arguments);
  return failed((int)SYSCALL(SYS_execveat, folder, path, arguments, RESTORED(environment), flags));
}

WRAP(int, fexecve, (int file, strings arguments, strings environment)) {
  return wrap_execveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

WRAP(int, execvpe, (const char *program, strings arguments, strings environment)) {
  char found[PATH_MAX];
  const char *path = search(program, found);
  note_program(AT_FDCWD, path);
  announce(0, AT_FDCWD, path, arguments);
  REDIRECT(program, path, arguments)
  return failed(REAL(execvpe)(program, arguments, RESTORED(environment)));
}

WRAP(int, execv, (const char *path, strings arguments)) { return wrap_execve(path, arguments, environ); }

WRAP(int, execvp, (const char *program, strings arguments)) { return wrap_execvpe(program, arguments, environ); }

// Gathers the arguments from `first` to the null pointer, and leaves `rest` after that.
#define TAKE_ARGUMENTS                                                                                                 \
  va_list rest;                                                                                                        \
  size_t count = 1;                                                                                                    \
  va_start(rest, first);                                                                                               \
  for (const char *each = first; each; each = va_arg(rest, char *)) {                                                  \
    count++;                                                                                                           \
  }                                                                                                                    \
  va_end(rest);                                                                                                        \
  char **arguments = (char **)alloca(count * sizeof *arguments);                                                       \
  arguments[0] = first;                                                                                                \
  va_start(rest, first);                                                                                               \
  for (size_t i = 1; i < count; i++) {                                                                                 \
    arguments[i] = va_arg(rest, char *);                                                                               \
  }

WRAP(int, execl, (const char *path, char *first, ...)) {
  TAKE_ARGUMENTS
  va_end(rest);
  return wrap_execve(path, arguments, environ);
}

WRAP(int, execlp, (const char *program, char *first, ...)) {
  TAKE_ARGUMENTS
  va_end(rest);
  return wrap_execvpe(program, arguments, environ);
}

WRAP(int, execle, (const char *path, char *first, ...)) {
  TAKE_ARGUMENTS
  strings environment = va_arg(rest, strings);
  va_end(rest);
  return wrap_execve(path, arguments, environment);
}

#define SPAWNING(name, where)                                                                                          \
  WRAP(int, name,                                                                                                      \
       (pid_t * out, const char *program, const void *actions, const void *attributes, strings arguments,              \
        strings environment)) {                                                                                        \
    __attribute__((unused)) char found[PATH_MAX];                                                                      \
    const char *path = where;                                                                                          \
    pid_t child = 0;                                                                                                   \
    note_program(AT_FDCWD, path);                                                                                      \
    strings passed = arguments;                                                                                        \
    REDIRECT(program, path, passed)                                                                                    \
    int error = REAL(name)(&child, program, actions, attributes, passed, RESTORED(environment));                       \
    if (error == 0) {                                                                                                  \
      announce(child, AT_FDCWD, path, arguments);                                                                      \
      *(out ? out : &child) = child;                                                                                   \
    }                                                                                                                  \
    return error;                                                                                                      \
  }

SPAWNING(posix_spawn, program)
SPAWNING(posix_spawnp, search(program, found))

// These start a shell by inner calls. It checks in by itself, unless the probe's variables are gone.
static void note_shell(const char *function) {
  if (probe_active() && !(environment_find(environ, "LD_PRELOAD") && environment_find(environ, "TCM_TRACE"))) {
    log_blind(function);
  }
}

WRAP(int, system, (const char *command)) {
  note_shell("system");
  return REAL(system)(command);
}

WRAP(FILE *, popen, (const char *command, const char *mode)) {
  note_shell("popen");
  return REAL(popen)(command, mode);
}

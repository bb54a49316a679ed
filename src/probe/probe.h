// The library that is preloaded into every process of a traced run. It stands in front of libc,
// notes what the process asks, and decides nothing.
//
// A note may be made in a signal handler or between vfork and exec: it allocates nothing, takes no
// lock and leaves errno as it was.
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/record.h"

// Defines libc's `name` anew. The C name differs, so that no header's macro or prototype applies.
#define WRAP(type, name, parameters)                                                                                   \
  __attribute__((visibility("default"))) type wrap_##name parameters __asm__(#name);                                   \
  type wrap_##name parameters

// libc's own `name`, for a name that is wrapped.
#define REAL(name) REAL_AS(__typeof__(&wrap_##name), #name)
#define REAL_AS(type, symbol)                                                                                          \
  __extension__({                                                                                                      \
    static void *real;                                                                                                 \
    (type) probe_real(&real, symbol);                                                                                  \
  })

// A system call of the probe's own, which no wrapper sees.
#define SYSCALL (REAL_AS(long (*)(long, ...), "syscall"))

#define KEEP_ERRNO __attribute__((cleanup(probe_restore_errno), unused)) int kept_errno = errno
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline void *probe_real(void **cache, const char *symbol) {
  void *real = __atomic_load_n(cache, __ATOMIC_RELAXED);
  if (!real) {
    real = dlsym(RTLD_NEXT, symbol);
    __atomic_store_n(cache, real, __ATOMIC_RELAXED);
  }
  return real;
}

static inline void probe_restore_errno(const int *kept) { errno = *kept; }

static inline bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static inline size_t count_of(char *const *strings) {
  size_t count = 0;
  while (strings && strings[count]) count++;
  return count;
}

// log.c
bool probe_active(void); // whether this process belongs to a traced run
TraceHeader *log_header(void);
void log_append(TraceRecord record, const char *text);
bool log_once(TraceRecord record, const char *text); // once a section; whether this was the time
void log_forget(void);                               // `log_once` starts anew
void log_fact(const char *topic, const char *subject, size_t length);
void log_blind(const char *what); // something was used whose reads can't be followed
void log_speak_for(pid_t pid);    // from now on, records are of that process

// paths.c
typedef enum { NO_FOLLOW, FOLLOW } Following;
void note_use(TraceOp op, int folder, const char *path, Following following);
Found note_before(int folder, const char *path, Following following);
void note_write(TraceOp op, int folder, const char *path, Following following, Found before);
Found path_found(int folder, const char *path, Following following);
bool path_absolute(int folder, const char *path, char out[PATH_MAX]);

// looks.c
void note_stat(int folder, const char *path, int flags); // an empty `path` is the descriptor `folder` itself
void note_access(int folder, const char *path, int mode, int flags);

// network.c
void note_address(const char *topic, int socket, const struct sockaddr *address, socklen_t size);
void note_serving(int socket);
void note_bind(int socket, const struct sockaddr *address, socklen_t size, bool bound);
void note_connect(int socket, const struct sockaddr *address, socklen_t size, bool connected); // `errno` says why not

// exec.c
void note_child(pid_t child, pid_t parent);
void note_program(int folder, const char *path);

// node.c
void node_start(const char *program, char *const *arguments);
void node_forked(void);            // in the child, where no JavaScript runs
bool node_hears(const char *path); // takes a message that is dressed as a path
bool node_mutes(void);             // nothing that this thread does counts now
bool node_is_this_program(void);   // with the preload, which tells the rest
bool node_is_starting(void);       // only its own code has run so far
bool node_shares(void);            // what it does counts outside the open sections
TraceOp node_refine(TraceOp op, const char *path);

// environment.c
const char *environment_find(char *const *environment, const char *name);
void environment_remember(void);
const char *environment_trace(void);          // the run's folder
const char *environment_command_folder(void); // empty outside a command
void environment_set_command(const char *command);
void environment_set_command_folder(const char *folder);
void environment_drop_preload(void); // for this program; its children get it back
void environment_mark_sweeps(void);
size_t environment_room(char *const *environment); // bytes that `environment_restore` needs
char **environment_restore(char *const *environment, void *room);

// shell.c
void shell_start(const char *program, char *const *arguments);
void shell_note_script(int folder, const char *path);

// program.c
// Of the program that `link` leads to. False if that can't be read.
bool note_start(TraceOp op, const char *link, pid_t pid, pid_t parent, char program[PATH_MAX]);

// libraries.c
bool program_is_go(void);
void note_libraries(void);

// follower.c
void follower_take_over(char *const *arguments); // returns unless these are FOLLOWER_HOST's

// lifeline.c
void lifeline_tie(void);

// Starts a program in a session of its own, tied to tcm's life.
//
// libuv's spawn would fork, which costs more the larger tcm is, and it has no place between fork
// and exec in which to tie the tether.
#pragma once

#include <sys/types.h>

enum { SPAWN_MOST_STREAMS = 4 };

typedef struct {
  const char *program; // a path
  char **argv;
  char **env;
  const char *cwd;
  int streams[SPAWN_MOST_STREAMS]; // become the child's descriptors 0, 1, …
  int stream_count;
} Command;

// A pipe whose ends both stay in tcm and carry nothing. When either closes, the kernel sends
// SIGKILL to the child's group on behalf of the other (see F_SETSIG in fcntl(2)). So the group
// dies with tcm, however tcm dies, and no process has to watch for it.
typedef struct {
  int ends[2];
} Tether;

// Returns the child's pid, or -1 with errno set.
pid_t spawn_tethered(const Command *command, Tether *tether);

// Kills whatever is left of the group. It can't hit another group that got the same number.
void tether_cut(Tether *tether);

// Replaces this process, keeping its streams. Returns only on failure, with errno set.
void spawn_in_place(const Command *command);

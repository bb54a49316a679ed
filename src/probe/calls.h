// The system calls of a process that the follower has stopped, noted as the wrappers of libc would note them.
#pragma once

#include "probe/open.h"
#include "probe/writes.h"

typedef enum {
  // Noted before they run.
  STAT,
  ACCESS,
  LOOK,
  READ_LINK,
  LIST,
  EXECUTE,
  SEND,
  BLIND,
  // Noted before and after.
  OPEN,
  MAKE_FOLDER,
  MAKE_NODE,
  REMOVE,
  TRUNCATE,
  CHANGE,
  SYMLINK,
  LINK,
  RENAME,
  BIND,
  LISTEN,
  CONNECT,
} Act;

typedef struct {
  uint32_t number;
  Act act;
  const char *arguments; // a letter for each, as `take_argument` reads it
  int flags;             // unless they are an argument
} Signature;

// A path of the process, and the folder that it starts from.
typedef struct {
  int descriptor; // the process's
  int folder;     // the follower's
  char path[PATH_MAX];
} Target;

// With its arguments copied out of the process.
typedef struct {
  pid_t pid;
  pid_t thread;
  Act act;
  Target target;
  Target source; // of a link or a renaming
  int flags;
  int mode;
  int socket; // the follower's
  struct sockaddr_storage address;
  socklen_t address_size;
  uint64_t messages; // their address in the process
  unsigned message_count;
  Opening opening;
  Change change;
} Call;

// signatures.c
const Signature *signature_of(uint32_t architecture, uint64_t number);
bool signatures_filter(void); // from now on, this process and all that it starts stop before each such call

// arguments.c
void call_take(Call *call, const Signature *signature, const uint64_t arguments[6]); // it has its `pid` and `thread`
bool call_take_message(Call *call, unsigned index); // puts a message's recipient in `address`
void call_release(Call *call);

// calls.c
void note_hidden(void);      // the process did something that the follower can't see through
bool call_begin(Call *call); // whether `call_end` must follow
void call_end(const Call *call, int error);

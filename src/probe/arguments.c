// Copies the arguments of a system call out of the stopped process.
#include "probe/calls.h"

#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>

#define NONE (-1)
#define SMALLEST_PAGE 4096

// What the process itself got wrong fails in the kernel too, and says nothing of any file.
static void note_refusal(void) {
  if (errno != EFAULT && errno != EBADF && errno != ENOENT && errno != ESRCH) note_hidden();
}

// Up to a page of bytes, of which only the first need be there.
static bool copy_out(const Call *call, uint64_t address, void *out, size_t size) {
  size_t in_page = SMALLEST_PAGE - address % SMALLEST_PAGE, first = size < in_page ? size : in_page;
  struct iovec from[] = {{(void *)address, first}, {(void *)(address + first), size - first}};
  bool copied = address && process_vm_readv(call->thread, &(struct iovec){out, size}, 1, from, 2, 0) > 0;
  if (address && !copied) note_refusal();
  return copied;
}

// Some paths mean "whoever asks".
static void take_path(const Call *call, uint64_t address, char out[PATH_MAX]) {
  static const struct {
    const char *start, *within;
  } own[] = {{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}};
  char path[PATH_MAX] = {0};
  copy_out(call, address, path, sizeof path - 1);
  stpcpy(out, path);
  for (size_t i = 0; i < sizeof own / sizeof *own; i++)
    if (starts_with(path, own[i].start))
      snprintf(out, PATH_MAX, "/proc/%d/%s%s", call->thread, own[i].within, path + strlen(own[i].start));
}

// The link's own mode tells whether the file is open for writing, which the follower's descriptor of it would not.
static void take_folder(const Call *call, Target *target) {
  char link[64];
  struct stat status;
  if (*target->path == '/' || (!*target->path && target->descriptor == AT_FDCWD)) return;
  snprintf(link, sizeof link, target->descriptor == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", call->thread,
           target->descriptor);
  bool asks_of_file = call->act == STAT && !*target->path;
  if (asks_of_file && SYSCALL(SYS_newfstatat, AT_FDCWD, link, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
      status.st_mode & S_IWUSR)
    return;
  target->folder = (int)SYSCALL(SYS_openat, AT_FDCWD, link, O_PATH);
  if (target->folder == NONE) note_refusal();
}

// The path of a socket may start from the working folder, too.
static void take_socket(Call *call, int descriptor) {
  char link[64];
  snprintf(link, sizeof link, "/proc/%d/cwd", call->thread);
  long process = SYSCALL(SYS_chdir, link) == 0 ? SYSCALL(SYS_pidfd_open, call->pid, 0) : NONE;
  call->socket = process == NONE ? NONE : (int)SYSCALL(SYS_pidfd_getfd, process, descriptor, 0);
  if (call->socket == NONE) note_refusal();
  SYSCALL(SYS_close, process);
}

static void take_address(Call *call, uint64_t address, socklen_t size) {
  size = size < sizeof call->address ? size : sizeof call->address;
  call->address_size = size > 0 && copy_out(call, address, &call->address, size) ? size : 0;
}

bool call_take_message(Call *call, unsigned index) {
  struct msghdr message = {0};
  if (index >= call->message_count) return false;
  if (!copy_out(call, call->messages + index * sizeof(struct mmsghdr), &message, sizeof message)) return false;
  take_address(call, (uint64_t)message.msg_name, message.msg_namelen);
  return true;
}

static void take_argument(Call *call, char letter, const uint64_t *argument) {
  switch (letter) {
    case 'd': call->target.descriptor = (int)*argument; break;
    case 'p': take_path(call, *argument, call->target.path); break;
    case 'D': call->source.descriptor = (int)*argument; break;
    case 'P': take_path(call, *argument, call->source.path); break;
    case 'f': call->flags = (int)*argument; break;
    case 'h': copy_out(call, *argument, &call->flags, sizeof call->flags); break; // They come first in `open_how`.
    case 'm': call->mode = (int)*argument; break;
    case 's': take_socket(call, (int)*argument); break;
    case 'a': take_address(call, argument[0], (socklen_t)argument[1]); break; // and its size
    case 'M': call->messages = *argument, call->message_count = 1; break;
    case 'n': call->message_count = (unsigned)*argument; break;
    default: break;
  }
}

void call_take(Call *call, const Signature *signature, const uint64_t arguments[6]) {
  const Target nowhere = {.descriptor = AT_FDCWD, .folder = NONE};
  *call = (Call){.pid = call->pid,
                 .thread = call->thread,
                 .act = signature->act,
                 .flags = signature->flags,
                 .target = nowhere,
                 .source = nowhere,
                 .socket = NONE};
  for (size_t i = 0; signature->arguments[i]; i++) take_argument(call, signature->arguments[i], &arguments[i]);
  take_folder(call, &call->target);
  take_folder(call, &call->source);
}

void call_release(Call *call) {
  int *descriptors[] = {&call->target.folder, &call->source.folder, &call->socket};
  for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++) {
    if (*descriptors[i] != NONE) SYSCALL(SYS_close, *descriptors[i]);
    *descriptors[i] = NONE;
  }
}

// The system calls that the follower is told of, and the seccomp filter that picks them.
#include "probe/calls.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define FIRST_FOREIGN_CALL 0x40000000 // x32's
#define FCHMODAT2 452                 // Older headers lack it.

static const Signature signatures[] = {
    {SYS_newfstatat, STAT, "dp-f", 0},
    {SYS_fstat, STAT, "d", 0},
    {SYS_statx, STAT, "dpf", 0},
    {SYS_faccessat, ACCESS, "dpm", 0},
    {SYS_faccessat2, ACCESS, "dpmf", 0},
    {SYS_chdir, LOOK, "p", 0},
    {SYS_statfs, LOOK, "p", 0},
    {SYS_inotify_add_watch, LOOK, "-p", 0},
    {SYS_readlinkat, READ_LINK, "dp", 0},
    {SYS_getdents64, LIST, "d", 0},
    {SYS_execve, EXECUTE, "p", 0},
    {SYS_execveat, EXECUTE, "dp", 0},
    {SYS_openat, OPEN, "dpf", 0},
    {SYS_openat2, OPEN, "dph", 0},
    {SYS_mkdirat, MAKE_FOLDER, "dp", 0},
    {SYS_mknodat, MAKE_NODE, "dp", 0},
    {SYS_unlinkat, REMOVE, "dp", 0},
    {SYS_truncate, TRUNCATE, "p", 0},
    {SYS_fchmodat, CHANGE, "dp", 0},
    {FCHMODAT2, CHANGE, "dp", 0},
    {SYS_utimensat, CHANGE, "dp", 0},
    {SYS_symlinkat, SYMLINK, "-dp", 0},
    {SYS_linkat, LINK, "DPdpf", 0},
    {SYS_renameat, RENAME, "DPdp", 0},
    {SYS_renameat2, RENAME, "DPdpf", 0},
    {SYS_bind, BIND, "sa", 0},
    {SYS_listen, LISTEN, "s", 0},
    {SYS_connect, CONNECT, "sa", 0},
    {SYS_sendto, SEND, "s---a", 0},
    {SYS_sendmsg, SEND, "sM", 0},
    {SYS_sendmmsg, SEND, "sMn", 0},
    // After these, a path may mean another file to the process than to the follower.
    {SYS_chroot, BLIND, "", 0},
    {SYS_pivot_root, BLIND, "", 0},
    {SYS_mount, BLIND, "", 0},
    {SYS_move_mount, BLIND, "", 0},
    {SYS_setns, BLIND, "", 0},
    {SYS_open_by_handle_at, BLIND, "", 0},
#ifdef SYS_open // Newer architectures have only the calls above.
    {SYS_stat, STAT, "p", 0},
    {SYS_lstat, STAT, "p", AT_SYMLINK_NOFOLLOW},
    {SYS_access, ACCESS, "pm", 0},
    {SYS_readlink, READ_LINK, "p", 0},
    {SYS_getdents, LIST, "d", 0},
    {SYS_open, OPEN, "pf", 0},
    {SYS_creat, OPEN, "p", O_WRONLY | O_CREAT | O_TRUNC},
    {SYS_mkdir, MAKE_FOLDER, "p", 0},
    {SYS_mknod, MAKE_NODE, "p", 0},
    {SYS_unlink, REMOVE, "p", 0},
    {SYS_rmdir, REMOVE, "p", 0},
    {SYS_chmod, CHANGE, "p", 0},
    {SYS_symlink, SYMLINK, "-p", 0},
    {SYS_link, LINK, "Pp", 0},
    {SYS_rename, RENAME, "Pp", 0},
#endif
};

enum { SIGNATURES = sizeof signatures / sizeof *signatures };

const Signature *signature_of(uint32_t architecture, uint64_t number) {
  static const Signature foreign = {0, BLIND, "", 0};
  for (size_t i = 0; i < SIGNATURES && architecture == OWN_ARCHITECTURE; i++)
    if (signatures[i].number == number) return &signatures[i];
  return &foreign;
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1)
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 1, 0)

bool signatures_filter(void) {
  typedef struct sock_filter Step;
  static const Step first[] = {
      LOAD(arch),
      UNLESS(BPF_JEQ, OWN_ARCHITECTURE),
      RETURN(SECCOMP_RET_TRACE),
      LOAD(nr),
      IF(BPF_JGE, FIRST_FOREIGN_CALL),
      RETURN(SECCOMP_RET_TRACE),
      IF(BPF_JEQ, SYS_io_uring_setup),
      RETURN(SECCOMP_RET_ERRNO | ENOSYS), // Files would be read without a call.
  };
  Step steps[sizeof first / sizeof *first + 2 * (size_t)SIGNATURES + 1];
  Step *end = mempcpy(steps, first, sizeof first);
  for (size_t i = 0; i < SIGNATURES; i++) {
    *end++ = (Step)IF(BPF_JEQ, signatures[i].number);
    *end++ = (Step)RETURN(SECCOMP_RET_TRACE);
  }
  *end++ = (Step)RETURN(SECCOMP_RET_ALLOW);
  struct sock_fprog program = {.len = (unsigned short)(end - steps), .filter = steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         SYSCALL(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

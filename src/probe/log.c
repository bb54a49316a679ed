// Appending to the run's log.
#include "probe/probe.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define LONGEST_TEXT (2 * (size_t)PATH_MAX)
#define RECENT_SLOTS 8192
#define SHARE_OF_ADDRESSES 32 // Under `ulimit -v`, the log takes only this part from the program.

static TraceHeader *header;
static uint64_t capacity; // bytes of the log that this process has mapped
static bool attached;
static pid_t spoken_for;

// Hashes of what was logged, one a slot: a collision costs a repeated record and nothing else.
static uint64_t recent[RECENT_SLOTS];
static uint64_t era;

static uint64_t affordable_bytes(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) < 0 || limit.rlim_cur / SHARE_OF_ADDRESSES >= TRACE_LOG_BYTES)
    return TRACE_LOG_BYTES;
  return (limit.rlim_cur / SHARE_OF_ADDRESSES / TRACE_LOG_STEP + 1) * TRACE_LOG_STEP;
}

static void attach(void) {
  KEEP_ERRNO;
  const char *folder = environment_find(environ, "TCM_TRACE");
  char path[PATH_MAX];
  // A Go program is the follower's, since the probe would see only a part of its calls.
  if (!folder || program_is_go() || snprintf(path, sizeof path, "%s/" TRACE_LOG_NAME, folder) >= PATH_MAX) {
    return;
  }
  int file = (int)SYSCALL(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
  if (file < 0) {
    return;
  }
  capacity = affordable_bytes();
  void *mapped = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  SYSCALL(SYS_close, file);
  if (mapped != MAP_FAILED) {
    madvise(mapped, capacity, MADV_RANDOM); // reading ahead would only fill in zeros
    madvise(mapped, capacity, MADV_DONTDUMP);
    environment_remember();
    header = mapped;
  }
}

// Attaches on first use, since other libraries' constructors may run before the probe's.
bool probe_active(void) {
  if (!attached && environ) {
    attached = true;
    attach();
  }
  return header != NULL;
}

TraceHeader *log_header(void) { return header; }

// On a full disk, the first write to a page of a sparse file would raise SIGBUS. This fails instead, from Linux 5.14.
static bool reserve(uint64_t end) {
  KEEP_ERRNO;
  uint64_t from = __atomic_load_n(&header->reserved, __ATOMIC_RELAXED);
  if (end <= from || end <= TRACE_LOG_STEP) return true;
  uint64_t to = (end + TRACE_LOG_STEP - 1) / TRACE_LOG_STEP * TRACE_LOG_STEP;
  if (madvise((char *)header + from, to - from, MADV_POPULATE_WRITE) < 0 && errno == EFAULT) return false;
  __atomic_store_n(&header->reserved, to, __ATOMIC_RELAXED);
  return true;
}

void log_append(TraceRecord record, const char *text) {
  if (!probe_active()) {
    return;
  }
  size_t length = strnlen(text, LONGEST_TEXT);
  size_t size = (sizeof record + length + TRACE_ALIGNMENT) / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
  uint64_t at = sizeof *header + __atomic_fetch_add(&header->used, size, __ATOMIC_RELAXED);
  if (at + size > capacity || !reserve(at + size)) {
    __atomic_fetch_or(&header->used, TRACE_LOG_BYTES, __ATOMIC_RELAXED); // which says that it is not whole
    return;
  }
  TraceRecord *slot = (TraceRecord *)((char *)header + at);
  uint8_t op = record.op;
  record.op = 0;
  record.size = (uint16_t)size;
  record.pid = record.pid ? record.pid : spoken_for ? spoken_for : getpid();
  __atomic_store_n(&slot->size, record.size, __ATOMIC_SEQ_CST);
  *slot = record;
  memcpy(slot + 1, text, length);
  __atomic_store_n(&slot->op, op, __ATOMIC_RELEASE);
}

bool log_once(TraceRecord record, const char *text) {
  record.shared = node_shares();
  const uint64_t state[] = {__atomic_load_n(&era, __ATOMIC_RELAXED),
                            record.op,
                            record.found,
                            record.shared,
                            record.inode,
                            record.version,
                            spoken_for};
  uint64_t hash = trace_hash(0, text, strlen(text));
  for (size_t i = 0; i < sizeof state / sizeof *state; i++) hash = trace_mix(hash ^ state[i]);
  uint64_t *slot = &recent[hash % RECENT_SLOTS];
  if (__atomic_load_n(slot, __ATOMIC_RELAXED) == hash) return false;
  log_append(record, text);
  __atomic_store_n(slot, hash, __ATOMIC_RELAXED);
  return true;
}

void log_forget(void) { __atomic_fetch_add(&era, 1, __ATOMIC_RELAXED); }

void log_speak_for(pid_t pid) { spoken_for = pid; }

void log_fact(const char *topic, const char *subject, size_t length) {
  char text[PATH_MAX];
  if (!probe_active() || node_mutes()) {
    return;
  }
  char *end = stpcpy(stpcpy(text, topic), " ");
  size_t room = sizeof text - 1 - (size_t)(end - text);
  *(char *)mempcpy(end, subject, length < room ? length : room) = 0;
  log_once((TraceRecord){.op = TRACE_FACT}, text);
}

void log_blind(const char *what) { log_fact("blind", what, strlen(what)); }

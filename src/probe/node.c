// What the JavaScript side (inputs-channel.cjs) says about the calls that Node makes. A message is
// the path of an `access` call: that needs no addon, and works on every thread and in every version.
#include "probe/probe.h"

#include <stdlib.h>

#define MESSAGE_PREFIX "/\001"
#define LOADING_SLOTS 4096
#define LOADING_TRIES 16

// The bits of `mode` in inputs-channel.cjs.
enum mode {
  JAVASCRIPT = 1,  // calls on this thread are the module loader's, unless JavaScript tells of them
  MUTED = 2,       // nothing counts
  SOURCES = 4,     // reads are a loader's
  TRANSFORMER = 8, // reads are of sources, for any process of the run
  NO_LISTINGS = 16,
  SHARED = 32,     // it counts outside the open sections
  UNCOVERED = 64,  // what is loaded here leaves no report of what ran
  ANNOUNCED = 256, // the probe's own: JavaScript has spoken on this thread
  EXACT = 128,     // the probe's own: a note is what it says
};

static THREAD_LOCAL int thread_mode;
static int process_mode;
// A thread reads a package.json to resolve the preload itself, before that can speak. Until an addon brings threads of
// its own, any other use of one is announced by JavaScript.
static bool manifests_are_announced;

// A Node that will run the preload, and has not come to that yet.
static bool starting;
static bool is_node;

// Hashes of the paths that the loader is about to open, maybe on another thread. Each excuses one
// opening, so any other read of the same file still counts as reading its text.
static uint64_t loading[LOADING_SLOTS];

static bool swap_loading(const char *path, bool add) {
  uint64_t hash = trace_hash(0, path, strlen(path));
  for (uint64_t i = 0; i < LOADING_TRIES; i++) {
    uint64_t *slot = &loading[(hash + i) % LOADING_SLOTS];
    uint64_t expected = add ? 0 : hash;
    if (__atomic_load_n(slot, __ATOMIC_RELAXED) == expected &&
        __atomic_compare_exchange_n(slot, &expected, add ? hash : 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      return true;
    }
  }
  return false;
}

static int mode(void) { return thread_mode | __atomic_load_n(&process_mode, __ATOMIC_RELAXED); }

bool node_mutes(void) { return mode() & MUTED; }

bool node_is_this_program(void) { return __atomic_load_n(&is_node, __ATOMIC_RELAXED); }

bool node_is_starting(void) { return __atomic_load_n(&starting, __ATOMIC_RELAXED); }

bool node_shares(void) { return mode() & SHARED; }

static bool is_manifest(const char *path) { return strcmp(strrchr(path, '/'), "/package.json") == 0; }

static bool is_by_loader(int now, const char *path) {
  if (now & ANNOUNCED) return now & JAVASCRIPT;
  return is_manifest(path) && __atomic_load_n(&manifests_are_announced, __ATOMIC_RELAXED);
}

static TraceOp refine_read(int now, const char *path) {
  if (is_manifest(path) && now & (SOURCES | TRANSFORMER)) return TRACE_SOURCE;
  if (is_manifest(path)) return is_by_loader(now, path) ? TRACE_MANIFEST : TRACE_READ;
  if (swap_loading(path, false) || (now & SOURCES && !(now & UNCOVERED))) return TRACE_LOAD;
  return now & TRANSFORMER ? TRACE_SOURCE : TRACE_READ;
}

TraceOp node_refine(TraceOp op, const char *path) {
  int now = mode();
  if (now & EXACT) return op;
  if (op == TRACE_READ) return refine_read(now, path);
  if (op == TRACE_LIST && now & NO_LISTINGS) return TRACE_LOOK;
  if (op == TRACE_STAT && (now & (SOURCES | TRANSFORMER) || is_by_loader(now, path))) return TRACE_LOOK;
  return op;
}

void node_forked(void) { thread_mode |= EXACT; }

// A note that JavaScript asks for, with `extra` modes.
static void note_told(TraceOp op, const char *path, Following following, int extra) {
  int before = thread_mode;
  thread_mode = (thread_mode & ~JAVASCRIPT) | ANNOUNCED | extra;
  note_use(op, AT_FDCWD, path, following);
  thread_mode = before;
}

static void expect_loading(const char *path) {
  char absolute[PATH_MAX];
  if (node_mutes() || !path_absolute(AT_FDCWD, path, absolute)) return;
  if (mode() & UNCOVERED || is_manifest(absolute)) {
    note_told(TRACE_READ, absolute, FOLLOW, EXACT);
  } else {
    swap_loading(absolute, true);
  }
}

static bool restricts_reads(const char *options) {
  return strstr(options, "--permission") || strstr(options, "--experimental-permission");
}

// A Node without the preload is followed like any other program: what it loads counts by content.
void node_start(const char *program, char *const *arguments) {
  const char *options = environment_find(environ, "NODE_OPTIONS");
  if (strcmp(strrchr(program, '/'), "/node") != 0 || !options) return;
  bool restricted = restricts_reads(options), runs_script = false;
  for (; *arguments; arguments++) {
    restricted |= starts_with(*arguments, "--") && restricts_reads(*arguments);
    runs_script |= strcmp(*arguments, "--run") == 0 || starts_with(*arguments, "--run=");
  }
  if (restricted) environment_drop_preload(); // it would be refused, and end the program
  is_node = starting = manifests_are_announced = !restricted && !runs_script;
}

bool node_hears(const char *path) {
  if (!path || !starts_with(path, MESSAGE_PREFIX) || !probe_active()) {
    return false;
  }
  char verb = path[strlen(MESSAGE_PREFIX)];
  const char *text = path + strlen(MESSAGE_PREFIX) + (verb != 0);
  switch (verb) {
    case 'T':
      __atomic_store_n(&is_node, true, __ATOMIC_RELAXED); // whatever its file is called
      __atomic_store_n(&starting, false, __ATOMIC_RELAXED);
      environment_mark_sweeps();
      thread_mode = (int)strtol(text, NULL, 10) | ANNOUNCED;
      break;
    case 'P': __atomic_store_n(&process_mode, (int)strtol(text, NULL, 10), __ATOMIC_RELAXED); break;
    case 'L':
      __atomic_store_n(&manifests_are_announced, false, __ATOMIC_RELAXED);
      note_libraries();
      break;
    case TRACE_LOAD: expect_loading(text); break;
    case TRACE_READ:
    case TRACE_STAT: note_told(verb, text, FOLLOW, 0); break;
    case 'n': note_told(TRACE_STAT, text, NO_FOLLOW, 0); break;
    case TRACE_COMMAND: environment_set_command(text); break;
    case 'D': environment_set_command_folder(text); break;
    case TRACE_FACT:
      if (!node_mutes()) {
        log_once((TraceRecord){.op = TRACE_FACT}, text);
      }
      break;
    case TRACE_BEGIN:
    case TRACE_END:
      log_append((TraceRecord){.op = verb}, text);
      log_forget();
      break;
    default: break;
  }
  return true;
}

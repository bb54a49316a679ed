// The log of a traced run, as the probe writes it and tcm reads it.
//
// All processes of a run map one sparse file and append through one atomic cursor. So a record
// costs no system call, outlives a SIGKILL, and has a place in one order across processes, which
// is what tells a file that the run made from one that it found.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TRACE_LOG_NAME "log"
#define TRACE_LOG_BYTES (UINT64_C(1) << 30)
#define TRACE_LOG_STEP (UINT64_C(1) << 16) // room on the disk is taken in steps of this size
#define TRACE_ALIGNMENT 8
#define USED_INODES 8192

typedef struct {
  uint64_t used;                    // bytes of records; past the capacity if some did not fit
  uint64_t reserved;                // bytes of the file that have room on the disk
  uint8_t used_inodes[USED_INODES]; // nonzero by inode, modulo the size, once a file's content or stat was used
  uint64_t links_made;              // nonzero once a path may lead through a link of the run's own
} TraceHeader;

// Letters, so that the JavaScript side can name them and a log can be read with `strings`.
typedef enum {
  // Uses of the path in `text`.
  TRACE_LOOK = 'l',        // whether it is there, and of which type
  TRACE_STAT = 's',        // its size or mode too
  TRACE_LIST = 'd',        // its entries
  TRACE_READ = 'r',        // its content
  TRACE_LOAD = 'o',        // read by a module loader
  TRACE_SOURCE = 't',      // read by a transformer, for any process of the run
  TRACE_MANIFEST = 'm',    // a package.json, read by Node to resolve modules
  TRACE_DIGEST = 'h',      // it is young, or about to be changed: `inode` is the digest of the file at `version`
                           // Changes to it. `found` is what was there before.
  TRACE_REPLACE = 'w',     // nothing of what was there remains
  TRACE_MAKE_FOLDER = 'k', // by a name that another run may find taken, and filled
  TRACE_EDIT = 'e',        // opened to change its content in part
  TRACE_CHANGE = 'c',      // its mode or times
  TRACE_REMOVE = 'u',
  TRACE_MOVE = 'v', // a folder is removed with all that is in it, to another name
  // Processes, in capitals. `other` is the parent.
  TRACE_FORK = 'F',
  TRACE_SPAWN = 'P', // fork and exec in one, told by the parent: the child's start may come first
  TRACE_EXEC = 'X',
  TRACE_EXEC_FAILED = 'Z',
  TRACE_START = 'S',   // the program in `text` has the probe
  TRACE_WATCH = 'W',   // the program in `text` is watched by the follower
  TRACE_COMMAND = 'C', // from now on the process is part of this command
  TRACE_BEGIN = 'B',   // of the section in `text`
  TRACE_END = 'E',     // of that section; of all, without a text
  // Anything else: `text` is "<topic> <subject>", which only Lua interprets.
  TRACE_FACT = 'f',
} TraceOp;

typedef enum { TRACE_MISSING, TRACE_FILE, TRACE_FOLDER, TRACE_LINK, TRACE_OTHER } Found;

// Its text follows it, and ends with a NUL.
typedef struct {
  uint16_t size; // with `text` and padding; written first
  uint8_t op;    // written last: 0 if the writer was killed on the way
  uint8_t found;
  int32_t pid;
  int32_t other;
  uint16_t young;  // changed so lately that another change could leave `version` as it is
  uint16_t shared; // it counts outside the sections that are open
  uint64_t inode;
  uint64_t version; // ctime in ns; of a listing, the sum of its names' hashes
} TraceRecord;

static inline uint64_t trace_mix(uint64_t hash) {
  hash = (hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

// FNV-1a with a final mix: short inputs, and no library, which the probe could not afford.
static inline uint64_t trace_hash(uint64_t seed, const char *text, size_t length) {
  uint64_t hash = seed ^ UINT64_C(0xcbf29ce484222325);
  for (size_t i = 0; i < length; i++) {
    hash = (hash ^ (unsigned char)text[i]) * UINT64_C(0x100000001b3);
  }
  return trace_mix(hash);
}

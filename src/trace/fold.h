// What some spans of a log did to each path, taken in order: a use counts until the run has made the file its own.
#pragma once

#include "trace/log.h"

enum Use { USE_LOOK = 1, USE_STAT = 2, USE_LIST = 4, USE_READ = 8, USE_LOAD = 16, USE_SOURCE = 32, USE_MANIFEST = 64 };

// How a span takes part. Any greater value is a set of bits, which each path that it uses collects.
enum { SPAN_SKIPPED = -1, SPAN_WRITES_ONLY = 0 };

typedef struct {
  uint64_t inode, version; // of the file that was used
  uint64_t digest;         // of that file, if it was young or the run went on to change it
  uint64_t link_version;
  uint64_t listing;   // the sum of the folder's names, without the run's own changes
  uint64_t own_names; // those changes
  int64_t bits;
  uint8_t uses;
  uint8_t looked; // what a look found
  uint8_t before; // what the first write found
  bool young, stream;
  bool unstable; // two uses found different things
  bool written;  // by any span that takes part
  bool edited;   // in part
  bool output;   // by one that counts
  bool own;      // nothing of what was there remains
  bool sealed;   // nor can anything have been below it, on this run or another
  bool moved;    // a folder that the run found was renamed
  bool fact;
} PathState;

// One state for each text of the log; free it. `spans` has an item for span 0 and for each mark.
PathState *trace_fold(const TraceLog *log, const int64_t *spans);

// Whether the run made the path, or sealed a folder above it.
bool trace_is_own(const TraceLog *log, const PathState *states, uint32_t path);

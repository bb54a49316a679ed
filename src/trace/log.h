// A run's log, read: its records about processes, and all others with their paths numbered.
#pragma once

#include "base/interner.h"
#include "trace/record.h"

#include <stdbool.h>

// A record about a process. What the process does up to its next one is that mark's span.
typedef struct {
  TraceRecord record;
  uint32_t text;
} Mark;

typedef struct {
  uint64_t inode, version;
  uint32_t text;
  uint32_t span; // the mark's number from 1; 0 outside every section and command
  uint8_t op, found, young;
} Event;

typedef struct {
  Interner texts;
  ARRAY(uint32_t) parents; // by text: a path's folder, or NOT_INTERNED
  ARRAY(Mark) marks;
  ARRAY(Event) events;
} TraceLog;

// `bytes` are the records, without the header. What is no whole record is skipped.
void trace_log_parse(TraceLog *log, const char *bytes, size_t size);
void trace_log_free(TraceLog *log);

#include "trace/log.h"

typedef struct {
  Interner pids;
  ARRAY(uint32_t) spans; // by the pid's number
} Processes;

static uint32_t *span_of(Processes *processes, int32_t pid) {
  uint32_t number = intern(&processes->pids, &pid, sizeof pid);
  if (number == processes->spans.count) ARRAY_PUSH(&processes->spans, 0);
  return &processes->spans.items[number];
}

// Numbers a text and, if it is a path, the folders above it.
static uint32_t add_text(TraceLog *log, const char *text, size_t size) {
  uint32_t first = NOT_INTERNED;
  for (uint32_t child = NOT_INTERNED;;) {
    uint32_t number = intern(&log->texts, text, size);
    bool is_new = number == log->parents.count;
    if (is_new) ARRAY_PUSH(&log->parents, NOT_INTERNED);
    *(child == NOT_INTERNED ? &first : &log->parents.items[child]) = number;
    if (!is_new || size <= 1 || *text != '/') return first;
    const char *slash = memrchr(text, '/', size);
    size = slash == text ? 1 : (size_t)(slash - text);
    child = number;
  }
}

static bool is_mark(uint8_t op) { return op >= 'A' && op <= 'Z'; }

static void add_record(TraceLog *log, Processes *processes, TraceRecord record, const char *text, size_t room) {
  uint32_t number = add_text(log, text, strnlen(text, room));
  uint32_t *span = span_of(processes, record.pid);
  if (is_mark(record.op)) {
    ARRAY_PUSH(&log->marks, {.record = record, .text = number});
    *span = (uint32_t)log->marks.count;
  } else if (record.found <= TRACE_OTHER) {
    ARRAY_PUSH(&log->events, {.inode = record.inode,
                              .version = record.version,
                              .text = number,
                              .span = record.shared ? 0 : *span,
                              .op = record.op,
                              .found = record.found,
                              .young = record.young != 0});
  }
}

void trace_log_parse(TraceLog *log, const char *bytes, size_t size) {
  Processes processes = {0};
  TraceRecord record;
  for (size_t at = 0; at + sizeof record < size;) {
    memcpy(&record, bytes + at, sizeof record);
    // A writer that was killed may have left nothing but zeros in the room that it took.
    bool sized = record.size > sizeof record && record.size <= size - at;
    if (sized && record.op)
      add_record(log, &processes, record, bytes + at + sizeof record, record.size - sizeof record);
    at += sized ? record.size : TRACE_ALIGNMENT;
  }
  interner_free(&processes.pids);
  free(processes.spans.items);
}

void trace_log_free(TraceLog *log) {
  interner_free(&log->texts);
  free(log->parents.items);
  free(log->marks.items);
  free(log->events.items);
  *log = (TraceLog){0};
}

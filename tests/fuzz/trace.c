// The log of a run lies within reach of its tests, so any bytes may be in it.
#include "trace/fold.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  TraceLog log = {0};
  trace_log_parse(&log, (const char *)bytes, size);
  int64_t *spans = allocate(log.marks.count + 1, sizeof *spans);
  for (size_t span = 0; span <= log.marks.count; span++) spans[span] = 1 - (int64_t)(span % 3);
  PathState *states = trace_fold(&log, spans);
  for (uint32_t text = 0; text < log.parents.count; text++)
    if (states[text].own && !trace_is_own(&log, states, text)) abort();
  free(states);
  free(spans);
  trace_log_free(&log);
  return 0;
}

#include "coverage/v8_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  V8Coverage coverage = {0};
  size_t fault;
  v8_coverage_parse(&coverage, (const char *)data, size, &fault);
  if (fault > size) abort();
  for (size_t index = 0; index < coverage.scripts.count; index++) {
    CountedScript script = coverage.scripts.items[index];
    if (script.url.first + script.url.count > coverage.bytes.count) abort();
    if (script.ranges.first + script.ranges.count > coverage.ranges.count) abort();
  }
  v8_coverage_free(&coverage);
  return 0;
}

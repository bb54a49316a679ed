// The input is a byte of flags, a pattern, a line break and a path.
#include "glob/glob.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2) return 0;
  const char *pattern = (const char *)data + 1;
  const char *end = (const char *)data + size;
  const char *line_break = memchr(pattern, '\n', size - 1);
  if (!line_break) return 0;

  Glob glob = {.flags = data[0] & (GLOB_DOT | GLOB_NOCASE)};
  if (glob_add(&glob, pattern, (size_t)(line_break - pattern), false)) {
    bool *scratch = malloc(2 * glob.count);
    if (scratch) glob_matches(&glob, line_break + 1, (size_t)(end - line_break - 1), scratch);
    free(scratch);
  }
  glob_free(&glob);
  return 0;
}

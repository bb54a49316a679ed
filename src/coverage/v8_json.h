// Reads V8's coverage as JSON: the answer to Profiler.takePreciseCoverage, or a file that NODE_V8_COVERAGE wrote.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum { RANGE_STARTS_FUNCTION = 1, RANGE_LACKS_BLOCKS = 2 };

typedef struct {
  uint32_t start, end; // in UTF-16 units
  uint32_t count, flags;
} CountedRange;

// A part of one of the arrays of a V8Coverage.
typedef struct {
  size_t first, count;
} Slice;

typedef struct {
  Slice id, url; // of `bytes`
  Slice ranges;
} CountedScript;

// A zeroed one is empty.
typedef struct {
  ARRAY(CountedScript) scripts;
  ARRAY(CountedRange) ranges;
  Buffer bytes;
} V8Coverage;

// Adds the scripts of `json` to `coverage`. If it is not V8's coverage, returns false and sets `*fault` to the offset.
bool v8_coverage_parse(V8Coverage *coverage, const char *json, size_t size, size_t *fault);
void v8_coverage_free(V8Coverage *coverage);

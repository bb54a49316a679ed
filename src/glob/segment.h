// The pattern of one name in a path: `*`, `?`, `[a-z]` and extglobs such as `@(a|b)`.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
  GLOB_DOT = 1,    // wildcards match a leading dot
  GLOB_NOCASE = 2, // for ASCII letters
};

// Bytes in a file's name, and in the pattern of one.
enum { SEGMENT_MAX_NAME = 255, SEGMENT_MAX_PATTERN = 1024 };

typedef struct Segment Segment;

// What is not well formed stands for itself. NULL if the text is too long.
Segment *segment_compile(const char *text, size_t length, unsigned flags);
void segment_free(Segment *segment);

bool segment_matches(const Segment *segment, const char *name, size_t length);

// The one name that it matches, or NULL if there are more.
const char *segment_literal(const Segment *segment);

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
  if (memory) return memory;
  (void)fputs("tcm: out of memory\n", stderr);
  _Exit(70);
}

void *allocate(size_t count, size_t size) { return checked(calloc(count ? count : 1, size)); }

void *reallocate(void *memory, size_t count, size_t size) {
  return checked(reallocarray(memory, count ? count : 1, size));
}

char *copy_text(const char *text, size_t size) { return memcpy(allocate(size + 1, 1), text, size); }

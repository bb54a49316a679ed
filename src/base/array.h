// Growable arrays of any type. A zeroed one is empty; `free(array.items)` ends it.
#pragma once

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define ARRAY(Type)                                                                                                    \
  struct {                                                                                                             \
    Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                                      \
    size_t count, capacity;                                                                                            \
  }

static inline void *array_with_room(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (items && needed <= *capacity) return items;
  *capacity = needed < 8 ? 16 : needed * 2;
  return reallocate(items, *capacity, item_size);
}

// Makes room for `more` items. It may move them all.
#define ARRAY_RESERVE(array, more)                                                                                     \
  ((array)->items = array_with_room((array)->items, &(array)->capacity, (array)->count + (more),                       \
                                    sizeof(__typeof__(*(array)->items))))

#define ARRAY_PUSH(array, ...)                                                                                         \
  do {                                                                                                                 \
    __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                                                 \
    ARRAY_RESERVE(array, 1);                                                                                           \
    (array)->items[(array)->count++] = pushed_;                                                                        \
  } while (0)

typedef ARRAY(char) Buffer;

static inline void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
  ARRAY_RESERVE(buffer, size);
  if (size) memcpy(buffer->items + buffer->count, bytes, size);
  buffer->count += size;
}

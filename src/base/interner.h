// Numbers distinct byte strings from 0, in the order in which they come. With an ARRAY beside it, it is a hash map.
#pragma once

#include "base/array.h"

#include <stdint.h>

typedef struct {
  size_t offset; // into `bytes`
  uint32_t size, hash;
} Interned;

// A zeroed one is empty.
typedef struct {
  Buffer bytes;
  ARRAY(Interned) keys;
  uint32_t *table; // a key's number + 1, or 0 where free
  size_t table_size;
} Interner;

#define NOT_INTERNED UINT32_MAX

// The key's number. It is new if that equals the count of keys before the call.
uint32_t intern(Interner *interner, const void *key, size_t size);
uint32_t interner_find(const Interner *interner, const void *key, size_t size);
void interner_free(Interner *interner);

// Ends with a NUL. It moves at the next intern().
static inline const char *interner_key(const Interner *interner, uint32_t number) {
  return interner->bytes.items + interner->keys.items[number].offset;
}

#include "base/interner.h"

#include "base/hash.h"

static uint32_t *place_of(const Interner *interner, const void *key, size_t size, uint32_t hash) {
  for (size_t at = hash;; at++) {
    uint32_t *place = &interner->table[at & (interner->table_size - 1)];
    if (!*place) return place;
    const Interned *there = &interner->keys.items[*place - 1];
    if (there->hash == hash && there->size == size && memcmp(interner_key(interner, *place - 1), key, size) == 0)
      return place;
  }
}

static void grow(Interner *interner) {
  free(interner->table);
  interner->table_size = interner->table_size ? interner->table_size * 4 : 64;
  interner->table = allocate(interner->table_size, sizeof *interner->table);
  for (uint32_t number = 0; number < interner->keys.count; number++) {
    const Interned *key = &interner->keys.items[number];
    *place_of(interner, interner_key(interner, number), key->size, key->hash) = number + 1;
  }
}

uint32_t intern(Interner *interner, const void *key, size_t size) {
  if (interner->keys.count * 2 >= interner->table_size) grow(interner);
  uint32_t hash = (uint32_t)hash_bytes(key, size).low;
  uint32_t *place = place_of(interner, key, size, hash);
  if (!*place) {
    ARRAY_PUSH(&interner->keys, {interner->bytes.count, (uint32_t)size, hash});
    buffer_append(&interner->bytes, key, size);
    buffer_append(&interner->bytes, "", 1);
    *place = (uint32_t)interner->keys.count;
  }
  return *place - 1;
}

uint32_t interner_find(const Interner *interner, const void *key, size_t size) {
  if (!interner->table) return NOT_INTERNED;
  return *place_of(interner, key, size, (uint32_t)hash_bytes(key, size).low) - 1;
}

void interner_free(Interner *interner) {
  free(interner->bytes.items);
  free(interner->keys.items);
  free(interner->table);
  *interner = (Interner){0};
}

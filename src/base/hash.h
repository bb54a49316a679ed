// XXH3-128. Quick, and not for secrets: the hash of a short input can be undone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t low, high;
} Hash;

Hash hash_bytes(const void *bytes, size_t size);

// The hash of what `before` covers followed by one more field. Fields can't run into each other.
Hash hash_append(Hash before, const void *bytes, size_t size);

// Hashes all that is left to read from `fd`, as hash_bytes would. False if reading fails.
bool hash_file(int fd, Hash *hash);

static inline bool hash_equal(Hash a, Hash b) { return a.low == b.low && a.high == b.high; }

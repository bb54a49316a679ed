#include "base/hash.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

static Hash from_xxh(XXH128_hash_t hash) { return (Hash){hash.low64, hash.high64}; }

Hash hash_bytes(const void *bytes, size_t size) { return from_xxh(XXH3_128bits(bytes, size)); }

Hash hash_append(Hash before, const void *bytes, size_t size) {
  Hash both[] = {before, hash_bytes(bytes, size)};
  return hash_bytes(both, sizeof both);
}

bool hash_file(int fd, Hash *hash) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_128bits_reset(&state);
  char chunk[1 << 16];
  ssize_t size;
  while ((size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0) XXH3_128bits_update(&state, chunk, size);
  *hash = from_xxh(XXH3_128bits_digest(&state));
  return size == 0;
}

// The blobs that kept runs and the cache of stamps are read from.
#include "base/hash.h"
#include "store/ids.h"
#include "world/stamp_cache.h"

#include <assert.h>

static void read_ids(const uint8_t *data, size_t size) {
  // With the right checksum after them, the bytes reach the parser.
  Buffer sealed = {0}, packed = {0};
  uint32_t checksum = (uint32_t)hash_bytes(data, size).low;
  buffer_append(&sealed, data, size);
  buffer_append(&sealed, &checksum, sizeof checksum);
  Ids ids = {0}, again = {0};
  if (ids_unpack(sealed.items, sealed.count, &ids) && ids.count && ids.count < 1 << 16) {
    ids_pack(&ids, &packed);
    bool whole = ids_unpack(packed.items, packed.count, &again);
    assert(whole && again.count == ids.count && !memcmp(again.items, ids.items, ids.count * sizeof *ids.items));
  }
  free(sealed.items);
  free(packed.items);
  free(ids.items);
  free(again.items);
}

static void read_stamp_cache(const uint8_t *data, size_t size) {
  StampCache cache = {0};
  Ticket ticket = {hash_bytes(data, size).low | 1, 1};
  Hash stamp;
  stamp_cache_load(&cache, data, size);
  stamp_cache_get(&cache, ticket, &stamp);
  stamp_cache_put(&cache, ticket, (Hash){1, 2});
  bool found = stamp_cache_get(&cache, ticket, &stamp);
  assert(found && stamp.high == 2);
  stamp_cache_free(&cache);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_ids(data, size);
  read_stamp_cache(data, size);
  return 0;
}

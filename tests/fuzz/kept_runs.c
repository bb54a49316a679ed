// The sets of ids that kept runs are made of.
#include "base/hash.h"
#include "store/ids.h"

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
    ids_unpack(packed.items, packed.count, &ids); // A step of 0 repeats an id, and packing leaves repeats out.
    packed.count = 0;
    ids_pack(&ids, &packed);
    bool whole = ids_unpack(packed.items, packed.count, &again);
    assert(whole && again.count == ids.count && !memcmp(again.items, ids.items, ids.count * sizeof *ids.items));
  }
  free(sealed.items);
  free(packed.items);
  free(ids.items);
  free(again.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  read_ids(data, size);
  return 0;
}

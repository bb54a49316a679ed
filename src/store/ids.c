#include "store/ids.h"

#include "base/hash.h"

static int compare_ids(const void *a, const void *b) {
  uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
  return (left > right) - (left < right);
}

static uint32_t checksum_of(const void *bytes, size_t size) { return (uint32_t)hash_bytes(bytes, size).low; }

static void put_number(Buffer *packed, uint32_t number) {
  for (; number > 0x7f; number >>= 7) ARRAY_PUSH(packed, (char)(number | 0x80));
  ARRAY_PUSH(packed, (char)number);
}

void ids_pack(Ids *ids, Buffer *packed) {
  if (ids->count) qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
  ARRAY_RESERVE(packed, 1);
  size_t start = packed->count;
  uint32_t end = 0;
  for (size_t index = 0; index < ids->count;) {
    uint32_t first = ids->items[index];
    put_number(packed, first - end);
    for (end = first; index < ids->count && ids->items[index] <= end;) end = ids->items[index++] + 1;
    put_number(packed, end - first);
  }
  uint32_t checksum = checksum_of(packed->items + start, packed->count - start);
  buffer_append(packed, &checksum, sizeof checksum);
}

static bool take_number(const unsigned char **at, const unsigned char *end, uint32_t *number) {
  *number = 0;
  for (unsigned shift = 0; *at < end && shift < 28; shift += 7) {
    *number |= (uint32_t)(**at & 0x7f) << shift;
    if (!(*(*at)++ & 0x80)) return true;
  }
  return false;
}

bool ids_unpack(const void *packed, size_t size, Ids *ids) {
  uint32_t checksum, gap, length, id = 0;
  ids->count = 0;
  if (size < sizeof checksum) return false;
  const unsigned char *at = packed, *end = at + size - sizeof checksum;
  memcpy(&checksum, end, sizeof checksum);
  if (checksum != checksum_of(at, end - at)) return false;

  while (at < end) {
    if (!take_number(&at, end, &gap) || !take_number(&at, end, &length) || id + gap + length > MAX_ID) return false;
    id += gap;
    ARRAY_RESERVE(ids, length);
    uint32_t *stretch = ids->items + ids->count;
    for (uint32_t step = 0; step < length; step++) stretch[step] = id + step;
    ids->count += length;
    id += length;
  }
  return true;
}

#include "store/ids.h"

#include "base/hash.h"

static int compare_ids(const void *a, const void *b) {
  uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
  return (left > right) - (left < right);
}

static uint32_t checksum_of(const void *bytes, size_t size) { return (uint32_t)hash_bytes(bytes, size).low; }

enum { STRETCH = 0x8000, LEAP = 0xc000, MOST = 0x3fff, LEAP_SHIFT = 15 };

static void put_step(Buffer *packed, uint32_t step) { buffer_append(packed, &(uint16_t){step}, sizeof(uint16_t)); }

void ids_pack(Ids *ids, Buffer *packed) {
  if (ids->count) qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
  ARRAY_RESERVE(packed, 1);
  size_t start = packed->count;
  uint32_t last = 0;
  for (size_t index = 0; index < ids->count;) {
    uint32_t gap = ids->items[index] - last, first = last = ids->items[index];
    if (gap >> LEAP_SHIFT) put_step(packed, LEAP | gap >> LEAP_SHIFT);
    put_step(packed, gap % STRETCH);
    while (index < ids->count && ids->items[index] <= last + (last - first < MOST)) last = ids->items[index++];
    if (last > first) put_step(packed, STRETCH | (last - first));
  }
  uint32_t checksum = checksum_of(packed->items + start, packed->count - start);
  buffer_append(packed, &checksum, sizeof checksum);
}

bool ids_unpack(const void *packed, size_t size, Ids *ids) {
  uint32_t checksum, id = 0;
  uint16_t step;
  ids->count = 0;
  if (size < sizeof checksum || size % sizeof step) return false;
  const char *at = packed, *end = at + size - sizeof checksum;
  memcpy(&checksum, end, sizeof checksum);
  if (checksum != checksum_of(at, end - at)) return false;

  for (ARRAY_RESERVE(ids, size); at < end && id < MAX_ID; at += sizeof step) {
    memcpy(&step, at, sizeof step);
    if (step < STRETCH) {
      ids->items[ids->count++] = id += step;
    } else if (step >= LEAP) {
      id += (uint32_t)(step & MOST) << LEAP_SHIFT;
    } else {
      size_t length = step & MOST;
      uint32_t *stretch = ARRAY_RESERVE(ids, length + size) + ids->count;
      for (size_t index = 0; index < length; index++) stretch[index] = ++id;
      ids->count += length;
    }
  }
  return id < MAX_ID;
}

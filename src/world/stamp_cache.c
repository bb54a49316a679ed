#include "world/stamp_cache.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SIZE = 64 };

Ticket stamp_ticket(int facet, const char *path, const struct stat *status) {
  Hash name = hash_bytes(path, strlen(path));
  uint64_t fields[] = {name.high,
                       facet,
                       status->st_ino,
                       status->st_size,
                       status->st_mtim.tv_sec,
                       status->st_mtim.tv_nsec,
                       status->st_ctim.tv_sec,
                       status->st_ctim.tv_nsec};
  return (Ticket){(name.low + facet) | 1ULL << 63, hash_bytes(fields, sizeof fields).low};
}

static CachedStamp *place_of(const StampCache *cache, uint64_t key) {
  for (size_t at = key;; at++) {
    CachedStamp *entry = &cache->entries[at & (cache->size - 1)];
    if (entry->key == key || !entry->key) return entry;
  }
}

static bool is_crowded(size_t count, size_t size) { return count * 4 >= size * 3; }

static void grow(StampCache *cache) {
  StampCache old = *cache;
  cache->size = old.size ? old.size * 2 : FIRST_SIZE;
  cache->entries = allocate(cache->size, sizeof *cache->entries);
  for (size_t at = 0; at < old.size; at++)
    if (old.entries[at].key) *place_of(cache, old.entries[at].key) = old.entries[at];
  free(old.entries);
}

bool stamp_cache_get(const StampCache *cache, Ticket ticket, Hash *stamp) {
  if (!cache->size) return false;
  const CachedStamp *entry = place_of(cache, ticket.key);
  if (!entry->key || entry->mark != ticket.mark) return false;
  *stamp = entry->stamp;
  return true;
}

void stamp_cache_put(StampCache *cache, Ticket ticket, Hash stamp) {
  if (is_crowded(cache->count + 1, cache->size)) grow(cache);
  CachedStamp *entry = place_of(cache, ticket.key);
  cache->count += !entry->key;
  *entry = (CachedStamp){ticket.key, ticket.mark, stamp};
  cache->changed = true;
}

void stamp_cache_load(StampCache *cache, const void *entries, size_t bytes) {
  size_t size = bytes / sizeof *cache->entries;
  stamp_cache_free(cache);
  if (!size || size & (size - 1) || bytes % sizeof *cache->entries) return;
  cache->entries = memcpy(reallocate(NULL, bytes, 1), entries, bytes);
  cache->size = size;
  for (size_t at = 0; at < size; at++) cache->count += cache->entries[at].key != 0;
  if (is_crowded(cache->count, size)) stamp_cache_free(cache);
}

void stamp_cache_free(StampCache *cache) {
  free(cache->entries);
  *cache = (StampCache){0};
}

// Stamps that took more than a stat to learn, each with the stat under which it is right.
// It is a hash table as it lies in the store, so that loading it is one copy.
#pragma once

#include "base/hash.h"

#include <sys/stat.h>

typedef struct {
  uint64_t key;  // of the path and facet; 0 where free
  uint64_t mark; // of the key and the stat
  Hash stamp;
} CachedStamp;

// A zeroed one is empty.
typedef struct {
  CachedStamp *entries;
  size_t size, count;
  bool changed; // since it was loaded
} StampCache;

// What an entry is looked up by.
typedef struct {
  uint64_t key, mark;
} Ticket;

Ticket stamp_ticket(int facet, const char *path, const struct stat *status);

// Safe in several threads at once, while none writes.
bool stamp_cache_get(const StampCache *cache, Ticket ticket, Hash *stamp);
void stamp_cache_put(StampCache *cache, Ticket ticket, Hash stamp);

// Takes over a copy of `entries`, unless it is no such table.
void stamp_cache_load(StampCache *cache, const void *entries, size_t bytes);
void stamp_cache_free(StampCache *cache);

// Stamps that took more than a stat to learn, each with the stat under which it is right.
//
// It is a hash table in a file that all of a codebase's runs map, so that it costs nothing to load or to save. They
// share it with no lock: an entry's mark covers its stamp, so one that is torn or damaged is only a miss.
#pragma once

#include "base/hash.h"

#include <sys/stat.h>

typedef struct {
  uint64_t key;  // of the path and facet; 0 where free
  uint64_t mark; // of the path, the stat and the stamp
  Hash stamp;
} CachedStamp;

typedef struct {
  char *file;
  CachedStamp *entries; // NULL until the first is put
  size_t size;          // a power of two
} StampCache;

// What an entry is looked up by.
typedef struct {
  uint64_t key, mark;
} Ticket;

// The ticket of a path for a stat: its own, or its folder's.
Ticket stamp_ticket(int facet, const char *path, const struct stat *status);

// Where the file can't be written, the cache lasts as long as the process.
void stamp_cache_open(StampCache *cache, const char *file);
void stamp_cache_close(StampCache *cache);

// Safe in several threads at once, while none of them puts.
bool stamp_cache_get(const StampCache *cache, Ticket ticket, Hash *stamp);
void stamp_cache_put(StampCache *cache, Ticket ticket, Hash stamp);

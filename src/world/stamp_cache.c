#include "world/stamp_cache.h"

#include "base/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// An entry lies within REACH places of its key's. The table grows when there is no room there.
enum { FIRST_SIZE = 1 << 10, MAX_SIZE = 1 << 24, REACH = 32 };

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

static uint64_t mark_of(Ticket ticket, Hash stamp) { return ticket.mark ^ (stamp.low + stamp.high * 3); }

static CachedStamp *map(int fd, size_t size) {
  int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void *entries = mmap(NULL, size * sizeof(CachedStamp), PROT_READ | PROT_WRITE, flags, fd, 0);
  return entries == MAP_FAILED ? NULL : entries;
}

static void unmap(const StampCache *cache) {
  if (cache->entries) munmap(cache->entries, cache->size * sizeof *cache->entries);
}

void stamp_cache_open(StampCache *cache, const char *file) {
  *cache = (StampCache){.file = copy_text(file, strlen(file))};
  int fd = open(file, O_RDWR | O_CLOEXEC);
  if (fd < 0) return;
  struct stat status;
  size_t size = fstat(fd, &status) == 0 ? status.st_size / sizeof *cache->entries : 0;
  // A hole, as a sparse copy has, would end the process when written on a full disk.
  bool is_table = size >= FIRST_SIZE && size <= MAX_SIZE && !(size & (size - 1));
  if (is_table && (status.st_blocks * 512 >= status.st_size || posix_fallocate(fd, 0, status.st_size) == 0))
    cache->entries = map(fd, size);
  cache->size = cache->entries ? size : 0;
  close(fd);
}

void stamp_cache_close(StampCache *cache) {
  unmap(cache);
  free(cache->file);
  *cache = (StampCache){0};
}

// The key's entry, or a free one, or NULL.
static CachedStamp *place_of(const StampCache *cache, uint64_t key) {
  for (size_t step = 0; step < REACH && cache->entries; step++) {
    CachedStamp *entry = &cache->entries[(key + step) & (cache->size - 1)];
    if (entry->key == key || !entry->key) return entry;
  }
  return NULL;
}

// The file is replaced and never cut, since others have it mapped.
static void grow(StampCache *cache) {
  StampCache larger = {cache->file, NULL, cache->size ? cache->size * 2 : FIRST_SIZE};
  char draft[PATH_MAX];
  (void)snprintf(draft, sizeof draft, "%s.draft-XXXXXX", cache->file);
  int fd = mkostemp(draft, O_CLOEXEC);
  bool on_disk = fd >= 0 && posix_fallocate(fd, 0, (off_t)(larger.size * sizeof *larger.entries)) == 0;
  larger.entries = map(on_disk ? fd : -1, larger.size);
  for (size_t at = 0; at < cache->size; at++) {
    CachedStamp *entry = cache->entries[at].key ? place_of(&larger, cache->entries[at].key) : NULL;
    if (entry) *entry = cache->entries[at];
  }
  if (fd >= 0 && (!on_disk || rename(draft, cache->file) != 0)) unlink(draft);
  if (fd >= 0) close(fd);
  if (!larger.entries) return;
  unmap(cache);
  *cache = larger;
}

bool stamp_cache_get(const StampCache *cache, Ticket ticket, Hash *stamp) {
  const volatile CachedStamp *entry = place_of(cache, ticket.key);
  if (!entry) return false;
  Hash found = {entry->stamp.low, entry->stamp.high};
  if (entry->mark != mark_of(ticket, found)) return false;
  *stamp = found;
  return true;
}

void stamp_cache_put(StampCache *cache, Ticket ticket, Hash stamp) {
  if (!place_of(cache, ticket.key) && cache->size < MAX_SIZE) grow(cache);
  CachedStamp *entry = place_of(cache, ticket.key);
  if (entry) *entry = (CachedStamp){ticket.key, mark_of(ticket, stamp), stamp};
}

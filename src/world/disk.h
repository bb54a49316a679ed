// The one door to the files that runs depend on. A stamp is the hash of one facet of a path.
#pragma once

#include "base/array.h"
#include "base/interner.h"
#include "world/stamp_cache.h"

typedef enum {
  FACET_CONTENT, // through links
  FACET_TYPE,    // missing, file, folder, or a link with its target
  FACET_STAT,    // the type, with size and mode
  FACET_LISTING, // a folder's names and their types
} Facet;

// In the order of Facet, up to a NULL.
extern const char *const facet_names[];

typedef struct {
  char *root; // the codebase's, with no slash at its end
  size_t root_size;
  int root_fd;
  StampCache cache;
} Disk;

typedef struct {
  Hash stamp;
  bool found;
  bool is_link;       // known for FACET_TYPE and FACET_STAT
  int64_t changed_at; // 0 if not found
  uint64_t inode;
} Sighting;

// The folders that one pass over many paths has met. A folder that is as it was holds the same names as it did.
typedef struct {
  Interner paths;
  ARRAY(struct stat) statuses; // st_mode is 0 where the stat failed, with the error in st_size
  int64_t began;
} Folders;

void disk_open(Disk *disk, const char *root, const char *cache_file);
void disk_close(Disk *disk);

// Looks at an absolute path afresh.
Sighting disk_look(Disk *disk, Facet facet, const char *path);

// The stamp alone, for at most one stat where the cache knows it.
Hash disk_stamp(Disk *disk, Folders *folders, Facet facet, const char *path);

// As disk_stamp, but false where that would have to read. Safe in several threads, each with its own `folders`.
bool disk_glance(const Disk *disk, Folders *folders, Facet facet, const char *path, Hash *stamp);

// Appends a regular file's bytes, and gives the content stamp of exactly those.
bool disk_read(const char *path, Buffer *bytes, Hash *stamp);

// Every facet of a missing path has this stamp.
static const Hash MISSING_STAMP = {0, 0};

void folders_free(Folders *folders);

// Gzipped tar files as npm makes them, through libarchive. A function that can fail returns NULL, or what went wrong.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct archive;
struct gzFile_s;

typedef struct {
  struct archive *archive;
} TarballWriter;

// The bytes depend only on the names, modes and contents that are added, and on their order.
const char *tarball_create(TarballWriter *writer, const char *path);
const char *tarball_add(TarballWriter *writer, const char *name, unsigned mode, const char *content, size_t size);
const char *tarball_finish(TarballWriter *writer);
void tarball_free_writer(TarballWriter *writer);

// It must not move while it is open.
typedef struct {
  struct archive *archive;
  struct gzFile_s *stream;
  int64_t bytes_left; // of the limit on the inflated stream
  const char *stream_error;
  char buffer[1 << 16];
} TarballReader;

typedef struct {
  const char *name; // NULL after the last entry; valid until the next
  bool is_file;     // and not a folder, a link or a device
  unsigned mode;
  int64_t size;
} TarballEntry;

const char *tarball_open(TarballReader *reader, const char *path, int64_t max_bytes);
const char *tarball_next(TarballReader *reader, TarballEntry *entry);
// Writes the content of the entry last read.
const char *tarball_save(TarballReader *reader, int fd);
void tarball_free_reader(TarballReader *reader);

#include "archive/tarball.h"

#include "host/library.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>
#include <zlib.h>

// clang-format off
#define ARCHIVE_FUNCTIONS(X) \
  X(archive_error_string) X(archive_free) \
  X(archive_entry_new) X(archive_entry_free) X(archive_entry_filetype) X(archive_entry_hardlink) \
  X(archive_entry_pathname) X(archive_entry_perm) X(archive_entry_size) \
  X(archive_entry_set_mode) X(archive_entry_set_mtime) X(archive_entry_set_pathname) X(archive_entry_set_size) \
  X(archive_read_new) X(archive_read_support_format_tar) X(archive_read_open) X(archive_read_next_header) \
  X(archive_read_data_into_fd) \
  X(archive_write_new) X(archive_write_set_format_pax_restricted) X(archive_write_add_filter_gzip) \
  X(archive_write_set_options) X(archive_write_open_filename) X(archive_write_header) X(archive_write_data) \
  X(archive_write_close)
#define ZLIB_FUNCTIONS(X) X(gzopen) X(gzread) X(gzerror) X(gzclose)
static struct { ARCHIVE_FUNCTIONS(LIBRARY_POINTER) } lib;
static struct { ZLIB_FUNCTIONS(LIBRARY_POINTER) } zlib;
// clang-format on

enum { NPM_MTIME = 499162500 }; // 1985-10-26 08:15 UTC, which npm gives every file
// Level 4 takes a fifth of the time of npm's 9, for some 8% more bytes.
static const char GZIP_OPTIONS[] = "gzip:!timestamp,gzip:compression-level=4";

static const char *load_libraries(void) {
  const char *error = library_load("libarchive.so.13", (const char *[]){ARCHIVE_FUNCTIONS(LIBRARY_NAME) NULL}, &lib);
  return error ? error : library_load("libz.so.1", (const char *[]){ZLIB_FUNCTIONS(LIBRARY_NAME) NULL}, &zlib);
}

static const char *error_of(struct archive *archive) {
  const char *error = lib.archive_error_string(archive);
  return error ? error : "it is not a tar file";
}

// A warning is what a name outside ASCII gets in the C locale, where its bytes pass as they are.
static bool header_passed(int status) { return status == ARCHIVE_OK || status == ARCHIVE_WARN; }

const char *tarball_create(TarballWriter *writer, const char *path) {
  const char *error = load_libraries();
  if (error) return error;
  struct archive *archive = writer->archive = lib.archive_write_new();
  if (!archive) return strerror(ENOMEM);
  bool failed = lib.archive_write_set_format_pax_restricted(archive) || lib.archive_write_add_filter_gzip(archive) ||
                lib.archive_write_set_options(archive, GZIP_OPTIONS) || lib.archive_write_open_filename(archive, path);
  return failed ? error_of(archive) : NULL;
}

const char *tarball_add(TarballWriter *writer, const char *name, unsigned mode, const char *content, size_t size) {
  struct archive_entry *entry = lib.archive_entry_new();
  if (!entry) return strerror(ENOMEM);
  lib.archive_entry_set_pathname(entry, name);
  lib.archive_entry_set_mode(entry, AE_IFREG | mode);
  lib.archive_entry_set_size(entry, (la_int64_t)size);
  lib.archive_entry_set_mtime(entry, NPM_MTIME, 0);
  bool written = header_passed(lib.archive_write_header(writer->archive, entry)) &&
                 lib.archive_write_data(writer->archive, content, size) == (la_ssize_t)size;
  lib.archive_entry_free(entry);
  return written ? NULL : error_of(writer->archive);
}

const char *tarball_finish(TarballWriter *writer) {
  return lib.archive_write_close(writer->archive) ? error_of(writer->archive) : NULL;
}

void tarball_free_writer(TarballWriter *writer) {
  if (writer->archive) lib.archive_free(writer->archive);
  writer->archive = NULL;
}

// Inflates with zlib, since libarchive's own filter does not check gzip's checksum.
static la_ssize_t inflate_more(struct archive *archive, void *context, const void **bytes) {
  (void)archive;
  TarballReader *reader = context;
  int size = zlib.gzread(reader->stream, reader->buffer, sizeof reader->buffer), status;
  zlib.gzerror(reader->stream, &status);
  reader->bytes_left -= size;
  if (status == Z_ERRNO) reader->stream_error = strerror(errno);
  if (status != Z_ERRNO && status != Z_OK) reader->stream_error = "it is damaged or cut short";
  if (reader->bytes_left < 0) reader->stream_error = "it unpacks to more than the limit";
  *bytes = reader->buffer;
  return reader->stream_error ? ARCHIVE_FATAL : size;
}

static const char *read_error(TarballReader *reader) {
  return reader->stream_error ? reader->stream_error : error_of(reader->archive);
}

const char *tarball_open(TarballReader *reader, const char *path, int64_t max_bytes) {
  const char *error = load_libraries();
  if (error) return error;
  reader->bytes_left = max_bytes;
  reader->stream = zlib.gzopen(path, "rbe");
  if (!reader->stream) return strerror(errno);
  reader->archive = lib.archive_read_new();
  if (!reader->archive) return strerror(ENOMEM);
  bool failed = lib.archive_read_support_format_tar(reader->archive) ||
                lib.archive_read_open(reader->archive, reader, NULL, inflate_more, NULL);
  return failed ? read_error(reader) : NULL;
}

const char *tarball_next(TarballReader *reader, TarballEntry *entry) {
  struct archive_entry *header;
  int status = lib.archive_read_next_header(reader->archive, &header);
  *entry = (TarballEntry){0};
  if (status == ARCHIVE_EOF) {
    const void *padding; // The checksum comes after it.
    while (inflate_more(reader->archive, reader, &padding) > 0) continue;
    return reader->stream_error;
  }
  if (!header_passed(status)) return read_error(reader);
  entry->name = lib.archive_entry_pathname(header);
  entry->is_file = lib.archive_entry_filetype(header) == AE_IFREG && !lib.archive_entry_hardlink(header);
  entry->mode = lib.archive_entry_perm(header);
  entry->size = lib.archive_entry_size(header);
  return entry->name ? NULL : "an entry has no name";
}

const char *tarball_save(TarballReader *reader, int fd) {
  return lib.archive_read_data_into_fd(reader->archive, fd) ? read_error(reader) : NULL;
}

void tarball_free_reader(TarballReader *reader) {
  if (reader->archive) lib.archive_free(reader->archive);
  if (reader->stream) zlib.gzclose(reader->stream);
  reader->archive = NULL;
  reader->stream = NULL;
}

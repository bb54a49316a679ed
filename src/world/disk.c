#include "world/disk.h"

#include "world/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

const char *const facet_names[] = {"content", "type", "stat", "listing", NULL};

// A file may change again with no new stat in the tick in which it changed, or while a long write goes on.
enum { SETTLING_NS = 20000000 };

void disk_open(Disk *disk, const char *root, const char *cache_file) {
  size_t size = strcmp(root, "/") ? strlen(root) : 0;
  *disk = (Disk){.root = copy_text(root, size), .root_size = size, .root_fd = open(root, O_PATH | O_CLOEXEC)};
  stamp_cache_open(&disk->cache, cache_file);
}

void disk_close(Disk *disk) {
  if (disk->root && disk->root_fd >= 0) close(disk->root_fd);
  free(disk->root);
  stamp_cache_close(&disk->cache);
  *disk = (Disk){0};
}

void folders_free(Folders *folders) {
  interner_free(&folders->paths);
  free(folders->statuses.items);
  *folders = (Folders){0};
}

// The part of a path below the root, or else all of it.
static const char *below_root(const Disk *disk, const char *path) {
  if (strncmp(path, disk->root, disk->root_size) != 0 || path[disk->root_size] != '/') return path;
  const char *rest = path + disk->root_size + 1;
  return *rest && *rest != '/' ? rest : path;
}

// Returns 0 or the error. Starting at the root saves the kernel the walk down to it.
static int stat_path(const Disk *disk, const char *path, struct stat *status, int flags) {
  return fstatat(disk->root_fd, disk->root_fd < 0 ? path : below_root(disk, path), status, flags) ? errno : 0;
}

static Hash stamp_of_numbers(uint64_t label, uint64_t first, uint64_t second) {
  uint64_t numbers[] = {label, first, second};
  return hash_append((Hash){label, label}, numbers, sizeof numbers);
}

static Hash stamp_of_error(int error) {
  if (error == ENOENT || error == ENOTDIR) return MISSING_STAMP;
  if (error == EACCES || error == ELOOP || error == ENAMETOOLONG) return stamp_of_numbers('e', error, 0);
  // A fault of the moment, such as too few descriptors, says nothing about the file. It equals no other stamp.
  static _Atomic uint64_t faults;
  return stamp_of_numbers('f', file_clock_now(), (uint64_t)getpid() << 32 | faults++);
}

static Hash stamp_of_type(mode_t mode) { return stamp_of_numbers('t', mode & S_IFMT, 0); }

static int read_content(const char *path, Hash *stamp) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return errno;
  int error = hash_file(fd, stamp) ? 0 : errno;
  close(fd);
  return error;
}

static int read_listing(const char *path, Hash *stamp) {
  DIR *folder = opendir(path);
  if (!folder) return errno;
  *stamp = stamp_of_type(S_IFDIR);
  for (const struct dirent *entry; errno = 0, (entry = readdir(folder));) {
    struct stat status;
    bool was_asked =
        entry->d_type == DT_UNKNOWN && !fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
    uint64_t type = was_asked ? IFTODT(status.st_mode) : entry->d_type;
    // A sum, since file systems list in any order.
    Hash one = hash_append((Hash){type, 0}, entry->d_name, strlen(entry->d_name));
    stamp->low += one.low;
    stamp->high += one.high;
  }
  int error = errno;
  closedir(folder);
  return error;
}

static bool needs_reading(Facet facet, const struct stat *status) {
  return facet == FACET_CONTENT ? S_ISREG(status->st_mode) : S_ISDIR(status->st_mode);
}

static Sighting sighting_of(Hash stamp, const struct stat *status) {
  return (Sighting){stamp, true, S_ISLNK(status->st_mode), changed_at(status), status->st_ino};
}

static Sighting look_inside(Disk *disk, Facet facet, const char *path) {
  int64_t now = file_clock_now();
  struct stat status;
  int error = stat_path(disk, path, &status, 0);
  if (error) return (Sighting){.stamp = stamp_of_error(error)};
  Hash stamp = stamp_of_type(status.st_mode);
  Ticket ticket = stamp_ticket(facet, path, &status);
  if (!needs_reading(facet, &status) || stamp_cache_get(&disk->cache, ticket, &stamp))
    return sighting_of(stamp, &status);

  error = facet == FACET_CONTENT ? read_content(path, &stamp) : read_listing(path, &stamp);
  // The second stat dates a change that came while reading.
  if (!error) error = stat_path(disk, path, &status, 0);
  if (error) return sighting_of(stamp_of_error(error), &status);
  if (changed_at(&status) + SETTLING_NS < now && stamp_ticket(facet, path, &status).mark == ticket.mark)
    stamp_cache_put(&disk->cache, ticket, stamp);
  return sighting_of(stamp, &status);
}

static Hash stamp_of_entry(Facet facet, const struct stat *status) {
  if (facet == FACET_TYPE) return stamp_of_type(status->st_mode);
  return stamp_of_numbers('s', status->st_mode, S_ISREG(status->st_mode) ? status->st_size : 0);
}

static Sighting look_at_entry(const Disk *disk, Facet facet, const char *path) {
  struct stat status, behind;
  int error = stat_path(disk, path, &status, AT_SYMLINK_NOFOLLOW);
  if (error) return (Sighting){.stamp = stamp_of_error(error)};
  if (!S_ISLNK(status.st_mode)) return sighting_of(stamp_of_entry(facet, &status), &status);

  char target[PATH_MAX + 1] = {0};
  if (readlink(path, target, PATH_MAX) < 0) return sighting_of(stamp_of_error(errno), &status);
  // Counted from the root where it lies there, a link is the same in each worktree.
  const char *named = below_root(disk, target);
  error = stat_path(disk, path, &behind, 0);
  Hash stamp = error ? stamp_of_error(error) : stamp_of_entry(facet, &behind);
  stamp.low += named != target;
  Sighting sighting = sighting_of(hash_append(stamp, named, strlen(named)), &status);
  if (!error && facet == FACET_STAT && changed_at(&behind) > sighting.changed_at)
    sighting.changed_at = changed_at(&behind);
  return sighting;
}

Sighting disk_look(Disk *disk, Facet facet, const char *path) {
  return facet == FACET_TYPE || facet == FACET_STAT ? look_at_entry(disk, facet, path) : look_inside(disk, facet, path);
}

static const struct stat *folder_around(const Disk *disk, Folders *folders, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!folders->began) folders->began = file_clock_now();
  uint32_t number = intern(&folders->paths, path, slash > path ? slash - path : 1);
  if (number == folders->statuses.count) {
    struct stat status;
    int error = stat_path(disk, interner_key(&folders->paths, number), &status, 0);
    ARRAY_PUSH(&folders->statuses, error ? (struct stat){.st_size = error} : status);
  }
  return &folders->statuses.items[number];
}

bool disk_glance(const Disk *disk, Folders *folders, Facet facet, const char *path, Hash *stamp) {
  if (facet == FACET_STAT) {
    *stamp = look_at_entry(disk, facet, path).stamp;
    return true;
  }
  struct stat own;
  const struct stat *status = facet == FACET_TYPE ? folder_around(disk, folders, path) : &own;
  int error = status != &own ? (status->st_mode ? 0 : (int)status->st_size) : stat_path(disk, path, &own, 0);
  if (!error) return stamp_cache_get(&disk->cache, stamp_ticket(facet, path, status), stamp);
  *stamp = stamp_of_error(error);
  return true;
}

Hash disk_stamp(Disk *disk, Folders *folders, Facet facet, const char *path) {
  Hash stamp;
  if (facet != FACET_TYPE) return disk_look(disk, facet, path).stamp;
  if (disk_glance(disk, folders, facet, path, &stamp)) return stamp;

  const struct stat *folder = folder_around(disk, folders, path);
  Sighting sighting = look_at_entry(disk, facet, path);
  // What a link leads to can change with no trace in its folder.
  bool settled_by_folder = !sighting.is_link && (sighting.found || hash_equal(sighting.stamp, MISSING_STAMP));
  if (settled_by_folder && changed_at(folder) + SETTLING_NS < folders->began)
    stamp_cache_put(&disk->cache, stamp_ticket(facet, path, folder), sighting.stamp);
  return sighting.stamp;
}

bool disk_read(const char *path, Buffer *bytes, Hash *stamp) {
  int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return false;
  struct stat status;
  ssize_t size = -1;
  if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    do {
      ARRAY_RESERVE(bytes, bytes->count ? 1 : (size_t)status.st_size + 1);
      size = TEMP_FAILURE_RETRY(read(fd, bytes->items + bytes->count, bytes->capacity - bytes->count));
      if (size > 0) bytes->count += size;
    } while (size > 0);
  }
  close(fd);
  *stamp = hash_bytes(bytes->items, bytes->count);
  return size == 0;
}

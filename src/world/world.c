#include "world/world.h"

static const char ABOVE[] = "<above>/";

void world_mount(World *world, const char *label, const char *folder) {
  Mounts *mounts = &world->mounts;
  if (intern(&mounts->labels, label, strlen(label)) == mounts->folders.count)
    ARRAY_PUSH(&mounts->folders, copy_text(folder, strlen(folder)));
}

void world_free(World *world) {
  Mounts *mounts = &world->mounts;
  for (size_t index = 0; index < mounts->folders.count; index++) free(mounts->folders.items[index]);
  free(mounts->folders.items);
  interner_free(&mounts->labels);
  *mounts = (Mounts){0};
}

static bool join(char path[PATH_MAX], const char *folder, size_t folder_size, const char *rest) {
  size_t rest_size = strlen(rest);
  if (folder_size + 1 + rest_size >= PATH_MAX) return false;
  memcpy(path, folder, folder_size);
  path[folder_size] = '/';
  memcpy(path + folder_size + 1, rest, rest_size + 1);
  return true;
}

static bool place_above(const Disk *disk, const char *rest, size_t index, char path[PATH_MAX]) {
  size_t size = disk->root_size;
  for (size_t step = 0; step <= index; step++) {
    const char *slash = memrchr(disk->root, '/', size);
    if (!slash) return false;
    size = slash - disk->root;
  }
  return join(path, disk->root, size, rest);
}

static bool place_in_mount(const Mounts *mounts, const char *name, char path[PATH_MAX]) {
  const char *end = strstr(name, ">/");
  uint32_t number = end ? interner_find(&mounts->labels, name + 1, end - name - 1) : NOT_INTERNED;
  if (number == NOT_INTERNED) return false;
  return join(path, mounts->folders.items[number], strlen(mounts->folders.items[number]), end + 2);
}

bool world_place(const World *world, const char *name, size_t index, char path[PATH_MAX]) {
  if (name[0] == '<' && strncmp(name, ABOVE, strlen(ABOVE)) == 0)
    return place_above(world->disk, name + strlen(ABOVE), index, path);
  if (index > 0) return false;
  if (name[0] == '<') return place_in_mount(&world->mounts, name, path);
  if (name[0] == '/') return join(path, "", 0, name + 1);
  return join(path, world->disk->root, world->disk->root_size, name);
}

static Hash combine(Hash nearer, Hash farther) {
  if (hash_equal(farther, MISSING_STAMP)) return nearer;
  return hash_equal(nearer, MISSING_STAMP) ? farther : hash_append(nearer, &farther, sizeof farther);
}

Sighting world_look(World *world, Facet facet, const char *name) {
  char path[PATH_MAX];
  Sighting all = {.stamp = MISSING_STAMP};
  for (size_t index = 0; world_place(world, name, index, path); index++) {
    Sighting one = disk_look(world->disk, facet, path);
    all.stamp = combine(all.stamp, one.stamp);
    if (!all.found) all.inode = one.inode;
    if (one.changed_at > all.changed_at) all.changed_at = one.changed_at;
    all.found |= one.found;
    all.is_link |= one.is_link;
  }
  return all;
}

Hash world_stamp(World *world, Folders *folders, Facet facet, const char *name) {
  char path[PATH_MAX];
  Hash all = MISSING_STAMP;
  for (size_t index = 0; world_place(world, name, index, path); index++)
    all = combine(all, disk_stamp(world->disk, folders, facet, path));
  return all;
}

bool world_glance(const World *world, Folders *folders, Facet facet, const char *name, Hash *stamp) {
  char path[PATH_MAX];
  *stamp = MISSING_STAMP;
  for (size_t index = 0; world_place(world, name, index, path); index++) {
    Hash one;
    if (!disk_glance(world->disk, folders, facet, path, &one)) return false;
    *stamp = combine(*stamp, one);
  }
  return true;
}

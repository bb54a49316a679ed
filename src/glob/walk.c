#include "glob/walk.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  const Glob *glob;
  WalkOptions options;
  Paths found;
  char path[PATH_MAX];
} Walk;

typedef struct Folder {
  int descriptor;
  size_t path_length; // with its final slash
  const bool *state;
  bool *next; // room for the state after one of its names
  const struct Folder *parent;
} Folder;

static void walk_folder(Walk *walk, const Folder *parent, const char *name, size_t path_length);

static bool is_above(const Folder *folder, const struct stat *target) {
  for (struct stat status; folder->parent; folder = folder->parent) {
    if (fstat(folder->descriptor, &status) != 0) return true;
    if (status.st_dev == target->st_dev && status.st_ino == target->st_ino) return true;
  }
  return false;
}

static bool is_shunned(const char *name) {
  if (name[0] != '.') return strcmp(name, "node_modules") == 0;
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(name, ".git") == 0;
}

// `type` is one of dirent's.
static void visit(Walk *walk, const Folder *folder, const char *name, int type) {
  struct stat status;
  NameType treatment = NAME_ORDINARY;
  if (type == DT_UNKNOWN) {
    if (fstatat(folder->descriptor, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return;
    type = IFTODT(status.st_mode);
  }
  if (type == DT_LNK) {
    if (fstatat(folder->descriptor, name, &status, 0) != 0) return;
    type = IFTODT(status.st_mode);
    if (type == DT_DIR && (!walk->options.follow || is_above(folder, &status))) treatment = NAME_LINK;
  }
  if (is_shunned(name)) treatment = NAME_SHUNNED;

  size_t length = strlen(name);
  size_t end = folder->path_length + length;
  if (end + 1 >= sizeof walk->path) return;
  memcpy(walk->path + folder->path_length, name, length);
  glob_advance(walk->glob, folder->state, name, length, treatment, folder->next);
  bool is_wanted = type == DT_REG || (type == DT_DIR && walk->options.folders);
  if (is_wanted && glob_accepts(walk->glob, folder->next)) ARRAY_PUSH(&walk->found, copy_text(walk->path, end));
  if (type == DT_DIR && glob_may_go_on(walk->glob, folder->next)) {
    walk->path[end] = '/';
    walk_folder(walk, folder, name, end + 1);
  }
}

// The name that every pattern spells out next, if they agree: the folder needs no listing then.
static const char *only_name(const Glob *glob, const bool *state) {
  const char *only = NULL;
  for (size_t i = 0; i < glob->count; i++) {
    const Step *step = &glob->steps[i];
    if (!state[i] || step->excludes || step->type == STEP_END) continue;
    const char *name = step->type == STEP_NAME ? segment_literal(step->segment) : NULL;
    if (!name || (only && strcmp(only, name) != 0)) return NULL;
    only = name;
  }
  return only;
}

static void walk_folder(Walk *walk, const Folder *parent, const char *name, size_t path_length) {
  int descriptor = openat(parent->descriptor, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  Folder folder = {descriptor, path_length, parent->next, allocate(walk->glob->count + 1, sizeof(bool)), parent};
  const char *only = only_name(walk->glob, folder.state);
  DIR *listing = only ? NULL : fdopendir(descriptor);
  if (listing) {
    for (const struct dirent *entry; (entry = readdir(listing));) {
      visit(walk, &folder, entry->d_name, entry->d_type);
    }
    closedir(listing);
  } else {
    if (only) visit(walk, &folder, only, DT_UNKNOWN);
    close(descriptor);
  }
  free(folder.next);
}

static int compare_paths(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

Paths glob_walk(const Glob *glob, const char *folder, WalkOptions options) {
  Walk walk = {.glob = glob, .options = options};
  Folder outside = {.descriptor = AT_FDCWD, .next = allocate(glob->count + 1, sizeof(bool))};
  glob_start(glob, outside.next);
  walk_folder(&walk, &outside, folder, 0);
  free(outside.next);
  if (walk.found.count > 1) qsort((void *)walk.found.items, walk.found.count, sizeof(char *), compare_paths);
  return walk.found;
}

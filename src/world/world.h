// Where the names in kept runs lead, in one checkout with its builds:
//
//   lib/a.js                 below the root ("./<a>" where a real name starts with "<")
//   /etc/hosts               itself
//   <my-cli>/lib/a.js        below the folder mounted as my-cli
//   <above>/node_modules/x   below each of the folders above the root
#pragma once

#include "world/disk.h"

#include <limits.h>

typedef struct {
  Interner labels;
  ARRAY(char *) folders;
} Mounts;

typedef struct {
  Disk *disk;
  Mounts mounts;
} World;

void world_mount(World *world, const char *label, const char *folder);
void world_free(World *world);

// Writes the path of the name's place number `index`, nearest first. False when it has no more.
bool world_place(const World *world, const char *name, size_t index, char path[PATH_MAX]);

// As disk_look, disk_stamp and disk_glance, by name. A name with several places has the stamp of those that exist.
Sighting world_look(World *world, Facet facet, const char *name);
Hash world_stamp(World *world, Folders *folders, Facet facet, const char *name);
bool world_glance(const World *world, Folders *folders, Facet facet, const char *name, Hash *stamp);

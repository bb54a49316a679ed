// What the build puts into the program (cmake/embed.lua). Each table ends with a null name.
#pragma once

#include <lauxlib.h>
#include <stddef.h>
#include <string.h>

typedef struct {
  const char *name;
  size_t offset; // into embedded_bytes
  size_t size;
} Embedded;

extern const char embedded_bytes[];
extern const char embedded_digest[]; // hexadecimal, of all the bytes
extern const Embedded embedded_modules[];
extern const Embedded embedded_assets[];
extern const luaL_Reg host_modules[];

static inline const Embedded *embedded_find(const Embedded *table, const char *name) {
  for (; table->name; table++)
    if (strcmp(table->name, name) == 0) return table;
  return NULL;
}

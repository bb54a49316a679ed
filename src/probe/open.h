// The notes around one opening of a file.
#pragma once

#include "probe/probe.h"

typedef struct {
  int folder;
  const char *path;
  int flags;
  bool writes;
  Found before; // if it writes
} Opening;

Opening open_begin(int folder, const char *path, int flags);
void open_end(const Opening *opening, bool opened);

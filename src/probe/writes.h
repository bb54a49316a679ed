// The notes around one change to a path, other than by opening it.
#pragma once

#include "probe/probe.h"

typedef struct {
  int folder;
  const char *path;
} Place;

typedef struct {
  TraceOp op;
  Place place;
  Found before;
  bool is_symlink;
  Place from;  // of a renaming
  Found moved; // what was there
} Change;

Change change_begin(TraceOp op, Place place);
Change symlink_begin(Place place);
Change link_begin(Place from, Place place, int flags);
Change rename_begin(Place from, Place place, unsigned flags);
void change_end(const Change *change, bool done); // `errno` says why not

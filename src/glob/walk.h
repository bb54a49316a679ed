// Finds the files that a Glob matches. Wildcards never enter `node_modules` or `.git`.
#pragma once

#include "base/array.h"
#include "glob/glob.h"

typedef struct {
  bool folders; // report folders too
  bool follow;  // `**` follows links to folders, short of a cycle
} WalkOptions;

typedef ARRAY(char *) Paths;

// Relative paths, sorted by their bytes, for the caller to free. What can't be read holds no match.
Paths glob_walk(const Glob *glob, const char *folder, WalkOptions options);

// Many patterns matched at once, a name at a time, so that a walk enters only folders that can
// hold a match. Braces are expanded before they get here.
#pragma once

#include "glob/segment.h"

typedef enum { STEP_NAME, STEP_FOLDERS, STEP_END } StepType;

typedef struct {
  StepType type;    // STEP_FOLDERS is `**`
  Segment *segment; // STEP_NAME only
  bool excludes;    // its pattern began with `!`
  bool first;       // in its pattern
  bool takes_all;   // a `**` that ended its pattern
} Step;

// All patterns, one after the other. A state of the match is a bool for each step: is it next?
typedef struct {
  Step *steps;
  size_t count;
  unsigned flags; // GLOB_*
} Glob;

// How wildcards treat a name.
typedef enum {
  NAME_ORDINARY,
  NAME_LINK,    // to a folder: `**` goes no deeper than it, and a leading `**` not even into it
  NAME_SHUNNED, // only matched where it is spelt out
} NameType;

// False if a name's pattern is too long.
bool glob_add(Glob *glob, const char *pattern, size_t length, bool excludes);
void glob_free(Glob *glob);

void glob_start(const Glob *glob, bool *state);
void glob_advance(const Glob *glob, const bool *state, const char *name, size_t length, NameType type, bool *next);

// Does the path so far match a pattern, and none that excludes?
bool glob_accepts(const Glob *glob, const bool *state);
// Could a longer path?
bool glob_may_go_on(const Glob *glob, const bool *state);

// `scratch` has room for two states.
bool glob_matches(const Glob *glob, const char *path, size_t length, bool *scratch);

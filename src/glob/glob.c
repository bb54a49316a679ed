#include "glob/glob.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t name_length(const char *path, size_t length) {
  const char *slash = memchr(path, '/', length);
  return slash ? (size_t)(slash - path) : length;
}

bool glob_add(Glob *glob, const char *pattern, size_t length, bool excludes) {
  size_t most = 3; // the last name, a `*` after a final `**`, and the end
  for (size_t i = 0; i < length; i++) most += pattern[i] == '/';
  Step *steps = reallocate(glob->steps, glob->count + most, sizeof(Step));
  glob->steps = steps;

  unsigned flags = glob->flags | (excludes ? GLOB_DOT : 0);
  bool compiled = true;
  for (size_t at = 0; at <= length && compiled;) {
    size_t size = name_length(pattern + at, length - at);
    bool is_last = at + size == length;
    bool is_folders = size == 2 && memcmp(pattern + at, "**", 2) == 0;
    Step step = {.type = STEP_FOLDERS, .excludes = excludes, .first = at == 0, .takes_all = is_last};
    if (is_folders) steps[glob->count++] = step;
    // A final `**` is also the `*` that matches the file.
    if (!is_folders || is_last) {
      step.type = STEP_NAME;
      step.segment = segment_compile(pattern + at, size, flags);
      compiled = step.segment != NULL;
      if (compiled) steps[glob->count++] = step;
    }
    at += size + 1;
  }
  steps[glob->count++] = (Step){.type = STEP_END, .excludes = excludes};
  return compiled;
}

void glob_free(Glob *glob) {
  for (size_t i = 0; i < glob->count; i++) segment_free(glob->steps[i].segment);
  free(glob->steps);
  *glob = (Glob){0};
}

// `**` may stand for no folder at all.
static void enter(const Glob *glob, bool *state, size_t step) {
  state[step] = true;
  while (glob->steps[step].type == STEP_FOLDERS) state[++step] = true;
}

void glob_start(const Glob *glob, bool *state) {
  memset(state, false, glob->count);
  for (size_t i = 0; i < glob->count; i++) {
    if (glob->steps[i].first) enter(glob, state, i);
  }
}

void glob_advance(const Glob *glob, const bool *state, const char *name, size_t length, NameType type, bool *next) {
  bool hidden = length > 0 && name[0] == '.' && !(glob->flags & GLOB_DOT);
  memset(next, false, glob->count);
  for (size_t i = 0; i < glob->count; i++) {
    if (!state[i]) continue;
    const Step *step = &glob->steps[i];
    if (step->type == STEP_NAME) {
      if (type == NAME_SHUNNED && !step->excludes && !segment_literal(step->segment)) continue;
      if (segment_matches(step->segment, name, length)) enter(glob, next, i + 1);
    } else if (step->type == STEP_FOLDERS) {
      if (step->excludes || (!hidden && type == NAME_ORDINARY))
        enter(glob, next, i);
      else if (!hidden && type == NAME_LINK && !step->first)
        enter(glob, next, i + 1);
    }
  }
}

bool glob_accepts(const Glob *glob, const bool *state) {
  bool included = false;
  for (size_t i = 0; i < glob->count; i++) {
    if (!state[i] || glob->steps[i].type != STEP_END) continue;
    if (glob->steps[i].excludes) return false;
    included = true;
  }
  return included;
}

bool glob_may_go_on(const Glob *glob, const bool *state) {
  bool open = false;
  for (size_t i = 0; i < glob->count; i++) {
    const Step *step = &glob->steps[i];
    if (!state[i] || step->type == STEP_END) continue;
    if (step->excludes && step->type == STEP_FOLDERS && step->takes_all) return false;
    open |= !step->excludes;
  }
  return open;
}

bool glob_matches(const Glob *glob, const char *path, size_t length, bool *scratch) {
  bool *state = scratch;
  bool *next = scratch + glob->count;
  glob_start(glob, state);
  for (size_t at = 0; at <= length;) {
    size_t size = name_length(path + at, length - at);
    glob_advance(glob, state, path + at, size, NAME_ORDINARY, next);
    memcpy(state, next, glob->count);
    at += size + 1;
  }
  return glob_accepts(glob, state);
}

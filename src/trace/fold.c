#include "trace/fold.h"

#include "trace/examine.h"

#define USES_OF_FILE (USE_STAT | USE_READ | USE_LOAD | USE_SOURCE | USE_MANIFEST)

// The nearest sealed one of a path and the folders above it.
static const PathState *seal_over(const TraceLog *log, const PathState *states, uint32_t path) {
  while (path != NOT_INTERNED && !states[path].sealed) path = log->parents.items[path];
  return path == NOT_INTERNED ? NULL : &states[path];
}

bool trace_is_own(const TraceLog *log, const PathState *states, uint32_t path) {
  return path != NOT_INTERNED && (states[path].own || seal_over(log, states, path));
}

// What the run finds in a folder that it has made counts, since the next run may meet that folder with more in it.
static bool counts(const TraceLog *log, const PathState *states, uint32_t path, uint8_t use) {
  return use == USE_LIST ? !seal_over(log, states, path) : !trace_is_own(log, states, path);
}

// Unless the folder was removed again: then all rests on its being missing.
static void forget_what_is_gone(const TraceLog *log, PathState *states) {
  for (uint32_t path = 0; path < log->parents.count; path++) {
    const PathState *seal = states[path].uses ? seal_over(log, states, log->parents.items[path]) : NULL;
    if (seal && seal->before == TRACE_MISSING && seal->uses & USE_LOOK) states[path].uses = 0;
  }
}

static uint8_t use_of(uint8_t op) {
  switch (op) {
    case TRACE_LOOK: return USE_LOOK;
    case TRACE_STAT: return USE_STAT;
    case TRACE_LIST: return USE_LIST;
    case TRACE_READ: return USE_READ;
    case TRACE_LOAD: return USE_LOAD;
    case TRACE_SOURCE: return USE_SOURCE;
    case TRACE_MANIFEST: return USE_MANIFEST;
    default: return 0;
  }
}

static void fold_use(PathState *state, uint8_t use, const Event *event, int64_t bits) {
  if (use == USE_LOOK) {
    state->unstable |=
        state->uses & USE_LOOK && (state->looked != event->found || state->link_version != event->version);
    state->looked = event->found;
    state->link_version = event->version;
  } else if (use == USE_LIST) {
    uint64_t listing = event->version - state->own_names;
    state->unstable |= state->uses & USE_LIST && state->listing != listing;
    state->listing = listing;
  } else if (!state->digest || !state->written) {
    state->unstable |= state->edited && !(state->uses & USES_OF_FILE); // what was there before is not known
    state->unstable |= state->uses & USES_OF_FILE && (state->inode != event->inode || state->version != event->version);
    state->inode = event->inode;
    state->version = event->version;
    state->young |= event->young;
    state->stream |= event->found == TRACE_OTHER;
  }
  state->uses |= use;
  state->bits |= bits;
}

static void fold_write(const TraceLog *log, PathState *states, const Event *event, int64_t bits) {
  PathState *state = &states[event->text];
  uint32_t parent = log->parents.items[event->text];
  if (parent == NOT_INTERNED) return;
  bool in_own = seal_over(log, states, parent) != NULL;
  bool removes = event->op == TRACE_REMOVE || event->op == TRACE_MOVE;
  bool makes = !removes && event->found == TRACE_MISSING;
  if (!state->written) state->before = in_own ? TRACE_MISSING : event->found;
  state->moved |= event->op == TRACE_MOVE && !in_own && !state->own;
  state->own |= makes || removes || event->op == TRACE_REPLACE;
  state->sealed |= removes || event->op == TRACE_REPLACE;
  state->edited |= event->op == TRACE_EDIT;
  state->written = true;
  state->output |= bits != SPAN_WRITES_ONLY;
  state->bits |= bits;
  if (in_own) return;
  const char *name = strrchr(interner_key(&log->texts, event->text), '/') + 1;
  uint64_t term = listing_term(name, strlen(name));
  states[parent].own_names += makes ? term : removes ? 0 - term : 0;
}

// Like a write, such a fact tells what is the run's own.
static bool makes_something(const char *fact) {
  return strncmp(fact, "serves ", strlen("serves ")) == 0 || strncmp(fact, "ignored ", strlen("ignored ")) == 0;
}

PathState *trace_fold(const TraceLog *log, const int64_t *spans) {
  PathState *states = allocate(log->parents.count + 1, sizeof *states);
  for (size_t index = 0; index < log->events.count; index++) {
    const Event *event = &log->events.items[index];
    int64_t bits = spans[event->span];
    uint8_t use = use_of(event->op);
    if (bits == SPAN_SKIPPED) continue;
    if (event->op == TRACE_FACT) {
      states[event->text].fact |= bits != SPAN_WRITES_ONLY || makes_something(interner_key(&log->texts, event->text));
    } else if (event->op == TRACE_DIGEST) {
      PathState *state = &states[event->text];
      if (state->uses & USES_OF_FILE && state->version == event->version && !state->digest)
        state->digest = event->inode;
    } else if (!use) {
      fold_write(log, states, event, bits);
    } else if (bits != SPAN_WRITES_ONLY && counts(log, states, event->text, use)) {
      fold_use(&states[event->text], use, event, bits);
    }
  }
  forget_what_is_gone(log, states);
  return states;
}

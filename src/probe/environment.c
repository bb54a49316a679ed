// The environment: which variables are asked for, and the probe's own, which every child must get.
#include "probe/probe.h"

#include <stdio.h>

enum { TRACE, LIBRARY, PROBE, ROOT, DEPTH, COMMAND, COMMAND_FOLDER, OWN_COUNT };
static const char *const own_names[OWN_COUNT] = {"TCM_TRACE", "TCM_LIBRARY", "TCM_PROBE",         "TCM_ROOT",
                                                 "TCM_DEPTH", "TCM_COMMAND", "TCM_COMMAND_FOLDER"};
// As "NAME=value", or empty. Copies, since a program may clear or overwrite its environment.
static char own[OWN_COUNT][PATH_MAX];

static const char *value_of(const char *entry, const char *name) {
  size_t length = strlen(name);
  return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *environment_find(char *const *environment, const char *name) {
  for (; environment && *environment; environment++) {
    const char *value = **environment == *name ? value_of(*environment, name) : NULL;
    if (value) {
      return value;
    }
  }
  return NULL;
}

static void remember(int index, const char *value) {
  if (value) {
    snprintf(own[index], PATH_MAX, "%s=%s", own_names[index], value);
  }
}

static const char *own_value(int index) { return *own[index] ? own[index] + strlen(own_names[index]) + 1 : ""; }

void environment_remember(void) {
  for (int i = 0; i < OWN_COUNT; i++) {
    remember(i, environment_find(environ, own_names[i]));
  }
}

const char *environment_trace(void) { return own_value(TRACE); }

const char *environment_command_folder(void) { return own_value(COMMAND_FOLDER); }

void environment_set_command_folder(const char *folder) { remember(COMMAND_FOLDER, folder); }

void environment_set_command(const char *command) {
  remember(COMMAND, command);
  log_append((TraceRecord){.op = TRACE_COMMAND}, command);
  log_forget();
}

static const char *find_or_empty(char *const *environment, const char *name) {
  const char *value = environment_find(environment, name);
  return value ? value : "";
}

#define ADDED_ENTRIES (OWN_COUNT + 3) // with the two lists below and the null pointer

size_t environment_room(char *const *environment) {
  return (count_of(environment) + ADDED_ENTRIES) * sizeof(char *) + 4 * (size_t)PATH_MAX +
         strlen(find_or_empty(environment, "LD_PRELOAD")) + strlen(find_or_empty(environment, "NODE_OPTIONS"));
}

static void put(char **entries, const char *name, char *entry) {
  while (*entries && !value_of(*entries, name)) {
    entries++;
  }
  if (!*entries) {
    entries[1] = NULL;
  }
  *entries = entry;
}

// As tcm.trace.environment writes it.
static char *write_option(char *out) {
  out = stpcpy(out, "--require \"");
  for (const char *path = own_value(PROBE); *path; *out++ = *path++) {
    if (*path == '"' || *path == '\\') {
      *out++ = '\\';
    }
  }
  return stpcpy(out, "\"");
}

void environment_drop_preload(void) {
  char option[2 * PATH_MAX + 16];
  size_t length = (size_t)(write_option(option) - option);
  for (char *found; (found = strstr(find_or_empty(environ, "NODE_OPTIONS"), option));) memset(found, ' ', length);
}

// `entry` is "NAME=item": adds what the variable holds, and sets it, unless the item is in it.
static char *put_first(char **entries, const char *name, char *entry) {
  const char *others = find_or_empty(entries, name);
  char *end = entry + strlen(entry);
  // Nothing may run before the preload. A library may come earlier, as a sanitizer's must.
  const char *place = strstr(others, value_of(entry, name));
  if (!place || (place != others && strcmp(name, "NODE_OPTIONS") == 0)) {
    end = *others ? stpcpy(stpcpy(end, " "), others) : end;
    put(entries, name, entry);
  }
  return end + 1;
}

// `environment` with whatever it lacks of the probe's variables.
char **environment_restore(char *const *environment, void *room) {
  const char *trace = environment_find(environment, "TCM_TRACE");
  if (!probe_active()) {
    return (char **)environment;
  }
  if (trace && strcmp(trace, own_value(TRACE)) != 0) { // a tcm inside this run traces it
    log_fact("nested", "", 0);
    return (char **)environment;
  }
  size_t count = count_of(environment);
  char **entries = (char **)room;
  for (size_t i = 0; i < count; i++) {
    entries[i] = environment[i];
  }
  entries[count] = NULL;
  for (int i = 0; i < OWN_COUNT; i++) {
    if (*own[i] && !environment_find(entries, own_names[i])) {
      put(entries, own_names[i], own[i]);
    }
  }
  char *text = (char *)(entries + count + ADDED_ENTRIES);
  stpcpy(stpcpy(text, "LD_PRELOAD="), own_value(LIBRARY));
  text = put_first(entries, "LD_PRELOAD", text);
  write_option(stpcpy(text, "NODE_OPTIONS="));
  put_first(entries, "NODE_OPTIONS", text);
  return entries;
}

// Node copies the environment for a new thread by asking for each variable in turn, which is no use
// of any. With two of the probe's own in front, such a sweep can be told from its start.
static bool sweeps_marked;
static THREAD_LOCAL size_t swept;

void environment_mark_sweeps(void) {
  for (int i = TRACE; i <= LIBRARY && !sweeps_marked; i++) {
    for (char **entry = environ + i; environ[0] && *entry; entry++) {
      if (value_of(*entry, own_names[i])) {
        char *moved = *entry;
        memmove((void *)(environ + i + 1), (void *)(environ + i), (size_t)(entry - environ - i) * sizeof *entry);
        environ[i] = moved;
        break;
      }
    }
  }
  sweeps_marked = true;
}

static bool continues_sweep(const char *name) {
  if (!sweeps_marked || !environ) {
    return false;
  }
  if (swept > 0 && swept <= count_of(environ) && value_of(environ[swept - 1], name)) {
    return true; // asked again, with more room
  }
  if (swept > 0 && swept < count_of(environ) && value_of(environ[swept], name)) {
    swept = environ[swept + 1] ? swept + 1 : 0;
    return true;
  }
  swept = strcmp(name, own_names[TRACE]) == 0;
  return false;
}

static char *look_up(const char *name) {
  if (!continues_sweep(name)) {
    bool for_modules = node_is_starting() && strcmp(name, "HOME") == 0;
    log_fact(for_modules ? "home_modules" : "variable", name, strlen(name));
  }
  return (char *)environment_find(environ, name);
}

WRAP(char *, getenv, (const char *name)) { return look_up(name); }

// The probe is never loaded into a privileged program, where the two would differ.
WRAP(char *, secure_getenv, (const char *name)) { return look_up(name); }

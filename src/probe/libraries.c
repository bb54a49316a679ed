// The dynamic linker opens libraries by calls of its own. So its list is read instead, and its searches are repeated.
#include "probe/probe.h"

#include <stdio.h>
#include <sys/auxv.h>

#include "trace/linking.h"

#define MOST_FOLDERS 64
#define NOT_FOUND ": cannot open shared object file"

typedef struct dl_phdr_info Object;

// The hashes of the folders that have been searched, as they were written and as they are.
typedef struct {
  uint64_t folders[MOST_FOLDERS];
  size_t count;
} Searched;

static bool is_go(const Object *object) {
  for (int i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    const void *at = (const void *)(object->dlpi_addr + segment->p_vaddr);
    if (segment->p_type == PT_NOTE && notes_name_go(at, segment->p_memsz)) return true;
  }
  return false;
}

static int stop_at_program(Object *object, size_t size, void *go) {
  (void)size;
  *(bool *)go = is_go(object);
  return 1;
}

bool program_is_go(void) {
  bool go = false;
  ElfW(Ehdr) header = {0};
  dl_iterate_phdr(stop_at_program, &go);
  long file = SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0) return go;
  go |= SYSCALL(SYS_read, file, &header, sizeof header) > 0 && sections_name_go(SYSCALL, file, &header);
  SYSCALL(SYS_close, file);
  return go;
}

static bool is_library(const Object *object) {
  return strchr(object->dlpi_name, '/') && !starts_with(object->dlpi_name, "/proc/");
}

static void note_candidate(const char *folder, const char *name) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX) note_use(TRACE_LOOK, AT_FDCWD, path, FOLLOW);
}

static int note_namesake(Object *object, size_t size, void *folder) {
  (void)size;
  if (is_library(object)) note_candidate(folder, basename(object->dlpi_name));
  return 0;
}

static bool is_new(const char *folder, Searched *searched) {
  uint64_t hash = trace_hash(0, folder, strlen(folder));
  for (size_t i = 0; i < searched->count; i++)
    if (searched->folders[i] == hash) return false;
  if (searched->count < MOST_FOLDERS) searched->folders[searched->count++] = hash;
  return true;
}

// Any library that is loaded may have been looked for there. Many ways of writing a folder lead to the same.
static void note_folder(const char *written, Searched *searched) {
  char folder[PATH_MAX];
  if (!is_new(written, searched)) return;
  note_use(TRACE_LOOK, AT_FDCWD, written, FOLLOW);
  int opened = (int)SYSCALL(SYS_openat, AT_FDCWD, written, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (opened < 0) return;
  bool named = path_absolute(opened, "", folder);
  SYSCALL(SYS_close, opened);
  if (!named || (strcmp(folder, written) != 0 && !is_new(folder, searched))) return;
  note_candidate(folder, "glibc-hwcaps"); // which holds variants for newer processors
  dl_iterate_phdr(note_namesake, folder);
}

// `list` is folders with colons between them, in which "$ORIGIN" is that of the file `owner`.
static void note_search(const char *list, const char *owner, Searched *searched) {
  char folder[PATH_MAX];
  for (const char *end = list; *end; list = end + 1) {
    end = strchrnul(list, ':');
    int origin = starts_with(list, "$ORIGIN") ? 7 : starts_with(list, "${ORIGIN}") ? 9 : 0;
    const char *start = origin ? owner : *list == '/' ? "" : "./";
    int start_length = (int)(origin ? strrchr(owner, '/') - owner : strchr(start, 0) - start);
    snprintf(folder, sizeof folder, "%.*s%.*s", start_length, start, (int)(end - list) - origin, list + origin);
    note_folder(folder, searched);
  }
}

// Its RUNPATH or RPATH, if it has one.
static const char *search_path_of(const Object *object) {
  const ElfW(Dyn) *entry = NULL, *path = NULL;
  ElfW(Addr) strings = 0;
  for (int i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entry = (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
  for (; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_RUNPATH || (entry->d_tag == DT_RPATH && !path)) path = entry;
  }
  if (strings < object->dlpi_addr) strings += object->dlpi_addr; // A read-only table is not relocated.
  return path ? (const char *)(strings + path->d_un.d_val) : NULL;
}

static int note_object(Object *object, size_t size, void *loads) {
  (void)size;
  if (is_library(object)) note_use(TRACE_READ, AT_FDCWD, object->dlpi_name, FOLLOW);
  if (is_go(object)) log_blind(basename(object->dlpi_name));
  *(uint64_t *)loads = object->dlpi_adds;
  return 0;
}

static int note_search_of(Object *object, size_t size, void *searched) {
  (void)size;
  char program[PATH_MAX];
  const char *list = search_path_of(object), *owner = object->dlpi_name;
  if (!list) return 0;
  if (!strchr(owner, '/')) {
    long length = SYSCALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program, sizeof program - 1);
    if (length <= 0) return 0;
    program[length] = 0;
    owner = program;
  }
  note_search(list, owner, searched);
  return 0;
}

void note_libraries(void) {
  KEEP_ERRNO;
  static uint64_t loads_searched_for;
  Searched searched = {0};
  uint64_t loads = 0;
  if (!probe_active()) return;
  dl_iterate_phdr(note_object, &loads);
  if (__atomic_exchange_n(&loads_searched_for, loads, __ATOMIC_RELAXED) == loads) return;
  dl_iterate_phdr(note_search_of, &searched);
  const char *list = environment_find(environ, "LD_LIBRARY_PATH");
  if (list) note_search(list, "./", &searched);
}

WRAP(int, dlclose, (void *library)) {
  note_libraries();
  return REAL(dlclose)(library);
}

// Only its message tells of a library that was not found: a wrapper of `dlopen` would change where that searches.
WRAP(char *, dlerror, (void)) {
  char name[PATH_MAX];
  char *message = REAL(dlerror)();
  const char *end = message ? strstr(message, NOT_FOUND) : NULL;
  if (!end) return message;
  snprintf(name, sizeof name, "%.*s", (int)(end - message), message);
  strchr(name, '/') ? note_use(TRACE_LOOK, AT_FDCWD, name, FOLLOW) : log_fact("unfound", name, strlen(name));
  return message;
}

// Finding libc's own clears the message, so that is done before there is one.
__attribute__((constructor)) static void find_dlerror(void) { wrap_dlerror(); }

// Which programs call the kernel behind the probe's back, and how they are handed to the follower (probe/follower.c).
#pragma once

#include "trace/examine.h"

#include <link.h>

// The follower needs some program to be preloaded into: `sh -c FOLLOWER_SCRIPT PATH ARGUMENT0 ARGUMENT1…`. It knows
// this script, and takes over. Should the probe not load, the shell starts the program unfollowed.
#define FOLLOWER_HOST "/bin/sh"
#define FOLLOWER_SCRIPT ": tcm-follower; shift; exec \"$0\" \"$@\""

#ifdef __x86_64__
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

// Go calls the kernel without libc, also in a program that loads it.
static inline bool notes_name_go(const void *notes, size_t size) { return memmem(notes, size, "\4\0\0\0Go\0\0", 8); }

// A reproducible build leaves the note out, but no build this section.
static inline bool sections_name_go(SystemCall *call, long file, const ElfW(Ehdr) * header) {
  ElfW(Shdr) table = {0};
  char names[1024];
  call(SYS_pread64, file, &table, sizeof table, header->e_shoff + header->e_shstrndx * sizeof table);
  if (table.sh_type != SHT_STRTAB) return false;
  size_t wanted = table.sh_size < sizeof names ? table.sh_size : sizeof names;
  long size = call(SYS_pread64, file, names, wanted, table.sh_offset);
  return size > 0 && memmem(names, (size_t)size, ".noptrdata", sizeof ".noptrdata");
}

static inline bool is_static_or_go(SystemCall *call, long file, const ElfW(Ehdr) * header) {
  ElfW(Phdr) segments[32] = {0};
  char notes[512];
  bool is_dynamic = false;
  if (memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_machine != OWN_MACHINE) return false;
  if (header->e_type != ET_EXEC && header->e_type != ET_DYN) return false;
  if (call(SYS_pread64, file, segments, sizeof segments, header->e_phoff) <= 0) return false;
  for (size_t i = 0; i < header->e_phnum && i < sizeof segments / sizeof *segments; i++) {
    is_dynamic |= segments[i].p_type == PT_INTERP;
    if (segments[i].p_type != PT_NOTE) continue;
    size_t wanted = segments[i].p_filesz < sizeof notes ? segments[i].p_filesz : sizeof notes;
    long size = call(SYS_pread64, file, notes, wanted, segments[i].p_offset);
    if (size > 0 && notes_name_go(notes, (size_t)size)) return true;
  }
  return !is_dynamic || sections_name_go(call, file, header);
}

// Under the follower, such a program would not get its privileges.
static inline bool is_privileged(SystemCall *call, const char *path) {
  struct stat status;
  return call(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 &&
         (status.st_mode & (S_ISUID | S_ISGID) || call(SYS_getxattr, path, "security.capability", NULL, 0) > 0);
}

static inline bool program_needs_follower(SystemCall *call, const char *path, bool may_be_script) {
  union {
    ElfW(Ehdr) header;
    char line[256];
  } start = {.line = {0}};
  if (trace_examine(call, AT_FDCWD, path, 0).found != TRACE_FILE) return false;
  long file = call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  call(SYS_read, file, &start, sizeof start - 1);
  bool needs = is_static_or_go(call, file, &start.header);
  call(SYS_close, file);
  if (may_be_script && strncmp(start.line, "#!", 2) == 0) {
    char *interpreter = start.line + 2 + strspn(start.line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = 0;
    needs = program_needs_follower(call, interpreter, false);
  }
  return needs && call(SYS_faccessat, AT_FDCWD, path, X_OK) == 0 && !is_privileged(call, path);
}

// Whether this is a static or Go program that can be run, or a script of one.
static inline bool needs_follower(SystemCall *call, const char *path) {
  return program_needs_follower(call, path, true);
}

// A shell takes in the whole environment and never asks for a variable. What it can use of them
// is what its scripts name, so those are searched here, where their text need not be written down.
#include "probe/probe.h"

#include <sys/mman.h>

#define LARGEST_SCRIPT (1 << 20)

static bool is_shell;

static bool in_name(char c) { return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

static bool is_one_of(const char *word, size_t length, const char *const *words) {
  for (; *words; words++) {
    if (strlen(*words) == length && memcmp(*words, word, length) == 0) {
      return true;
    }
  }
  return false;
}

static void note_everything(void) { log_fact("environment", "values", strlen("values")); }

// A value of the environment may have been pasted into the script, and must not reach the log.
static void note_variable(const char *name, size_t length) {
  for (char **entry = environ; entry && *entry; entry++) {
    const char *value = strchrnul(*entry, '=');
    for (const char *sign = value; (sign = strchr(sign, '$')); sign++) {
      if (strncmp(sign + 1 + (sign[1] == '{'), name, length) == 0 && !starts_with(*entry, "npm_lifecycle_script=")) {
        note_everything();
        return;
      }
    }
  }
  log_fact("variable", name, length);
}

// Whether the word before `rest` lists variables, or names them by a computed text.
static bool reaches_any(const char *word, const char *rest, const char *end) {
  static const char *const always[] = {"eval", "declare", "typeset", "compgen", "let", NULL};
  static const char *const when_bare[] = {"set", "export", "readonly", NULL};
  size_t length = (size_t)(rest - word);
  while (rest < end && *rest == ' ') {
    rest++;
  }
  bool bare = rest == end || strchr("\n;|&>)`", *rest) || (end - rest > 1 && rest[0] == '-' && rest[1] == 'p');
  return is_one_of(word, length, always) || (bare && is_one_of(word, length, when_bare));
}

static void scan(const char *text, size_t size) {
  static const char *const going_home[] = {"cd", NULL};
  const char *end = text + size;
  if (memmem(text, size, "${!", 3) || memmem(text, size, "((", 2) ||
      memmem(text, size, "[ -v ", 5)) { // these name variables without a "$"
    note_everything();
  }
  if (memchr(text, '~', size)) {
    note_variable("HOME", 4);
  }
  for (const char *at = text; at < end;) {
    bool expanded = *at == '$';
    const char *word = at + expanded;
    while (expanded && word < end && (*word == '{' || *word == '#')) {
      word++;
    }
    const char *rest = word;
    while (rest < end && in_name(*rest)) {
      rest++;
    }
    if (rest == word) {
      at++;
      continue;
    }
    if (expanded && *word > '9') {
      note_variable(word, (size_t)(rest - word));
    } else if (reaches_any(word, rest, end)) {
      note_everything();
    } else if (is_one_of(word, (size_t)(rest - word), going_home)) {
      note_variable("HOME", 4);
      note_variable("CDPATH", 6);
    }
    at = rest;
  }
}

void shell_start(const char *program, char *const *arguments) {
  static const char *const shells[] = {"sh", "dash", "bash", NULL};
  const char *name = strrchr(program, '/') + 1;
  is_shell = is_one_of(name, strlen(name), shells);
  if (!is_shell || !*arguments) {
    return;
  }
  note_variable("BASH_ENV", 8);
  note_variable("SHELLOPTS", 9);
  bool has_script = false; // if not, it comes through standard input
  bool from_input = false;
  while (*++arguments) {
    from_input |= !has_script && **arguments == '-' && strchr(*arguments, 's');
    has_script |= **arguments != '-';
    scan(*arguments, strlen(*arguments));
  }
  if (from_input || !has_script) {
    note_everything();
  }
}

// Any file that a shell reads may be a script, unless it is a program.
void shell_note_script(int folder, const char *path) {
  KEEP_ERRNO;
  Found found = is_shell ? path_found(folder, path, FOLLOW) : TRACE_MISSING;
  if (found == TRACE_OTHER && strcmp(path, "/dev/tty") != 0 && strcmp(path, "/dev/null") != 0) {
    note_everything(); // a pipe can't be read twice
  }
  int file = found == TRACE_FILE ? (int)SYSCALL(SYS_openat, folder, path, O_RDONLY) : -1;
  if (file < 0) {
    return;
  }
  size_t size = (size_t)lseek(file, 0, SEEK_END);
  char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  SYSCALL(SYS_close, file);
  if (text == MAP_FAILED) {
    return;
  }
  if (!memchr(text, 0, size < 80 ? size : 80)) {
    size > LARGEST_SCRIPT ? note_everything() : scan(text, size);
  }
  munmap(text, size);
}

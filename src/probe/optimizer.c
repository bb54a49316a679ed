#include "probe/optimizer.h"

#include "probe/napi.h"
#include "probe/signals.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { HELD_FOR_NS = 300 * 1000 * 1000, FLAG_BYTES = 4096, MOST_SWITCHES = 2 };

static unsigned char *switches[MOST_SWITCHES]; // the flags that are off without the optimizer
static size_t switch_count;
static atomic_bool is_held;

static bool has_known_flags(void) {
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  return v8_flags && dladdr1(v8_flags, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_size == FLAG_BYTES;
}

// A flag that is set through V8 changes the hash of all flags, and Node's own modules then lose their compile cache.
// So V8 only shows where the flags are kept.
static bool find_switches(void) {
  unsigned char before[FLAG_BYTES];
  memcpy(before, v8_flags, FLAG_BYTES);
  v8_set_flags("--no-turbofan");
  bool is_understood = true;
  for (size_t at = 0; at < FLAG_BYTES; at++) {
    if (v8_flags[at] == before[at]) continue;
    is_understood = is_understood && before[at] == true && v8_flags[at] == false && switch_count < MOST_SWITCHES;
    if (is_understood) switches[switch_count++] = &v8_flags[at];
    v8_flags[at] = before[at];
  }
  v8_cached_data_tag(); // which takes the hash now, with all flags as they were
  return is_understood;
}

static void set_switches(bool on) {
  for (size_t index = 0; index < switch_count; index++) __atomic_store_n(switches[index], on, __ATOMIC_RELAXED);
}

void optimizer_release(void) {
  if (atomic_exchange(&is_held, false)) set_switches(true);
}

static void *release_in_time(void *unused) {
  clock_nanosleep(CLOCK_PROCESS_CPUTIME_ID, TIMER_ABSTIME, &(struct timespec){.tv_nsec = HELD_FOR_NS}, NULL);
  optimizer_release();
  return unused;
}

void optimizer_hold(void) {
  if (!has_known_flags() || !find_switches()) return;
  set_switches(false);
  is_held = true;
  if (!signals_start_deaf_thread(release_in_time)) optimizer_release();
}

#include "world/clock.h"

#include <time.h>

enum { SECOND = 1000000000, POLL = SECOND / 4000 };

static int64_t nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * SECOND + time.tv_nsec; }

static int64_t read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return nanoseconds(time);
}

int64_t file_clock_now(void) { return read_clock(CLOCK_REALTIME_COARSE); }

void file_clock_settle(void) {
  int64_t called = read_clock(CLOCK_REALTIME);
  while (file_clock_now() <= called && read_clock(CLOCK_REALTIME) >= called)
    nanosleep(&(struct timespec){.tv_nsec = POLL}, NULL);
}

int64_t changed_at(const struct stat *status) {
  return nanoseconds(status->st_ctim) + (status->st_ctim.tv_nsec ? 0 : 2 * (int64_t)SECOND);
}

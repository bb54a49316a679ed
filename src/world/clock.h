// The clock by which the kernel dates files. It moves in ticks of a few milliseconds.
#pragma once

#include <stdint.h>
#include <sys/stat.h>

// Whatever changes from now on gets this time or a later one. In nanoseconds, as all times here.
int64_t file_clock_now(void);

// Waits for the next tick, so that all that has changed so far is older than file_clock_now().
void file_clock_settle(void);

// The latest time at which the file can have changed, also where its file system counts in seconds.
int64_t changed_at(const struct stat *status);

// Work that several cores share.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Calls `work` on this thread and on helpers, at most `worth` in all and one a core, and waits for them.
// Each call takes from `shared` until nothing is left, so a helper that can't be started costs only time.
void on_cores(size_t worth, void (*work)(void *shared, bool is_helper), void *shared);

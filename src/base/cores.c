#include "base/cores.h"

#include "base/memory.h"

#include <stdlib.h>
#include <uv.h>

typedef struct {
  void (*work)(void *shared, bool is_helper);
  void *shared;
} Job;

static void help(void *job) { ((Job *)job)->work(((Job *)job)->shared, true); }

void on_cores(size_t worth, void (*work)(void *shared, bool is_helper), void *shared) {
  size_t cores = worth > 1 ? uv_available_parallelism() : 1, wanted = worth < cores ? worth : cores, started = 0;
  uv_thread_t *helpers = allocate(cores, sizeof *helpers);
  Job job = {work, shared};
  while (started + 1 < wanted && uv_thread_create(&helpers[started], help, &job) == 0) started++;
  work(shared, false);
  while (started) uv_thread_join(&helpers[--started]);
  free(helpers);
}

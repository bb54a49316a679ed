#include "host/allocator.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GRAIN = 8, SLAB_BYTES = 8 << 10, HUGE_PAGE_BYTES = 2 << 20, SMALL_HEAP_BYTES = 32 << 20 };

// A sanitizer has to see each block.
#ifdef TCM_SANITIZE
enum { LARGEST_SMALL = 0 };
#else
enum { LARGEST_SMALL = 256 };
#endif

typedef struct Block {
  struct Block *next;
} Block;

// The blocks of one size: those that were freed, and the rest of the latest slab.
typedef struct {
  Block *freed;
  char *unused, *end;
} Pool;

static Pool pools[LARGEST_SMALL / GRAIN + 1];

static size_t grains_in(size_t size) { return (size + GRAIN - 1) / GRAIN; }

// A large heap is walked at random, and the processor can keep few addresses of small pages at hand.
static char *new_slab(void) {
  static size_t taken;
  static char *page;
  size_t offset = taken % HUGE_PAGE_BYTES;
  if (taken >= SMALL_HEAP_BYTES && offset == 0) {
    page = aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES);
    if (!page) return NULL;
    madvise(page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
  }
  taken += SLAB_BYTES;
  return page ? page + offset : malloc(SLAB_BYTES);
}

static void *take(size_t size) {
  if (size > LARGEST_SMALL) return malloc(size);
  Pool *pool = &pools[grains_in(size)];
  Block *block = pool->freed;
  if (block) {
    pool->freed = block->next;
    return block;
  }
  size = grains_in(size) * GRAIN;
  if (pool->unused == pool->end) {
    char *slab = new_slab();
    if (!slab) return NULL;
    pool->unused = slab;
    pool->end = slab + SLAB_BYTES / size * size;
  }
  pool->unused += size;
  return pool->unused - size;
}

static void give_back(Block *block, size_t size) {
  if (size > LARGEST_SMALL) {
    free(block);
  } else {
    block->next = pools[grains_in(size)].freed;
    pools[grains_in(size)].freed = block;
  }
}

void *allocate_for_lua(void *unused, void *block, size_t old_size, size_t size) {
  (void)unused;
  if (block && old_size > LARGEST_SMALL && size > LARGEST_SMALL) return realloc(block, size);
  void *moved = size ? take(size) : NULL;
  if (size && !moved) return NULL;
  if (block && moved) memcpy(moved, block, old_size < size ? old_size : size);
  if (block) give_back(block, old_size);
  return moved;
}

// Maps V8's counts onto regions.
#include "syntax/tree.h"

typedef struct {
  uint32_t start, end, count, flags;
} Range;

enum { FIRST_OF_FUNCTION = 1, NO_BLOCK_COVERAGE = 2 };
#define NO_REGION UINT32_MAX

static bool is_function_region(const Tree *tree, uint32_t number) {
  return tree->regions.items[number].function == number;
}

// The last region that starts no later than a range.
static uint32_t region_near(const Tree *tree, const Range *range) {
  uint32_t low = 0, high = (uint32_t)tree->regions.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(tree->regions.items[middle].start <= range->start ? &low : &high) = middle;
  }
  return low;
}

// A function ends where V8 says. Its start may lie a little earlier, as V8 leaves `static` out.
static bool is_reported_as(const Tree *tree, uint32_t number, const Range *range) {
  const Region *region = &tree->regions.items[number];
  if (!number || !is_function_region(tree, number) || region->end != range->end) return false;
  const Node *nodes = tree->nodes.items;
  return region->start <= range->start &&
         range->start - region->start <= nodes[region->first].start - nodes[region->owner].start;
}

static uint32_t function_of(const Tree *tree, const Range *range) {
  uint32_t near = region_near(tree, range);
  if (is_reported_as(tree, near, range)) return near;
  // A function in a computed key puts the starts out of order.
  for (uint32_t number = 1; number < tree->regions.count; number++)
    if (is_reported_as(tree, number, range)) return number;
  return NO_REGION;
}

// V8 makes functions of its own for a class: its default constructor, and the initializers of its fields.
static bool lies_in_class(const Tree *tree, const Range *range) {
  for (size_t index = 0; index < tree->classes.count; index++)
    if (tree->classes.items[index].start <= range->start && range->end <= tree->classes.items[index].end) return true;
  return false;
}

// Ranges nest, outer ones first.
static const Range *innermost_at(uint32_t offset, const Range *ranges, size_t count) {
  const Range *innermost = ranges;
  for (const Range *range = ranges + 1; range < ranges + count && range->start <= offset; range++)
    if (offset < range->end) innermost = range;
  return innermost;
}

// V8's count after an `if` is not to be trusted alone. The trusted counts must show it too: the block was left by
// its guards as often as it was entered.
static bool was_reached(const Tree *tree, const Region *sequel, const Range *ranges, size_t count) {
  const Region *regions = tree->regions.items, *region = sequel;
  if (innermost_at(sequel->start, ranges, count)->count > 0) return true;
  uint64_t left = 0;
  for (; region->sequel; region = &regions[region->parent])
    if (region->guard) left += innermost_at(regions[region->guard].start, ranges, count)->count;
  bool is_body = region == &regions[region->function];
  return left != (is_body ? ranges : innermost_at(region->start, ranges, count))->count;
}

// A branch was not taken only if it lies wholly in a range with a count of 0. Its last character is not asked for:
// that may be a semicolon which V8 leaves out.
static bool was_taken(const Tree *tree, const Region *branch, const Range *ranges, size_t count) {
  if (branch->sequel) return was_reached(tree, branch, ranges, count);
  const Range *innermost = innermost_at(branch->start, ranges, count);
  return innermost->count > 0 || innermost->end < branch->end - 1;
}

static void mark(const Tree *tree, uint32_t number, bool *ran) {
  for (; number && !ran[number]; number = tree->regions.items[number].parent) ran[number] = true;
}

static void mark_branches(const Tree *tree, uint32_t function, const Range *ranges, size_t count, bool *ran) {
  const Region *regions = tree->regions.items;
  bool all = ranges->flags & NO_BLOCK_COVERAGE;
  for (uint32_t at = function + 1; at < tree->regions.count && regions[at].first < regions[function].after; at++)
    if (regions[at].function == function && !ran[at] && (all || was_taken(tree, &regions[at], ranges, count)))
      mark(tree, at, ran);
}

static bool spans(const Range *range, uint32_t start, uint32_t end) {
  return range->start == start && range->end == end;
}

static bool mark_function(const Tree *tree, const Range *ranges, size_t count, bool *ran) {
  bool any = false;
  for (size_t index = 0; index < count; index++) any |= ranges[index].count > 0;
  if (!any) return true;
  const Region *top = tree->regions.items;
  uint32_t function = function_of(tree, ranges);
  // A text that is nothing but one function has one range for both, so a range may count twice.
  if (spans(ranges, top->start, top->end)) {
    ran[0] = true;
    mark_branches(tree, 0, ranges, count, ran);
  }
  if (function == NO_REGION)
    return spans(ranges, top->start, top->end) || spans(ranges, 0, tree->units) || lies_in_class(tree, ranges);
  mark(tree, function, ran);
  mark_branches(tree, function, ranges, count, ran);
  return true;
}

bool tree_mark_ran(const Tree *tree, const void *take, size_t size, bool *ran) {
  size_t count = size / sizeof(Range);
  Range *ranges = memcpy(allocate(count + 1, sizeof(Range)), take, count * sizeof(Range)); // aligned
  bool known = size % sizeof(Range) == 0;
  for (size_t first = 0, after = 1; known && first < count; first = after++) {
    while (after < count && !(ranges[after].flags & FIRST_OF_FUNCTION)) after++;
    known = mark_function(tree, ranges + first, after - first, ran);
  }
  free(ranges);
  return known;
}

// The input is a byte of flags and a text, whose own bytes then serve as V8's ranges too.
#include "syntax/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 1) return 0;
  char *text = copy_text((const char *)data + 1, size - 1);
  Tree tree = {0};
  if (!tree_index(&tree, text, size - 1, data[0] & 1)) {
    bool *ran = allocate(tree.regions.count, sizeof *ran);
    uint32_t *take = allocate(size, sizeof *take);
    for (size_t at = 0; at < size; at++) take[at] = data[at];
    tree_mark_ran(&tree, take, size / 4 * 4 * sizeof *take, ran);
    free(take);
    free(ran);
  }
  tree_free(&tree);
  free(text);
  return 0;
}

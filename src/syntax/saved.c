// A tree as a file, which only the build that wrote it reads: the struct, then its arrays, each followed by its hash.
#include "syntax/tree.h"

#include <stdio.h>

#define EACH_ARRAY(step) (step(nodes) && step(regions) && step(classes) && step(declarations) && step(mentions))
#define BYTES_OF(array) (tree->array.count * sizeof *tree->array.items)

static bool write_checked(FILE *file, const void *bytes, size_t size) {
  Hash hash = hash_bytes(bytes, size);
  return (!size || fwrite(bytes, size, 1, file)) && fwrite(&hash, sizeof hash, 1, file);
}

static bool read_checked(FILE *file, void *bytes, size_t size) {
  Hash hash;
  return (!size || fread(bytes, size, 1, file)) && fread(&hash, sizeof hash, 1, file) &&
         hash_equal(hash, hash_bytes(bytes, size));
}

bool tree_save(const Tree *tree, const char *path) {
  FILE *file = fopen(path, "we");
  if (!file) return false;
  Hash of_text = hash_bytes(tree->text, tree->size);
#define WRITE(array) write_checked(file, tree->array.items, BYTES_OF(array))
  bool written =
      write_checked(file, &of_text, sizeof of_text) && write_checked(file, tree, sizeof *tree) && EACH_ARRAY(WRITE);
  return fclose(file) == 0 && written;
}

static bool read_tree(FILE *file, Tree *tree, const char *text, size_t size) {
  Hash of_text;
  Tree saved;
  if (!read_checked(file, &of_text, sizeof of_text) || !hash_equal(of_text, hash_bytes(text, size))) return false;
  if (!read_checked(file, &saved, sizeof saved)) return false;
  *tree = saved;
  tree->text = text;
#define ALLOCATE(array)                                                                                                \
  (tree->array.items = allocate(tree->array.capacity = saved.array.count + 1, sizeof *saved.array.items))
#define READ(array) read_checked(file, tree->array.items, BYTES_OF(array))
  return EACH_ARRAY(ALLOCATE) && EACH_ARRAY(READ);
}

bool tree_restore(Tree *tree, const char *text, size_t size, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) return false;
  bool restored = read_tree(file, tree, text, size);
  (void)fclose(file);
  if (!restored) tree_free(tree);
  return restored;
}

#include "host/library.h"

#include <dlfcn.h>
#include <string.h>

const char *library_load(const char *file, const char *const *names, void *pointers) {
  void *library = dlopen(file, RTLD_NOW);
  if (!library) return dlerror();
  for (size_t index = 0; names[index]; index++) {
    void *function = dlsym(library, names[index]);
    if (!function) return dlerror();
    memcpy((char *)pointers + index * sizeof function, &function, sizeof function);
  }
  return NULL;
}

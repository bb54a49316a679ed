#include "lua_target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return run_lua_target("tests/fuzz/cache_entry.lua", data, size);
}

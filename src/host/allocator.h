// Lua's allocator. Lua tells each block's size when it frees it, so small ones need no header and no merging.
#pragma once

#include <stddef.h>

// A lua_Alloc, for one thread.
void *allocate_for_lua(void *unused, void *block, size_t old_size, size_t size);

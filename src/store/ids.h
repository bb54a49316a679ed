// A set of row ids as the store holds it. Rows made by one run are neighbours, so it is a list of stretches: for
// each, the gap before it and its length, as LEB128. A checksum follows.
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

typedef ARRAY(uint32_t) Ids;

// Ids index arrays, so a damaged one must not be able to ask for any size.
enum { MAX_ID = 1 << 26 };

// Sorts `ids`, and appends their set to `packed`.
void ids_pack(Ids *ids, Buffer *packed);

// Replaces what is in `ids`. False if the bytes are no such set.
bool ids_unpack(const void *packed, size_t size, Ids *ids);

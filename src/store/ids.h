// A set of row ids as the store holds it: 16-bit steps from 0 upwards, and then a checksum. Steps of one size are
// read several times faster than numbers of any length, and a large suite has millions.
//
//   0nnn…   the id n further on is in the set
//   10nn…   the next n ids are, as rows made by one run are neighbours
//   11nn…   go n times 2^15 further on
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

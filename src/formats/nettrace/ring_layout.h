// Where the blocks of a ring lie in its file, as a key of its header says: see
// docs/recording-format.md.
#pragma once

#include "base/arena.h"
#include "formats/nettrace/records.h"

// It comes first among the keys, so that a file's first 128 bytes show it.
#define NETTRACE_KEY_RING "Perfglass.Ring"

enum {
    NETTRACE_RING_HEADER_LIMIT = 1024,
    NETTRACE_RING_FILLER = 0x50, // the kind of the blocks that readers skip
    NETTRACE_BLOCK_HEADER_BYTES = 4,
};

// The older blocks are the rest of the lap before. The newer ones start after the header.
struct ring_layout {
    uint64_t lap;
    uint64_t older_start, older_end, newer_end;
};

// The key's value, which always has the same length.
const char *ring_layout_spell(struct ring_layout layout, int64_t start_ticks, struct arena *arena);

bool ring_layout_is_announced(struct bytes start);

// False unless `start` begins with a whole and sound header of a ring.
bool ring_layout_read(struct bytes start, struct ring_layout *layout, size_t *header_bytes);

// A ring ends with a filler block that holds a copy of its header, and then the end block.
static inline size_t ring_trailer_bytes(size_t header_bytes)
{
    return header_bytes + 2 * (size_t)NETTRACE_BLOCK_HEADER_BYTES;
}

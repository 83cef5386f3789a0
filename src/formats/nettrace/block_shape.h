// Telling a block from damage by its shape alone, since the format has no checksum.
#pragma once

#include "formats/nettrace/framing.h"

// Whether the rows of a block of stacks, threads and the like fill its body exactly. True for the
// kinds that have no such rows.
bool nettrace_block_is_well_formed(uint32_t version, const struct nettrace_block *block);

// Whether a version 6 block starts `data`. If `is_last`, no more bytes will come, and the answer is
// never FRAME_INCOMPLETE.
enum frame_status nettrace_sized_block_starts(struct bytes data, bool is_last);

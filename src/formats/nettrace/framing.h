// Cutting a NetTrace stream into blocks, and finding the next block after damage.
#pragma once

#include "formats/nettrace/records.h"

enum frame_status {
    FRAME_WHOLE,
    FRAME_INCOMPLETE,
    FRAME_INVALID
};

struct nettrace_block {
    enum nettrace_block_kind kind;
    uint32_t version; // of the object, before version 6
    struct bytes body;
    size_t size; // with the framing
};

// Whether a file that starts so is NetTrace or NetPerf. Give it 64 bytes if there are that many.
bool nettrace_recognise(struct bytes start);

// Reads what precedes the first block. `version` is 0 where the Trace object will say it.
enum frame_status nettrace_frame_start(struct bytes data, uint32_t *version, size_t *size);

// Reads the block at the start of `data`, which lies `offset` bytes into the stream.
enum frame_status nettrace_frame_block(uint32_t version, struct bytes data, uint64_t offset,
                                       struct nettrace_block *block);

// Finds where a block seems to start, within the first `limit` bytes. If none does, `skipped` stops
// at the first byte that may yet begin one, unless `is_last` says that no more will come.
bool nettrace_find_block(uint32_t version, struct bytes data, size_t limit, bool is_last,
                         size_t *skipped);

#include "formats/nettrace/block_shape.h"

#include "base/cursor.h"

enum {
    SIZED_VERSION = 6,
    CHAIN_LIMIT = 16, // blocks between two event blocks; writers put five or so
};

static void sized_rows_skip(struct cursor *in)
{
    do {
        if (cursor_slice(in, cursor_u16(in)).size == 0)
            cursor_fail(in);
    } while (in->left > 0);
}

static void stacks_skip(struct cursor *in)
{
    cursor_u32(in); // the first id
    for (uint32_t count = cursor_u32(in); count > 0 && !in->failed; count--) {
        if (cursor_slice(in, cursor_u32(in)).size % sizeof(uint32_t) != 0)
            cursor_fail(in);
    }
}

static void sequence_point_skip(uint32_t version, struct cursor *in)
{
    cursor_skip(in, version >= SIZED_VERSION ? 12 : 8); // the time, and later flags
    uint64_t count = cursor_u32(in);
    if (version < SIZED_VERSION) {
        cursor_skip(in, count * 12);
        return;
    }
    for (count *= 2; count > 0 && !in->failed; count--)
        cursor_varuint(in);
}

bool nettrace_block_is_well_formed(uint32_t version, const struct nettrace_block *block)
{
    struct cursor in = cursor_over(block->body);
    if (block->kind == NETTRACE_STACKS) {
        stacks_skip(&in);
    } else if (block->kind == NETTRACE_SEQUENCE_POINT) {
        sequence_point_skip(version, &in);
    } else if (block->kind == NETTRACE_LABELS) {
        uint32_t first_id = cursor_u32(&in), count = cursor_u32(&in);
        return !in.failed && (in.left == 0 || (first_id > 0 && count > 0)) && count <= in.left / 2;
    } else if (block->kind == NETTRACE_METADATA && version >= SIZED_VERSION) {
        cursor_skip(&in, cursor_u16(&in));
        if (in.left > 0)
            sized_rows_skip(&in);
    } else if (block->kind == NETTRACE_THREADS && in.left > 0) {
        sized_rows_skip(&in);
    } else {
        return true;
    }
    return !in.failed && in.left == 0;
}

// Blocks have no signature, but what follows the header of an event block is distinctive enough.
static bool is_events_header(struct cursor *in)
{
    bool is_valid = cursor_u16(in) == NETTRACE_EVENTS_HEADER_BYTES;
    is_valid &= cursor_u16(in) <= NETTRACE_EVENTS_COMPRESSED;
    uint64_t first_ticks = cursor_u64(in);
    return first_ticks <= cursor_u64(in) && is_valid;
}

// Follows the sizes of other blocks to an event block, or to the end mark.
static bool leads_to_events(struct cursor *in, bool is_last)
{
    size_t available = in->left;
    for (unsigned count = 0; count < CHAIN_LIMIT; count++) {
        uint32_t header = cursor_u32(in), size = header % NETTRACE_BLOCK_LIMIT;
        if (header >> 24 == NETTRACE_EVENTS)
            return is_events_header(in);
        if (header == 0 && count > 0 && in->left == 0) {
            if (!is_last)
                cursor_fail(in); // it is the end mark only if nothing follows
            return true;
        }
        if (header >> 24 <= NETTRACE_TRACE || available - in->left + size > NETTRACE_BLOCK_LIMIT)
            return false;
        cursor_skip(in, size);
    }
    return false;
}

static bool has_telling_shape(enum nettrace_block_kind kind)
{
    return kind == NETTRACE_EVENTS || kind == NETTRACE_METADATA || kind == NETTRACE_THREADS ||
           kind == NETTRACE_SEQUENCE_POINT || kind == NETTRACE_STACKS || kind == NETTRACE_LABELS;
}

enum frame_status nettrace_sized_block_starts(struct bytes data, bool is_last)
{
    struct cursor in = cursor_over(data);
    uint32_t header = cursor_u32(&in);
    struct nettrace_block block = {.kind = MIN(header >> 24, NETTRACE_UNKNOWN_BLOCK)};
    if (!in.failed && (!has_telling_shape(block.kind) || header % NETTRACE_BLOCK_LIMIT == 0))
        return FRAME_INVALID;
    struct cursor chain = cursor_over(data);
    bool is_valid = leads_to_events(&chain, is_last);
    if (chain.failed)
        return is_last ? FRAME_INVALID : FRAME_INCOMPLETE;
    block.body = cursor_slice(&in, header % NETTRACE_BLOCK_LIMIT);
    return is_valid && nettrace_block_is_well_formed(SIZED_VERSION, &block) ? FRAME_WHOLE
                                                                            : FRAME_INVALID;
}

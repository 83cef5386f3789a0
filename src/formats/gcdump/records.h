// What a .gcdump holds: PerfView's GCHeapDump, in its FastSerialization encoding.
//
// In order, the file has the types, an offset for each node, the nodes' descriptions, an address
// for each node, and then the facts about the snapshot.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"

#define GCDUMP_SIGNATURE "!FastSerialization.1"
#define GCDUMP_UNDEFINED_TYPE "UNDEFINED"
#define GCDUMP_TICKS_PER_SECOND 10000000LL
#define GCDUMP_UNIX_EPOCH_TICKS 621355968000000000LL

enum {
    GCDUMP_VERSION = 10,
    GCDUMP_GENERATIONS = 5,        // 0, 1, 2, large and pinned
    GCDUMP_SIZE_LIMIT = INT32_MAX, // larger objects are given this size
    GCDUMP_SHARED_BYTES = 8,       // nodes that are described alike in so few may have one offset
};

enum gcdump_tag {
    GCDUMP_TAG_NULL = 1,
    GCDUMP_TAG_REFERENCE = 2,
    GCDUMP_TAG_BEGIN = 4,
    GCDUMP_TAG_END = 6,
    GCDUMP_TAG_BYTE = 8,
    GCDUMP_TAG_INT16,
    GCDUMP_TAG_INT32,
    GCDUMP_TAG_INT64,
    GCDUMP_TAG_REGION,
    GCDUMP_TAG_TEXT,
    GCDUMP_TAG_BLOB,
};

struct gcdump_type {
    const char *name, *module;
    int32_t size; // of a node that gives none; negative if every node does
    float multiplier;
};

struct gcdump_range {
    uint64_t start, end;
    unsigned generation;
};

struct gcdump_huge_node {
    uint32_t node;
    uint64_t size;
};

typedef VECTOR(uint64_t) gcdump_addresses;

// Zeroed, it is empty. Text is valid UTF-8, or NULL where the file has none.
typedef struct gcdump {
    uint32_t version;
    uint64_t total_bytes;
    uint32_t top;
    VECTOR(struct gcdump_type) types;
    VECTOR(uint32_t) offsets; // by node, into `nodes`
    byte_buffer nodes;
    uint64_t nodes_offset; // in the file that was read
    bool has_wide_counts;

    bool is_sampled;
    float mean_count_multiplier, mean_size_multiplier;
    bool knows_sampling; // the file was read far enough for the multipliers to be right
    VECTOR(struct gcdump_range) ranges;
    const char *log, *machine_name, *process_name, *tool;
    const char *taken_at; // ISO 8601; other tools give the local time, with no zone
    uint32_t pid;

    // The format has no place for these, so they travel in the log.
    const char *partial_cause;
    VECTOR(struct gcdump_huge_node) huge_nodes;

    struct arena arena;
} gcdump;

static inline void gcdump_deinit(struct gcdump *dump)
{
    vector_deinit(&dump->types);
    vector_deinit(&dump->offsets);
    vector_deinit(&dump->nodes);
    vector_deinit(&dump->ranges);
    vector_deinit(&dump->huge_nodes);
    arena_deinit(&dump->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gcdump, gcdump_deinit)

// A node is described by numbers: twice its type, plus 1 if its size follows; that size; how many
// references it has; and for each, the distance from this node's index to the other's.
//
// A number is signed, and has 7 bits in each of up to 5 bytes, the highest first.
G_ALWAYS_INLINE static inline int32_t gcdump_number_read(struct cursor *in)
{
    if (G_LIKELY(in->left > 0 && in->at[0] < 0x80))
        return (cursor_u8(in) ^ 0x40) - 0x40;

    // Distances vary in length, so a branch for each byte would often be mispredicted.
    struct cursor ahead = *in;
    uint64_t word =
        G_LIKELY(in->left >= 8) ? cursor_u64(&ahead) : cursor_unsigned(&ahead, in->left);
    unsigned size = (unsigned)__builtin_ctzll((~word & 0x80808080) | 0x8000000000) / 8 + 1;
    cursor_skip(in, size);
    word = __builtin_bswap64(word);
    uint64_t bits = 0;
#pragma GCC unroll 5
    for (unsigned i = 0; i < 5; i++)
        bits |= (word & 0x7f00000000000000 >> 8 * i) << (i + 1);
    return (int32_t)((int64_t)bits >> (64 - 7 * size));
}

static inline void gcdump_number_put(byte_buffer *out, int32_t value)
{
    vector_reserve(out, out->count + 5);
    uint8_t *at = out->items + out->count;
    for (int shift = (31 - __builtin_clrsb(value)) / 7 * 7; shift > 0; shift -= 7)
        *at++ = (uint8_t)(value >> shift | 0x80);
    *at++ = value & 0x7f;
    out->count = (size_t)(at - out->items);
}

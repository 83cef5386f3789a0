// Bounds-checked reading of little-endian data. A cursor remembers an overrun and yields zeros
// after it, so one check of `failed` covers a whole record.
#pragma once

#include "base/bytes.h"

#include <glib.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

struct cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){bytes.data, bytes.size, false};
}

static inline void cursor_fail(struct cursor *in)
{
    in->left = 0;
    in->failed = true;
}

// The next `size` bytes, or none on an overrun.
static inline struct bytes cursor_slice(struct cursor *in, uint64_t size)
{
    struct bytes slice = {in->at, 0};
    if (G_UNLIKELY(size > in->left)) {
        cursor_fail(in);
    } else if (size > 0) {
        slice.size = size;
        in->at += size;
        in->left -= size;
    }
    return slice;
}

static inline void cursor_skip(struct cursor *in, uint64_t size)
{
    cursor_slice(in, size);
}

// An unsigned integer of up to 8 bytes.
static inline uint64_t cursor_unsigned(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    if (G_UNLIKELY(size > in->left)) {
        cursor_fail(in);
        return 0;
    }
    memcpy(&value, in->at, size);
    in->at += size;
    in->left -= size;
    return value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    return (uint8_t)cursor_unsigned(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    return (uint16_t)cursor_unsigned(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return (uint32_t)cursor_unsigned(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    return cursor_unsigned(in, 8);
}

// Unsigned LEB128.
static inline uint64_t cursor_varuint(struct cursor *in)
{
    uint64_t value = cursor_u8(in);
    if (G_LIKELY(value < 0x80))
        return value;
    value &= 0x7f;
    for (unsigned shift = 7; shift < 64; shift += 7) {
        uint64_t byte = cursor_u8(in);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(in);
    return 0;
}

// Null-terminated UTF-16, without its terminator.
struct bytes cursor_utf16z(struct cursor *in);

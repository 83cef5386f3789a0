// Bytes being written, in the encodings that a cursor reads. A zeroed buffer is empty.
#pragma once

#include "base/bytes.h"
#include "base/vector.h"

typedef VECTOR(uint8_t) byte_buffer;

static inline void buffer_deinit(byte_buffer *out)
{
    vector_deinit(out);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(byte_buffer, buffer_deinit)

static inline struct bytes buffer_bytes(const byte_buffer *buffer)
{
    return (struct bytes){buffer->items, buffer->count};
}

static inline void buffer_put(byte_buffer *out, struct bytes bytes)
{
    if (bytes.size == 0)
        return;
    vector_reserve(out, out->count + bytes.size);
    memcpy(out->items + out->count, bytes.data, bytes.size);
    out->count += bytes.size;
}

// The low `size` bytes of the value.
static inline void buffer_put_unsigned(byte_buffer *out, uint64_t value, size_t size)
{
    buffer_put(out, (struct bytes){(const uint8_t *)&value, size});
}

// Leaves `size` bytes for the length of what follows. Pass the result to buffer_end_sized.
static inline size_t buffer_begin_sized(byte_buffer *out, size_t size)
{
    buffer_put_unsigned(out, 0, size);
    return out->count;
}

static inline void buffer_end_sized(byte_buffer *out, size_t start, size_t size)
{
    uint64_t length = out->count - start;
    memcpy(out->items + start - size, &length, size);
}

static inline void buffer_put_varuint(byte_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        vector_push(out, (uint8_t)(value | 0x80));
    vector_push(out, (uint8_t)value);
}

// UTF-8 text as null-terminated UTF-16.
void buffer_put_utf16z(byte_buffer *out, const char *text);

// FastSerialization's values, read in order through a window. A stream remembers its first problem
// and yields zeros after it, so one check covers a record.
#pragma once

#include "base/error.h"
#include "formats/gcdump/records.h"

typedef struct gcdump_stream {
    // Reads up to `size` bytes; none means the end.
    bool (*read)(void *state, uint8_t *buffer, size_t size, size_t *count, GError **error);
    void *state;
    uint64_t file_bytes; // so many may be given room before they arrive; 0 if it is not known

    const char *section; // what is being read, for messages: "the types"
    GError *problem;
    bool is_cut;     // the problem is that the bytes ended
    bool is_aborted; // the problem is that `read` failed

    byte_buffer window;
    struct cursor ahead; // what is unread of the window
    uint64_t read_bytes;
} gcdump_stream;

void gcdump_stream_deinit(struct gcdump_stream *in);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gcdump_stream, gcdump_stream_deinit)

static inline uint64_t gcdump_stream_offset(const struct gcdump_stream *in)
{
    return in->read_bytes - in->ahead.left;
}

// Makes this the stream's problem, with its place, unless it has one.
void gcdump_stream_reject(struct gcdump_stream *in, const char *format, ...) G_GNUC_PRINTF(2, 3);

// False, with a copy of the problem, if there is one.
bool gcdump_stream_check(const struct gcdump_stream *in, GError **error);

// Unsigned integers of up to 8 bytes.
uint64_t gcdump_stream_unsigned(struct gcdump_stream *in, size_t size);
uint64_t gcdump_stream_peek(struct gcdump_stream *in, size_t size);

float gcdump_stream_float(struct gcdump_stream *in);

// A 32-bit count, which is never negative.
uint32_t gcdump_stream_count(struct gcdump_stream *in);

// NULL for a null string.
const char *gcdump_stream_text(struct gcdump_stream *in, struct arena *arena);

void gcdump_stream_skip(struct gcdump_stream *in, uint64_t size);

// The next `size` bytes, or fewer at a problem. The caller frees them.
byte_buffer gcdump_stream_bytes(struct gcdump_stream *in, uint64_t size);

// Whether this tag comes next. If so, it is taken.
bool gcdump_stream_take(struct gcdump_stream *in, enum gcdump_tag tag);

// Only the first object of a class need describe it, so keep one of these for them all.
struct gcdump_class {
    const char *name;
    uint32_t version, oldest_reader;
};

// Reads what precedes an object's fields. False if the object is null, or at a problem.
bool gcdump_object_begin(struct gcdump_stream *in, struct gcdump_class *class);

// Reads past the object's end, and the tagged fields that later versions have added.
void gcdump_object_end(struct gcdump_stream *in);

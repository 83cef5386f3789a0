#include "formats/gcdump/stream.h"

#include "base/large_array.h"
#include "base/text.h"

#include <inttypes.h>

enum {
    WINDOW_BYTES = 256 << 10
};

void gcdump_stream_deinit(struct gcdump_stream *in)
{
    g_clear_error(&in->problem);
    vector_deinit(&in->window);
}

void gcdump_stream_reject(struct gcdump_stream *in, const char *format, ...)
{
    if (in->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&in->problem, ERROR_FAILED, "the file is damaged at offset %" PRIu64 ", in %s: %s",
              gcdump_stream_offset(in), in->section, cause);
    cursor_fail(&in->ahead);
}

bool gcdump_stream_check(const struct gcdump_stream *in, GError **error)
{
    return !in->problem || fail_with(error, "%s", in->problem->message);
}

// Reads up to `size` bytes, and at least one unless there is a problem.
static size_t source_read(struct gcdump_stream *in, uint8_t *buffer, size_t size)
{
    size_t count = 0;
    if (!in->read(in->state, buffer, size, &count, &in->problem)) {
        in->is_aborted = true;
        return 0;
    }
    in->read_bytes += count;
    in->is_cut = count == 0;
    if (in->is_cut)
        error_set(&in->problem, ERROR_FAILED, "the file is cut short at offset %" PRIu64 ", in %s",
                  in->read_bytes, in->section);
    return count;
}

static void window_fill(struct gcdump_stream *in, size_t needed)
{
    while (G_UNLIKELY(in->ahead.left < needed) && !in->problem) {
        vector_reserve(&in->window, WINDOW_BYTES);
        size_t kept = in->ahead.left;
        if (kept > 0)
            memmove(in->window.items, in->ahead.at, kept);
        in->window.count = kept + source_read(in, in->window.items + kept, WINDOW_BYTES - kept);
        in->ahead = cursor_over(buffer_bytes(&in->window));
    }
    if (in->problem)
        cursor_fail(&in->ahead);
}

uint64_t gcdump_stream_unsigned(struct gcdump_stream *in, size_t size)
{
    window_fill(in, size);
    return cursor_unsigned(&in->ahead, size);
}

uint64_t gcdump_stream_peek(struct gcdump_stream *in, size_t size)
{
    window_fill(in, size);
    struct cursor ahead = in->ahead;
    return cursor_unsigned(&ahead, size);
}

float gcdump_stream_float(struct gcdump_stream *in)
{
    union {
        uint32_t bits;
        float value;
    } number = {(uint32_t)gcdump_stream_unsigned(in, 4)};
    return number.value;
}

uint32_t gcdump_stream_count(struct gcdump_stream *in)
{
    int32_t count = (int32_t)gcdump_stream_peek(in, 4);
    if (count < 0)
        gcdump_stream_reject(in, "a count is %d", count);
    return (uint32_t)gcdump_stream_unsigned(in, 4);
}

// The length counts UTF-16 units, and each is encoded as UTF-8 would encode a character.
const char *gcdump_stream_text(struct gcdump_stream *in, struct arena *arena)
{
    if (gcdump_stream_peek(in, 4) == UINT32_MAX) {
        gcdump_stream_skip(in, 4);
        return NULL;
    }
    g_auto(byte_buffer) units = {0};
    for (uint32_t left = gcdump_stream_count(in); left > 0 && !in->problem; left--) {
        uint64_t unit = gcdump_stream_unsigned(in, 1);
        unsigned more = (unit >= 0x80) + (unit >= 0xe0);
        for (unit &= more > 0 ? 0x3f >> more : 0x7f; more > 0; more--)
            unit = unit << 6 | (gcdump_stream_unsigned(in, 1) & 0x3f);
        buffer_put_unsigned(&units, unit, 2);
    }
    return in->problem ? NULL : text_from_utf16(arena, buffer_bytes(&units));
}

void gcdump_stream_skip(struct gcdump_stream *in, uint64_t size)
{
    while (size > 0 && !in->problem) {
        window_fill(in, 1);
        size -= cursor_slice(&in->ahead, MIN(size, in->ahead.left)).size;
    }
}

byte_buffer gcdump_stream_bytes(struct gcdump_stream *in, uint64_t size)
{
    byte_buffer out = {0};
    if (gcdump_stream_offset(in) + size <= in->file_bytes)
        out = (byte_buffer){large_array_new(uint8_t, size), .capacity = size};
    buffer_put(&out, cursor_slice(&in->ahead, MIN(size, in->ahead.left)));
    while (out.count < size && !in->problem) {
        size_t part = MIN(size - out.count, WINDOW_BYTES);
        vector_reserve(&out, out.count + part);
        out.count += source_read(in, out.items + out.count, part);
    }
    return out;
}

bool gcdump_stream_take(struct gcdump_stream *in, enum gcdump_tag tag)
{
    return gcdump_stream_peek(in, 1) == tag && gcdump_stream_unsigned(in, 1) == tag;
}

static void tag_expect(struct gcdump_stream *in, enum gcdump_tag tag)
{
    if (!gcdump_stream_take(in, tag))
        gcdump_stream_reject(in, "an object does not begin as it should");
}

bool gcdump_object_begin(struct gcdump_stream *in, struct gcdump_class *class)
{
    if (gcdump_stream_take(in, GCDUMP_TAG_NULL))
        return false;
    tag_expect(in, GCDUMP_TAG_BEGIN);
    if (gcdump_stream_take(in, GCDUMP_TAG_REFERENCE)) {
        gcdump_stream_skip(in, 4);
        return !in->problem;
    }
    // The class is an object too, whose own class is null.
    tag_expect(in, GCDUMP_TAG_BEGIN);
    tag_expect(in, GCDUMP_TAG_NULL);
    class->version = gcdump_stream_count(in);
    class->oldest_reader = gcdump_stream_count(in);
    struct arena arena = {0};
    if (!g_str_has_suffix(gcdump_stream_text(in, &arena) ?: "", class->name))
        gcdump_stream_reject(in, "an object is not the %s that belongs here", class->name);
    arena_deinit(&arena);
    tag_expect(in, GCDUMP_TAG_END);
    return !in->problem;
}

void gcdump_object_end(struct gcdump_stream *in)
{
    struct arena arena = {0};
    while (!gcdump_stream_take(in, GCDUMP_TAG_END) && !in->problem) {
        uint64_t tag = gcdump_stream_unsigned(in, 1);
        if (tag >= GCDUMP_TAG_BYTE && tag <= GCDUMP_TAG_INT64)
            gcdump_stream_skip(in, 1U << (tag - GCDUMP_TAG_BYTE));
        else if (tag == GCDUMP_TAG_TEXT)
            gcdump_stream_text(in, &arena);
        else if (tag == GCDUMP_TAG_BLOB)
            gcdump_stream_skip(in, gcdump_stream_count(in));
        else if (tag != GCDUMP_TAG_NULL)
            gcdump_stream_reject(in, "an object does not end where it should");
    }
    arena_deinit(&arena);
}

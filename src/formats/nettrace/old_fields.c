#include "formats/nettrace/old_fields.h"

#include "base/text.h"
#include "formats/nettrace/metadata.h"

enum {
    NESTING_LIMIT = 32
};

struct conversion {
    bool is_sized;
    bool is_inexpressible;
    unsigned depth;
    struct arena names;
};

static void list_convert(struct conversion *conversion, struct cursor *in, byte_buffer *out);

// NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_LIMIT
static void type_convert(struct conversion *conversion, struct cursor *in, byte_buffer *out)
{
    uint32_t code = cursor_u32(in);
    if (++conversion->depth > NESTING_LIMIT)
        cursor_fail(in);
    // The runtime declares a decimal, and writes it as a double.
    if (code == NETTRACE_DECIMAL)
        code = NETTRACE_DOUBLE;
    bool is_plain = code >= NETTRACE_BOOLEAN32 && code <= NETTRACE_UTF16_STRING;

    buffer_put_unsigned(out, code, 1);
    if (code == NETTRACE_OBJECT && !in->failed)
        list_convert(conversion, in, out);
    else if (code == NETTRACE_ARRAY && conversion->is_sized && !in->failed)
        type_convert(conversion, in, out);
    else if (!is_plain)
        conversion->is_inexpressible = true;
    conversion->depth--;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_LIMIT
static void field_convert(struct conversion *conversion, struct cursor *in, byte_buffer *out)
{
    g_auto(byte_buffer) type = {0};
    struct bytes name;
    if (conversion->is_sized) {
        struct cursor field = cursor_over(cursor_slice(in, (uint64_t)cursor_u32(in) - 4));
        name = cursor_utf16z(&field);
        type_convert(conversion, &field, &type);
        if (field.failed)
            cursor_fail(in);
    } else {
        type_convert(conversion, in, &type);
        name = cursor_utf16z(in);
    }
    size_t field = buffer_begin_sized(out, 2);
    nettrace_string_write(out, text_from_utf16(&conversion->names, name));
    buffer_put(out, buffer_bytes(&type));
    buffer_end_sized(out, field, 2);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_LIMIT
static void list_convert(struct conversion *conversion, struct cursor *in, byte_buffer *out)
{
    uint32_t count = cursor_u32(in);
    buffer_put_unsigned(out, count, 2);
    for (; count > 0 && !in->failed; count--)
        field_convert(conversion, in, out);
}

struct bytes nettrace_old_fields_convert(struct cursor *in, bool is_sized, struct arena *arena)
{
    struct conversion conversion = {.is_sized = is_sized};
    g_auto(byte_buffer) out = {0};
    list_convert(&conversion, in, &out);
    arena_deinit(&conversion.names);
    if (in->failed || conversion.is_inexpressible || out.count > UINT16_MAX)
        return (struct bytes){0};
    return arena_copy(arena, buffer_bytes(&out));
}

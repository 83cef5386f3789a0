#include "record/probes/tracepoint_event.h"

#include "formats/nettrace/metadata.h"

// NetTrace's codes go from SByte and Byte to Int64 and UInt64.
static uint8_t integer_code(const struct tracepoint_field *field)
{
    int halvings = __builtin_ctz(sizeof(uint64_t) / field->element_size);
    return (uint8_t)((field->is_signed ? NETTRACE_INT64 : NETTRACE_UINT64) - 2 * halvings);
}

void tracepoint_fields_declare(const struct tracepoint_format *format, byte_buffer *out)
{
    buffer_put_unsigned(out, format->fields.count, 2);
    for (size_t i = 0; i < format->fields.count; i++) {
        const struct tracepoint_field *field = &format->fields.items[i];
        size_t start = buffer_begin_sized(out, 2);
        nettrace_string_write(out, field->name);
        if (field->is_array && !field->is_text)
            buffer_put_unsigned(out, NETTRACE_ARRAY, 1);
        buffer_put_unsigned(out, field->is_text ? NETTRACE_UTF16_STRING : integer_code(field), 1);
        buffer_end_sized(out, start, 2);
    }
}

struct recorded_type *tracepoint_type(const struct tracepoint_format *format, const char *name,
                                      struct segment *segment)
{
    g_auto(byte_buffer) fields = {0};
    tracepoint_fields_declare(format, &fields);
    return segment_type(segment, &(struct nettrace_metadata){TRACEPOINT_PROVIDER, name, format->id,
                                                             .fields = buffer_bytes(&fields)});
}

void tracepoint_encode(const struct tracepoint_format *format, struct bytes raw, byte_buffer *out)
{
    for (size_t i = 0; i < format->fields.count; i++) {
        const struct tracepoint_field *field = &format->fields.items[i];
        struct bytes bytes = tracepoint_field_bytes(field, raw);
        if (field->is_text) {
            g_autofree char *text = g_strndup((const char *)bytes.data, bytes.size);
            buffer_put_utf16z(out, text ?: "");
        } else if (field->is_array) {
            bytes.size -= bytes.size % field->element_size;
            buffer_put_unsigned(out, bytes.size / field->element_size, 2);
            buffer_put(out, bytes);
        } else if (bytes.size > 0) {
            buffer_put(out, bytes);
        } else {
            buffer_put_unsigned(out, 0, field->size);
        }
    }
}

#include "server/json_writer.h"

#define SAFE_INTEGER_LIMIT ((INT64_C(1) << 53) - 1)

byte_buffer *begin_item(byte_buffer *out)
{
    uint8_t last = out->items[out->count - 1];
    if (last != '[' && last != '{')
        vector_push(out, ',');
    return out;
}

byte_buffer *begin_member(byte_buffer *out, const char *name)
{
    put_json(begin_item(out), text_value(name));
    vector_push(out, ':');
    return out;
}

static bool is_unsafe_integer(struct value value)
{
    if (value.kind == VALUE_SIGNED)
        return value.signed_integer > SAFE_INTEGER_LIMIT ||
               value.signed_integer < -SAFE_INTEGER_LIMIT;
    return value.kind == VALUE_INTEGER && value.integer > SAFE_INTEGER_LIMIT;
}

// NOLINTNEXTLINE(misc-no-recursion): values nest no deeper than layouts
void put_exact(byte_buffer *out, struct value value)
{
    if (value.kind == VALUE_LIST || value.kind == VALUE_RECORD) {
        bool is_list = value.kind == VALUE_LIST;
        const struct value_group *group = value.group;
        vector_push(out, is_list ? '[' : '{');
        for (size_t i = 0; i < group->count; i++)
            put_exact(is_list ? begin_item(out) : begin_member(out, group->names[i]),
                      group->items[i]);
        vector_push(out, is_list ? ']' : '}');
    } else if (is_unsafe_integer(value)) {
        vector_push(out, '"');
        put_json(out, value);
        vector_push(out, '"');
    } else {
        put_json(out, value);
    }
}

void put_exact_member(byte_buffer *out, const char *name, struct value value)
{
    put_exact(begin_member(out, name), value);
}

void put_text_member(byte_buffer *out, const char *name, const char *text)
{
    put_exact_member(out, name, text_value(text));
}

void put_flag_member(byte_buffer *out, const char *name, bool flag)
{
    put_exact_member(out, name, (struct value){VALUE_BOOLEAN, .integer = flag});
}

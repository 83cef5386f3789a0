#include "model/schema.h"

#include "base/cursor.h"

#define FIELD(type, name) {#name, FIELD_##type, 0},
#define FIELD_SINCE(version, type, name) {#name, FIELD_##type, version},
#define EVENT(id, name) {id, name, NULL},
#define EVENT_WITH(id, name, layout) {id, name, &layout##_layout},

#define LAYOUT(name, ...)                                                                          \
    static const struct event_field name##_list[] = {__VA_ARGS__};                                 \
    const struct event_layout name##_layout = {name##_list, G_N_ELEMENTS(name##_list)};
#define PROVIDER(symbol, name, ...)                                                                \
    static const struct event_schema symbol##_events[] = {__VA_ARGS__};
#include "schemas/all.def"
#undef LAYOUT
#undef PROVIDER

#define LAYOUT(name, ...)
#define PROVIDER(symbol, name, ...)                                                                \
    [PROVIDER_##symbol] = {name, symbol##_events, G_N_ELEMENTS(symbol##_events)},
static const struct {
    const char *name;
    const struct event_schema *events;
    size_t event_count;
} providers[] = {
#include "schemas/all.def"
};

const char *schema_provider_name(enum provider provider)
{
    return providers[provider].name;
}

const struct event_schema *schema_get(enum provider provider, uint32_t id)
{
    for (size_t i = 0; i < providers[provider].event_count; i++) {
        if (providers[provider].events[i].id == id)
            return &providers[provider].events[i];
    }
    return NULL;
}

struct event_identity schema_identify(const char *provider_name, uint32_t id, const char *name)
{
    enum provider provider = G_N_ELEMENTS(providers) - 1;
    while (provider != PROVIDER_OTHER && strcmp(providers[provider].name, provider_name) != 0)
        provider--;
    if (provider != PROVIDER_UNIVERSAL_EVENTS)
        return (struct event_identity){provider, schema_get(provider, id)};

    for (size_t i = 0; i < providers[provider].event_count; i++) {
        if (strcmp(providers[provider].events[i].name, name) == 0)
            return (struct event_identity){provider, &providers[provider].events[i]};
    }
    return (struct event_identity){provider, NULL};
}

static size_t fixed_size(enum field_type type)
{
    return type == FIELD_U16 ? 2 : type == FIELD_U32 ? 4 : 8;
}

static struct field_value field_decode(enum field_type type, struct cursor *in)
{
    switch (type) {
    case FIELD_VARUINT:
        return (struct field_value){.number = cursor_varuint(in)};
    case FIELD_UTF8:
        return (struct field_value){.text = cursor_slice(in, cursor_u16(in))};
    case FIELD_UTF16:
        return (struct field_value){.text = cursor_utf16z(in)};
    default:
        return (struct field_value){.number = cursor_unsigned(in, fixed_size(type))};
    }
}

bool layout_decode(const struct event_layout *layout, uint32_t version, struct bytes payload,
                   void *fields)
{
    struct field_value *values = fields;
    struct cursor in = cursor_over(payload);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct event_field *field = &layout->fields[i];
        values[i] = version >= field->since_version ? field_decode(field->type, &in)
                                                    : (struct field_value){0};
    }
    return !in.failed;
}

void layout_encode(const struct event_layout *layout, const void *fields, byte_buffer *out)
{
    const struct field_value *values = fields;
    for (size_t i = 0; i < layout->field_count; i++) {
        enum field_type type = layout->fields[i].type;
        if (type == FIELD_VARUINT) {
            buffer_put_varuint(out, values[i].number);
        } else if (type == FIELD_UTF8) {
            g_assert(values[i].text.size <= UINT16_MAX);
            buffer_put_unsigned(out, values[i].text.size, 2);
            buffer_put(out, values[i].text);
        } else if (type == FIELD_UTF16) {
            buffer_put(out, values[i].text);
            buffer_put_unsigned(out, 0, 2);
        } else {
            buffer_put_unsigned(out, values[i].number, fixed_size(type));
        }
    }
}

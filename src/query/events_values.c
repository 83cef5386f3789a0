#include "query/events_selection.h"

#include "analysis/events/datum_text.h"

static struct value_group *group_new(struct decoder *decoder, size_t room, bool has_names)
{
    struct value_group *group =
        decoder_alloc(decoder, sizeof *group + room * (sizeof(struct value) + sizeof(char *)));
    struct value *items = (struct value *)(group + 1);
    *group = (struct value_group){items, has_names ? (const char **)(items + room) : NULL};
    return group;
}

static inline struct value scalar_value(struct decoder *decoder, const struct datum *datum)
{
    uint64_t number = datum->value.number;
    const char *name = datum->field->names ? value_name(datum->field->names, number) : NULL;
    if (name)
        return text_value(name);
    switch (field_class_of(datum->field)) {
    case CLASS_UNSIGNED:
        return integer_value(number);
    case CLASS_SIGNED:
        return (struct value){VALUE_SIGNED, .signed_integer = (int64_t)number};
    case CLASS_HEX:
        return (struct value){VALUE_HEX, .integer = number};
    case CLASS_BOOLEAN:
        return (struct value){VALUE_BOOLEAN, .integer = number != 0};
    case CLASS_REAL:
        return real_value(datum_real(datum));
    default:
        return text_value(datum_text(decoder, datum));
    }
}

// The group has room for one more item.
// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct value data_value(struct decoder *decoder, struct data data, bool is_list)
{
    struct value_group *group = group_new(decoder, data.count + 1, !is_list);
    group->count = data.count;
    for (size_t i = 0; i < data.count; i++) {
        const struct datum *datum = &data.items[i];
        group->items[i] = datum_has_parts(datum)
                              ? data_value(decoder, decoder_parts(decoder, datum), datum->is_list)
                              : scalar_value(decoder, datum);
        if (!is_list)
            group->names[i] = datum->field->name;
    }
    return (struct value){is_list ? VALUE_LIST : VALUE_RECORD, .group = group};
}

struct value event_fields_value(struct decoder *decoder)
{
    struct value fields = data_value(decoder, decoder_fields(decoder), false);
    if (decoder->fit != FIT_EXACT) {
        struct value_group *group = (struct value_group *)fields.group;
        group->names[group->count] = decoder->fit == FIT_NONE ? "_raw" : "_rest";
        group->items[group->count++] = text_value(bytes_text(decoder, decoder->rest));
    }
    return fields;
}

struct value event_key_value(const struct event_key *key, struct event_filter *filter)
{
    struct decoder *decoder = &filter->decoder;
    struct data data = event_key_read(key, filter->trace, decoder);
    struct value list = data_value(decoder, data, true);
    if (key->paths.items[decoder->event->type->index].crosses_list && decoder->fit != FIT_NONE)
        return list;
    return data.count > 0 ? list.group->items[0] : UNDEFINED;
}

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

// Whether it is a list of structs that hold only unsigned numbers of a fixed size.
static bool is_table(const struct decoder *decoder, const struct datum *datum)
{
    const struct event_layout *members = datum->field->members;
    if (!datum->is_list || datum->field->type != FIELD_STRUCT)
        return false;
    for (const struct event_field *member = members->fields;
         member < members->fields + members->field_count; member++) {
        enum field_class class = field_class_of(member);
        if ((class != CLASS_UNSIGNED && class != CLASS_HEX) || member->names ||
            member->repeat != REPEAT_NONE || member->since_version > 0 || *member->name == '\0' ||
            field_plain_size(member, &decoder->payload) == 0)
            return false;
    }
    return true;
}

// Tables of addresses are most of a GC's or a heap's trace, so they are read a column at a time.
static struct value table_value(struct decoder *decoder, const struct datum *datum)
{
    const struct event_layout *members = datum->field->members;
    size_t count = datum->value.number, width = members->field_count;
    struct value_group *list = group_new(decoder, count, false);
    struct value_group *records = decoder_alloc(decoder, count * sizeof *records);
    struct value *cells = decoder_alloc(decoder, count * width * sizeof *cells);
    const char **names = decoder_alloc(decoder, width * sizeof *names);
    for (; list->count < count; list->count++) {
        records[list->count] = (struct value_group){cells + list->count * width, names, width};
        list->items[list->count] = (struct value){VALUE_RECORD, .group = &records[list->count]};
    }
    for (size_t k = 0, offset = 0; count > 0 && k < width; k++) {
        const struct event_field *member = &members->fields[k];
        size_t size = field_plain_size(member, &decoder->payload),
               stride = datum->value.text.size / count;
        enum value_kind kind = field_class_of(member) == CLASS_HEX ? VALUE_HEX : VALUE_INTEGER;
        for (size_t row = 0; row < count; row++) {
            struct cursor in =
                cursor_over((struct bytes){datum->value.text.data + row * stride + offset, size});
            cells[row * width + k] = (struct value){
                kind, .integer = size == 8 ? cursor_u64(&in) : cursor_unsigned(&in, size)};
        }
        names[k] = member->name;
        offset += size;
    }
    return (struct value){VALUE_LIST, .group = list};
}

// The group has room for one more item.
// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct value data_value(struct decoder *decoder, struct data data, bool is_list)
{
    struct value_group *group = group_new(decoder, data.count + 1, !is_list);
    group->count = data.count;
    for (size_t i = 0; i < data.count; i++) {
        const struct datum *datum = &data.items[i];
        group->items[i] = !datum_has_parts(datum) ? scalar_value(decoder, datum)
                          : is_table(decoder, datum)
                              ? table_value(decoder, datum)
                              : data_value(decoder, decoder_parts(decoder, datum), datum->is_list);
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

#include "analysis/events/decoder.h"

void decoder_deinit(struct decoder *decoder)
{
    arena_deinit(&decoder->blocks);
}

// Earlier blocks are still in use. Each is at most half the next, so they waste little.
void decoder_grow(struct decoder *decoder, size_t size)
{
    decoder->block_size = 2 * (decoder->block_size + size);
    decoder->block = arena_alloc(&decoder->blocks, decoder->block_size, 1);
    decoder->block_used = 0;
}

static struct field_value *values_for(struct decoder *decoder, const struct event_layout *layout)
{
    return decoder_alloc(decoder, layout->field_count * sizeof(struct field_value));
}

static struct data members_read(struct decoder *decoder, const struct event_layout *layout,
                                struct cursor *in)
{
    struct field_value *values = values_for(decoder, layout);
    struct data members = {decoder_alloc(decoder, layout->field_count * sizeof(struct datum))};
    layout_read(layout, &decoder->payload, in, values);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct event_field *field = &layout->fields[i];
        bool is_list = field->repeat != REPEAT_NONE && field->type != FIELD_CHAR8 &&
                       field->type != FIELD_CHAR16;
        if (decoder->payload.version >= field->since_version)
            members.items[members.count++] = (struct datum){field, values[i], is_list};
    }
    return members;
}

struct data decoder_fields(struct decoder *decoder)
{
    if (decoder->is_decoded)
        return decoder->fields;
    const struct event_type *type = decoder->event->type;
    const struct event_layout *layout = type->layout;
    struct payload *payload = &decoder->payload;
    *payload = event_payload(decoder->event);
    if (layout && !event_has_layout(type->identity, layout) && layout_has_dialects(layout))
        payload->dialect = layout_dialect(layout, *payload, values_for(decoder, layout));

    struct cursor in = cursor_over(payload->bytes);
    struct data fields = layout ? members_read(decoder, layout, &in) : (struct data){0};
    bool fits = layout ? !in.failed : in.left == 0;
    decoder->is_decoded = true;
    decoder->fit = !fits ? FIT_NONE : in.left > 0 ? FIT_PARTIAL : FIT_EXACT;
    decoder->fields = fits ? fields : (struct data){0};
    decoder->rest = fits ? (struct bytes){in.at, in.left} : payload->bytes;
    decoder->misfit_count += decoder->fit == FIT_NONE;
    decoder->partial_count += decoder->fit == FIT_PARTIAL;
    return decoder->fields;
}

// An array of arrays keeps each in a struct, as its one member without a name.
static bool wraps_array(const struct event_field *field)
{
    return field->type == FIELD_STRUCT && field->members->field_count == 1 &&
           *field->members->fields->name == '\0' && field->members->fields->since_version == 0;
}

struct data decoder_parts(struct decoder *decoder, const struct datum *datum)
{
    const struct event_field *field = datum->field;
    struct cursor in = cursor_over(datum->value.text);
    if (!datum->is_list)
        return members_read(decoder, field->members, &in);

    size_t count = datum->value.number;
    struct data elements = {decoder_alloc(decoder, count * sizeof(struct datum)), count};
    for (size_t i = 0; i < count; i++) {
        elements.items[i] =
            wraps_array(field)
                ? members_read(decoder, field->members, &in).items[0]
                : (struct datum){field, field_read_one(field, &decoder->payload, &in)};
    }
    return elements;
}

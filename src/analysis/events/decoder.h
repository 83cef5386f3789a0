// Takes any event's payload apart, whatever its layout. All that it gives lasts until the next
// event, in memory that is used again for each.
#pragma once

#include "model/trace.h"

// The value of a field, or one element of it.
struct datum {
    const struct event_field *field;
    struct field_value value;
    bool is_list; // an array of characters is not: it is text
};

struct data {
    struct datum *items;
    size_t count;
};

enum payload_fit {
    FIT_EXACT,
    FIT_PARTIAL, // bytes follow the known fields, as in a newer version
    FIT_NONE,    // there is no layout, or the payload ends too soon for it
};

// Zeroed, it is ready.
struct decoder {
    const struct event *event;
    uint64_t partial_count, misfit_count; // of the events that were decoded

    // Set by decoder_fields.
    bool is_decoded;
    enum payload_fit fit;
    struct data fields;
    struct bytes rest; // what no field accounts for
    struct payload payload;

    uint8_t *block;
    size_t block_used, block_size;
    struct arena blocks;
};

void decoder_deinit(struct decoder *decoder);

// Costs next to nothing: decoding waits until the fields are asked for.
static inline void decoder_begin(struct decoder *decoder, const struct event *event)
{
    decoder->event = event;
    decoder->is_decoded = false;
    decoder->block_used = 0;
}

// The fields that the event's version has; none if the payload does not fit.
struct data decoder_fields(struct decoder *decoder);

static inline bool datum_has_parts(const struct datum *datum)
{
    return datum->is_list || datum->field->type == FIELD_STRUCT;
}

// The elements of a list, or the members of a struct.
struct data decoder_parts(struct decoder *decoder, const struct datum *datum);

void decoder_grow(struct decoder *decoder, size_t size);

// Not zeroed. It lasts until the next event.
static inline void *decoder_alloc(struct decoder *decoder, size_t size)
{
    size = (size | 7) + 1;
    if (G_UNLIKELY(size > decoder->block_size - decoder->block_used))
        decoder_grow(decoder, size);
    decoder->block_used += size;
    return decoder->block + decoder->block_used - size;
}

// What a decoded value means, and how it is spelled. Text is valid UTF-8, and lasts until the
// decoder's next event.
#pragma once

#include "analysis/events/decoder.h"

enum field_class {
    CLASS_UNSIGNED,
    CLASS_SIGNED,
    CLASS_HEX,
    CLASS_BOOLEAN,
    CLASS_REAL,
    CLASS_TEXT, // GUIDs and times too
    CLASS_STRUCT,
};

static inline enum field_class field_class_of(const struct event_field *field)
{
    switch (field->type) {
    case FIELD_U8 ... FIELD_VARUINT:
        return CLASS_UNSIGNED;
    case FIELD_POINTER ... FIELD_HEX64:
        return CLASS_HEX;
    case FIELD_BOOL8 ... FIELD_BOOL32:
        return CLASS_BOOLEAN;
    case FIELD_I8 ... FIELD_VARINT:
        return CLASS_SIGNED;
    case FIELD_F32 ... FIELD_F64:
        return CLASS_REAL;
    case FIELD_STRUCT:
        return CLASS_STRUCT;
    default:
        return CLASS_TEXT;
    }
}

// Of CLASS_REAL. A float gets the digits that a person would write for it.
double datum_real(const struct datum *datum);

// Of a datum without parts. A number that has a name is its name, and a time is ISO 8601 in UTC.
const char *datum_text(struct decoder *decoder, const struct datum *datum);

// Two hexadecimal digits for each byte.
const char *bytes_text(struct decoder *decoder, struct bytes bytes);

// Appends "Provider/Name Field=value List=[a, b]" and a terminator.
void event_spell(struct decoder *decoder, byte_buffer *out);

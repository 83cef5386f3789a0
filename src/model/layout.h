// The shape of an event's payload, and how to read and write one. The layouts of known events come
// from schemas/; an importer builds the others from what the trace declares.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum field_type {
    FIELD_U8,
    FIELD_U16,
    FIELD_U32,
    FIELD_U64,
    FIELD_VARUINT,
    FIELD_POINTER, // of the event's pointer size
    FIELD_HEX32,   // flags or a code, best read in hexadecimal
    FIELD_HEX64,   // the same, or an id that is an address
    FIELD_BOOL8,
    FIELD_BOOL32,
    FIELD_CHAR8,
    FIELD_CHAR16,
    FIELD_I8, // the signed types are sign-extended
    FIELD_I16,
    FIELD_I32,
    FIELD_I64,
    FIELD_VARINT,
    FIELD_F32, // see field_number
    FIELD_F64,
    FIELD_GUID,        // from here on, the value is in `text`
    FIELD_SYSTEM_TIME, // eight 16-bit numbers, from the year to the millisecond
    FIELD_DATE_TIME,   // 64 bits of 100 ns since 1601, but see DIALECT_LONG_TIMES
    FIELD_UTF8,        // after a 16-bit count of bytes
    FIELD_UTF16,       // null-terminated
    FIELD_ANSI,        // null-terminated
    FIELD_STRUCT,
};

// How many values of its type a field holds.
enum field_repeat {
    REPEAT_NONE,
    REPEAT_BY_FIELD,    // as many as the earlier field `count_field` says
    REPEAT_COUNTED,     // after a 16-bit count
    REPEAT_FIXED,       // `fixed_count`
    REPEAT_TO_END,      // until the payload ends
    REPEAT_AT_OFFSET,   // elsewhere: 16 bits of offset in the payload, then 16 of size in bytes
    REPEAT_AT_DISTANCE, // the same, with the offset counted from the end of those 32 bits
};

// What the numbers from 0 up mean. An entry may be NULL.
struct value_names {
    const char *const *names;
    size_t count;
};

struct event_field {
    const char *name;
    enum field_type type;
    uint32_t since_version;
    const struct value_names *names;    // or NULL
    const struct event_layout *members; // of a struct
    const char *count_field;
    enum field_repeat repeat;
    uint32_t fixed_count;
};

// Layouts nest at most LAYOUT_DEPTH_LIMIT deep.
struct event_layout {
    const struct event_field *fields;
    size_t field_count;
};

enum {
    LAYOUT_DEPTH_LIMIT = 32
};

// A repeated field has its count in `number` and its elements, for field_read_one, in `text`. A
// struct's `text` is for layout_read.
struct field_value {
    uint64_t number;
    struct bytes text; // within the payload, in the field's encoding, without a terminator
};

// Writers disagree on the size of two types, and a trace does not say which kind wrote an event.
enum payload_dialect {
    DIALECT_USUAL,
    DIALECT_STRICT,         // the same, but a BOOL32 is 0 or 1
    DIALECT_SHORT_BOOLEANS, // a BOOL32 is one byte, as in .NET's self-describing events
    DIALECT_LONG_TIMES,     // a DATE_TIME is a SYSTEM_TIME, as the NetTrace document has it
};

struct payload {
    struct bytes bytes;
    uint32_t version;
    uint32_t pointer_size;
    enum payload_dialect dialect;
};

// Fills a value for each field; those that the version lacks are zero. A payload that is too short
// fails the cursor, as does one that would give far more values than it has bytes.
void layout_read(const struct event_layout *layout, const struct payload *payload,
                 struct cursor *in, struct field_value *values);

// One value of the field's type, whether or not the field repeats.
struct field_value field_read_one(const struct event_field *field, const struct payload *payload,
                                  struct cursor *in);

// The size of one such value if that is fixed and any bytes are valid; otherwise 0.
size_t field_plain_size(const struct event_field *field, const struct payload *payload);

// Fills the layout's own struct, or an array of values. False if the payload is too short.
bool layout_decode(const struct event_layout *layout, struct payload payload, void *fields);

// The dialect in which a layout that a trace declared fits the payload exactly, or DIALECT_USUAL.
// `values` is room for layout_read.
enum payload_dialect layout_dialect(const struct event_layout *layout, struct payload payload,
                                    struct field_value *values);

// Whether the dialect makes any difference to the layout.
bool layout_has_dialects(const struct event_layout *layout);

// The value of a field of any numeric type.
double field_number(enum field_type type, struct field_value value);

// NULL if the number has no name.
const char *value_name(const struct value_names *names, uint64_t number);

// The index of the field, or -1. Letter case is ignored.
int layout_find(const struct event_layout *layout, const char *name);

// Appends the payload of an event's newest version. The layout has only unsigned numbers of a
// fixed size or VARUINT, UTF8 and UTF16.
void layout_encode(const struct event_layout *layout, const void *fields, byte_buffer *out);

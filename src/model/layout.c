#include "model/layout.h"

enum {
    MEMBERS_ON_STACK = 64,
    WORK_PER_BYTE = 16,
    WORK_PER_PAYLOAD = 1024,
};

// The bytes of a payload do not bound its values: an empty struct takes none, and located arrays
// can share them. So each field that is read, and each byte that is located, is paid from a budget.
struct reading {
    const struct payload *payload;
    size_t work_left;
};

// 0 where the size varies.
static const uint8_t sizes[FIELD_STRUCT + 1] = {
    [FIELD_U8] = 1,    [FIELD_U16] = 2,          [FIELD_U32] = 4,   [FIELD_U64] = 8,
    [FIELD_HEX32] = 4, [FIELD_HEX64] = 8,        [FIELD_BOOL8] = 1, [FIELD_BOOL32] = 4,
    [FIELD_CHAR8] = 1, [FIELD_CHAR16] = 2,       [FIELD_I8] = 1,    [FIELD_I16] = 2,
    [FIELD_I32] = 4,   [FIELD_I64] = 8,          [FIELD_F32] = 4,   [FIELD_F64] = 8,
    [FIELD_GUID] = 16, [FIELD_SYSTEM_TIME] = 16,
};

static struct reading reading_begin(const struct payload *payload)
{
    return (struct reading){payload, WORK_PER_BYTE * payload->bytes.size + WORK_PER_PAYLOAD};
}

static void reading_spend(struct reading *reading, size_t work, struct cursor *in)
{
    if (work > reading->work_left)
        cursor_fail(in);
    reading->work_left -= MIN(work, reading->work_left);
}

static struct field_value number_of(uint64_t number)
{
    return (struct field_value){.number = number};
}

static struct field_value text_of(struct bytes text)
{
    return (struct field_value){.text = text};
}

static struct bytes ansi_read(struct cursor *in)
{
    const uint8_t *end = in->left > 0 ? memchr(in->at, 0, in->left) : NULL;
    struct bytes text = cursor_slice(in, end ? (size_t)(end - in->at) : UINT64_MAX);
    cursor_skip(in, 1);
    return text;
}

static uint32_t boolean_read(enum payload_dialect dialect, struct cursor *in)
{
    uint32_t value = dialect == DIALECT_SHORT_BOOLEANS ? cursor_u8(in) : cursor_u32(in);
    if (value > 1 && dialect != DIALECT_USUAL)
        cursor_fail(in);
    return value;
}

static void fields_read(const struct event_layout *layout, struct reading *reading,
                        struct cursor *in, struct field_value *values);

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct bytes struct_read(const struct event_layout *members, struct reading *reading,
                                struct cursor *in)
{
    struct field_value few[MEMBERS_ON_STACK];
    g_autofree struct field_value *many = members->field_count > MEMBERS_ON_STACK
                                              ? g_new(struct field_value, members->field_count)
                                              : NULL;
    struct cursor start = *in;
    fields_read(members, reading, in, many ?: few);
    return cursor_slice(&start, start.left - in->left);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct field_value value_read(const struct event_field *field, struct reading *reading,
                                     struct cursor *in)
{
    switch (field->type) {
    case FIELD_U8:
    case FIELD_BOOL8:
    case FIELD_CHAR8:
        return number_of(cursor_u8(in));
    case FIELD_U16:
    case FIELD_CHAR16:
        return number_of(cursor_u16(in));
    case FIELD_U32:
    case FIELD_HEX32:
    case FIELD_F32:
        return number_of(cursor_u32(in));
    case FIELD_U64:
    case FIELD_HEX64:
    case FIELD_I64:
    case FIELD_F64:
        return number_of(cursor_u64(in));
    case FIELD_BOOL32:
        return number_of(boolean_read(reading->payload->dialect, in));
    case FIELD_POINTER:
        return number_of(reading->payload->pointer_size == 4 ? cursor_u32(in) : cursor_u64(in));
    case FIELD_I8:
        return number_of((uint64_t)(int64_t)(int8_t)cursor_u8(in));
    case FIELD_I16:
        return number_of((uint64_t)(int64_t)(int16_t)cursor_u16(in));
    case FIELD_I32:
        return number_of((uint64_t)(int64_t)(int32_t)cursor_u32(in));
    case FIELD_VARUINT:
        return number_of(cursor_varuint(in));
    case FIELD_VARINT: {
        uint64_t zigzag = cursor_varuint(in);
        return number_of(zigzag >> 1 ^ -(zigzag & 1));
    }
    case FIELD_GUID:
    case FIELD_SYSTEM_TIME:
        return text_of(cursor_slice(in, sizes[field->type]));
    case FIELD_DATE_TIME:
        return text_of(cursor_slice(in, reading->payload->dialect == DIALECT_LONG_TIMES ? 16 : 8));
    case FIELD_UTF8:
        return text_of(cursor_slice(in, cursor_u16(in)));
    case FIELD_UTF16:
        return text_of(cursor_utf16z(in));
    case FIELD_ANSI:
        return text_of(ansi_read(in));
    case FIELD_STRUCT:
        return text_of(struct_read(field->members, reading, in));
    }
    g_assert_not_reached();
}

size_t field_plain_size(const struct event_field *field, const struct payload *payload)
{
    if (field->type == FIELD_POINTER)
        return payload->pointer_size == 4 ? 4 : 8;
    return field->type == FIELD_BOOL32 ? 0 : sizes[field->type];
}

// 0 unless every element has the same size, and any bytes are a valid one.
static size_t element_size(const struct event_field *field, const struct payload *payload)
{
    size_t size = field_plain_size(field, payload);
    for (size_t i = 0; field->type == FIELD_STRUCT && i < field->members->field_count; i++) {
        const struct event_field *member = &field->members->fields[i];
        if (member->repeat != REPEAT_NONE || payload->version < member->since_version ||
            field_plain_size(member, payload) == 0)
            return 0;
        size += field_plain_size(member, payload);
    }
    return size;
}

// Reads `count` elements, or all that are left if it is UINT64_MAX.
// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct field_value elements_read(const struct event_field *field, struct reading *reading,
                                        struct cursor *in, uint64_t count)
{
    size_t size = element_size(field, reading->payload);
    if (size > 0 && count != UINT64_MAX)
        return (struct field_value){count, cursor_slice(in, count * size)};
    struct cursor start = *in;
    uint64_t read = 0;
    for (; read < count && !in->failed && (count != UINT64_MAX || in->left > 0); read++) {
        size_t left = in->left;
        value_read(field, reading, in);
        if (in->left == left) // nothing would bound a count of empty elements
            cursor_fail(in);
    }
    return (struct field_value){read, cursor_slice(&start, start.left - in->left)};
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct field_value located_read(const struct event_field *field, struct reading *reading,
                                       struct cursor *in)
{
    size_t offset = cursor_u16(in), size = cursor_u16(in);
    if (field->repeat == REPEAT_AT_DISTANCE && !in->failed)
        offset += (size_t)(in->at - reading->payload->bytes.data);
    struct cursor whole = cursor_over(reading->payload->bytes);
    cursor_skip(&whole, offset);
    struct cursor elements = cursor_over(cursor_slice(&whole, size));
    reading_spend(reading, size, &elements);
    struct field_value value = elements_read(field, reading, &elements, UINT64_MAX);
    if (whole.failed || elements.failed)
        cursor_fail(in);
    return value;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static struct field_value repeated_read(const struct event_layout *layout,
                                        const struct event_field *field, struct reading *reading,
                                        struct cursor *in, const struct field_value *earlier)
{
    switch (field->repeat) {
    case REPEAT_BY_FIELD: {
        const struct event_field *counter = field - 1;
        while (strcmp(counter->name, field->count_field) != 0)
            counter--;
        uint64_t count = earlier[counter - layout->fields].number;
        return elements_read(field, reading, in, MIN(count, UINT32_MAX));
    }
    case REPEAT_COUNTED:
        return elements_read(field, reading, in, cursor_u16(in));
    case REPEAT_FIXED:
        return elements_read(field, reading, in, field->fixed_count);
    case REPEAT_TO_END:
        return elements_read(field, reading, in, UINT64_MAX);
    default:
        return located_read(field, reading, in);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static void fields_read(const struct event_layout *layout, struct reading *reading,
                        struct cursor *in, struct field_value *values)
{
    reading_spend(reading, layout->field_count, in);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct event_field *field = &layout->fields[i];
        if (reading->payload->version < field->since_version)
            values[i] = (struct field_value){0};
        else if (field->repeat == REPEAT_NONE)
            values[i] = value_read(field, reading, in);
        else
            values[i] = repeated_read(layout, field, reading, in, values);
    }
}

void layout_read(const struct event_layout *layout, const struct payload *payload,
                 struct cursor *in, struct field_value *values)
{
    struct reading reading = reading_begin(payload);
    fields_read(layout, &reading, in, values);
}

struct field_value field_read_one(const struct event_field *field, const struct payload *payload,
                                  struct cursor *in)
{
    struct reading reading = reading_begin(payload);
    return value_read(field, &reading, in);
}

bool layout_decode(const struct event_layout *layout, struct payload payload, void *fields)
{
    struct cursor in = cursor_over(payload.bytes);
    layout_read(layout, &payload, &in, fields);
    return !in.failed;
}

enum payload_dialect layout_dialect(const struct event_layout *layout, struct payload payload,
                                    struct field_value *values)
{
    for (payload.dialect = DIALECT_STRICT; payload.dialect <= DIALECT_LONG_TIMES;
         payload.dialect++) {
        struct cursor in = cursor_over(payload.bytes);
        layout_read(layout, &payload, &in, values);
        if (!in.failed && in.left == 0)
            return payload.dialect;
    }
    return DIALECT_USUAL;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
bool layout_has_dialects(const struct event_layout *layout)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct event_field *field = &layout->fields[i];
        if (field->type == FIELD_BOOL32 || field->type == FIELD_DATE_TIME ||
            (field->type == FIELD_STRUCT && layout_has_dialects(field->members)))
            return true;
    }
    return false;
}

double field_number(enum field_type type, struct field_value value)
{
    union {
        uint64_t bits;
        float single;
        double twice;
    } real = {value.number};
    if (type == FIELD_F32 || type == FIELD_F64)
        return type == FIELD_F32 ? real.single : real.twice;
    return type >= FIELD_I8 ? (double)(int64_t)value.number : (double)value.number;
}

const char *value_name(const struct value_names *names, uint64_t number)
{
    return names && number < names->count ? names->names[number] : NULL;
}

int layout_find(const struct event_layout *layout, const char *name)
{
    for (size_t i = 0; i < layout->field_count; i++) {
        if (g_ascii_strcasecmp(layout->fields[i].name, name) == 0)
            return (int)i;
    }
    return -1;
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
            buffer_put_unsigned(out, values[i].number, sizes[type]);
        }
    }
}

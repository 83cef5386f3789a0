#include "import/nettrace_layout.h"

#include "formats/nettrace/metadata.h"

// The type codes of NetTraceFormat.md.
static const struct {
    bool is_known;
    enum field_type type;
    enum field_repeat repeat; // of the type that follows
} codes[] = {
    [1] = {true, FIELD_STRUCT},
    [3] = {true, FIELD_BOOL32},
    [4] = {true, FIELD_CHAR16},
    [5] = {true, FIELD_I8},
    [6] = {true, FIELD_U8},
    [7] = {true, FIELD_I16},
    [8] = {true, FIELD_U16},
    [9] = {true, FIELD_I32},
    [10] = {true, FIELD_U32},
    [11] = {true, FIELD_I64},
    [12] = {true, FIELD_U64},
    [13] = {true, FIELD_F32},
    [14] = {true, FIELD_F64},
    [16] = {true, FIELD_DATE_TIME},
    [17] = {true, FIELD_GUID},
    [18] = {true, FIELD_UTF16},
    [19] = {true, .repeat = REPEAT_COUNTED},
    [20] = {true, FIELD_VARINT},
    [21] = {true, FIELD_VARUINT},
    [22] = {true, .repeat = REPEAT_FIXED},
    [23] = {true, FIELD_CHAR8},
    [24] = {true, .repeat = REPEAT_AT_DISTANCE},
    [25] = {true, .repeat = REPEAT_AT_OFFSET},
    [26] = {true, FIELD_BOOL8},
};

static const struct event_layout *list_read(struct cursor *in, unsigned depth, struct arena *arena);

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static void type_read(struct cursor *in, unsigned depth, struct arena *arena,
                      struct event_field *field)
{
    uint8_t code = cursor_u8(in);
    if (depth >= LAYOUT_DEPTH_LIMIT || code >= G_N_ELEMENTS(codes) || !codes[code].is_known) {
        cursor_fail(in);
        return;
    }
    if (codes[code].repeat == REPEAT_NONE) {
        field->type = codes[code].type;
        if (field->type == FIELD_STRUCT)
            field->members = list_read(in, depth + 1, arena);
        return;
    }
    type_read(in, depth + 1, arena, field);
    if (field->repeat != REPEAT_NONE) { // an array of arrays: each goes in a struct of its own
        struct event_field *inner = arena_new(arena, struct event_field, 1);
        struct event_layout *members = arena_new(arena, struct event_layout, 1);
        *inner = *field;
        inner->name = "";
        *members = (struct event_layout){inner, 1};
        *field = (struct event_field){field->name, FIELD_STRUCT, .members = members};
    }
    field->repeat = codes[code].repeat;
    if (field->repeat == REPEAT_FIXED)
        field->fixed_count = cursor_u16(in);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by LAYOUT_DEPTH_LIMIT
static const struct event_layout *list_read(struct cursor *in, unsigned depth, struct arena *arena)
{
    size_t count = cursor_u16(in);
    if (count > in->left / 2) {
        cursor_fail(in);
        return NULL;
    }
    struct event_field *fields = arena_new(arena, struct event_field, count);
    for (size_t i = 0; i < count && !in->failed; i++) {
        struct cursor description = cursor_over(cursor_slice(in, cursor_u16(in)));
        fields[i].name = nettrace_string_read(&description, arena);
        type_read(&description, depth, arena, &fields[i]);
        if (description.failed)
            cursor_fail(in);
    }
    struct event_layout *layout = arena_new(arena, struct event_layout, 1);
    *layout = (struct event_layout){fields, count};
    return layout;
}

const struct event_layout *nettrace_layout_of(struct bytes fields, struct arena *arena)
{
    struct cursor in = cursor_over(fields);
    const struct event_layout *layout = list_read(&in, 0, arena);
    if (in.failed || layout->field_count == 0)
        return NULL;
    // A self-describing event wraps its fields in a struct without a name.
    const struct event_field *first = layout->fields;
    bool is_wrapped = layout->field_count == 1 && first->type == FIELD_STRUCT &&
                      first->repeat == REPEAT_NONE && *first->name == '\0';
    return is_wrapped ? first->members : layout;
}

// As PerfView spells them: "RequestStart" is "Request/Start". Older streams give no opcode.
static void type_name(struct event_type *type, const struct nettrace_metadata *metadata,
                      struct arena *arena)
{
    type->opcode = metadata->opcode;
    if (type->identity.schema) {
        type->name = type->identity.schema->name;
        return;
    }
    type->name = *metadata->name ? arena_text(arena, metadata->name)
                                 : arena_printf(arena, "EventID(%u)", metadata->event_id);
    static const char *const opcodes[] = {[OPCODE_START] = "Start", [OPCODE_STOP] = "Stop"};
    for (unsigned opcode = OPCODE_START; opcode < G_N_ELEMENTS(opcodes); opcode++) {
        bool is_spelt = g_str_has_suffix(metadata->name, opcodes[opcode]);
        size_t length = strlen(metadata->name) - (is_spelt ? strlen(opcodes[opcode]) : 0);
        if (metadata->opcode != opcode && !(is_spelt && metadata->opcode == 0))
            continue;
        type->opcode = opcode;
        if (length > 0)
            type->name =
                arena_printf(arena, "%.*s/%s", (int)length, metadata->name, opcodes[opcode]);
    }
}

void nettrace_type_init(struct event_type *type, const struct nettrace_metadata *metadata,
                        uint32_t pointer_size, struct arena *arena)
{
    type->identity =
        schema_identify(metadata->provider, metadata->event_id, metadata->version, metadata->name);
    type->provider = arena_text(arena, metadata->provider);
    type_name(type, metadata, arena);
    type->id = metadata->event_id;
    type->version = metadata->version;
    type->pointer_size = pointer_size;
    type->layout = type->identity.schema ? type->identity.schema->layout : NULL;
    type->layout = type->layout ?: nettrace_layout_of(metadata->fields, arena);
}

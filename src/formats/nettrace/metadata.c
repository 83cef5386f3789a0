#include "formats/nettrace/metadata.h"

#include "base/text.h"
#include "formats/nettrace/old_fields.h"

enum optional_kind {
    OPTIONAL_OPCODE = 1,
    OPTIONAL_NESTED_FIELDS = 2, // version 5 only
    OPTIONAL_KEYWORDS = 3,
    OPTIONAL_MESSAGE = 4,
    OPTIONAL_DESCRIPTION = 5,
    OPTIONAL_KEY_VALUE = 6,
    OPTIONAL_PROVIDER_GUID = 7,
    OPTIONAL_LEVEL = 8,
    OPTIONAL_VERSION = 9,
};

enum {
    OPTIONAL_ROOM_BYTES = 32
};

const char *nettrace_string_read(struct cursor *in, struct arena *arena)
{
    return text_from_utf8(arena, cursor_slice(in, cursor_varuint(in)));
}

void nettrace_string_write(byte_buffer *out, const char *text)
{
    buffer_put_varuint(out, strlen(text));
    buffer_put(out, bytes_of_text(text));
}

static void header_keys_read(struct cursor *in, struct arena *arena, struct nettrace_header *header)
{
    uint32_t count = cursor_u32(in);
    if (count > in->left / 2) {
        cursor_fail(in);
        return;
    }
    struct nettrace_key *keys = arena_new(arena, struct nettrace_key, count);
    for (uint32_t i = 0; i < count; i++) {
        keys[i].key = nettrace_string_read(in, arena);
        keys[i].value = nettrace_string_read(in, arena);
        if (strcmp(keys[i].key, NETTRACE_KEY_CPU_COUNT) == 0)
            header->cpu_count = (uint32_t)g_ascii_strtoull(keys[i].value, NULL, 10);
        if (strcmp(keys[i].key, NETTRACE_KEY_PID) == 0)
            header->pid = g_ascii_strtoull(keys[i].value, NULL, 10);
    }
    header->keys = keys;
    header->key_count = count;
}

bool nettrace_header_read(struct bytes body, struct arena *arena, struct nettrace_header *header)
{
    struct cursor in = cursor_over(body);
    struct bytes start_utc = cursor_slice(&in, sizeof header->start_utc);
    memcpy(&header->start_utc, start_utc.data, start_utc.size);
    header->start_ticks = (int64_t)cursor_u64(&in);
    header->ticks_per_second = (int64_t)cursor_u64(&in);
    header->pointer_size = cursor_u32(&in);
    if (header->version >= 6) {
        header_keys_read(&in, arena, header);
    } else {
        header->pid = cursor_u32(&in);
        header->cpu_count = cursor_u32(&in);
    }
    return !in.failed && header->ticks_per_second > 0 &&
           (header->pointer_size == 4 || header->pointer_size == 8);
}

void nettrace_header_write(byte_buffer *out, const struct nettrace_header *header)
{
    buffer_put(out, (struct bytes){(const uint8_t *)&header->start_utc, sizeof header->start_utc});
    buffer_put_unsigned(out, header->start_ticks, 8);
    buffer_put_unsigned(out, header->ticks_per_second, 8);
    buffer_put_unsigned(out, header->pointer_size, 4);
    buffer_put_unsigned(out, header->key_count + 1, 4);
    g_autofree char *cpu_count = g_strdup_printf("%u", header->cpu_count);
    nettrace_string_write(out, NETTRACE_KEY_CPU_COUNT);
    nettrace_string_write(out, cpu_count);
    for (size_t i = 0; i < header->key_count; i++) {
        nettrace_string_write(out, header->keys[i].key);
        nettrace_string_write(out, header->keys[i].value);
    }
}

// An entry of unknown kind has no size, so it hides those after it.
static void optional_entries_read(struct cursor in, struct nettrace_metadata *metadata)
{
    while (in.left > 0) {
        switch (cursor_u8(&in)) {
        case OPTIONAL_OPCODE:
            metadata->opcode = cursor_u8(&in);
            break;
        case OPTIONAL_KEYWORDS:
            metadata->keywords = cursor_u64(&in);
            break;
        case OPTIONAL_KEY_VALUE:
            cursor_skip(&in, cursor_varuint(&in));
            G_GNUC_FALLTHROUGH;
        case OPTIONAL_MESSAGE:
        case OPTIONAL_DESCRIPTION:
            cursor_skip(&in, cursor_varuint(&in));
            break;
        case OPTIONAL_PROVIDER_GUID:
            cursor_skip(&in, NETTRACE_GUID_BYTES);
            break;
        case OPTIONAL_LEVEL:
            metadata->level = cursor_u8(&in);
            break;
        case OPTIONAL_VERSION:
            metadata->version = cursor_u8(&in);
            break;
        default:
            return;
        }
    }
}

static bool row_read(struct cursor in, struct arena *arena, uint32_t *id,
                     struct nettrace_metadata *metadata)
{
    *id = (uint32_t)cursor_varuint(&in);
    metadata->provider = nettrace_string_read(&in, arena);
    metadata->event_id = (uint32_t)cursor_varuint(&in);
    metadata->name = nettrace_string_read(&in, arena);
    struct cursor fields = in;
    for (uint32_t count = cursor_u16(&in); count > 0; count--)
        cursor_skip(&in, cursor_u16(&in));
    metadata->fields = arena_copy(arena, cursor_slice(&fields, fields.left - in.left));
    optional_entries_read(cursor_over(cursor_slice(&in, cursor_u16(&in))), metadata);
    return !in.failed;
}

static bool old_event_read(struct cursor in, struct arena *arena, uint32_t *id,
                           struct nettrace_metadata *metadata)
{
    *id = cursor_u32(&in);
    metadata->provider = text_from_utf16(arena, cursor_utf16z(&in));
    metadata->event_id = cursor_u32(&in);
    metadata->name = text_from_utf16(arena, cursor_utf16z(&in));
    metadata->keywords = cursor_u64(&in);
    metadata->version = (uint8_t)cursor_u32(&in);
    metadata->level = (uint8_t)cursor_u32(&in);
    if (in.failed)
        return false;

    // Fields that cannot be read cost only the decoding of payloads, not the events.
    metadata->fields = nettrace_old_fields_convert(&in, false, arena);
    while (in.left > 0) {
        uint32_t size = cursor_u32(&in);
        uint8_t kind = cursor_u8(&in);
        struct cursor tag = cursor_over(cursor_slice(&in, size));
        if (kind == OPTIONAL_OPCODE)
            metadata->opcode = cursor_u8(&tag);
        else if (kind == OPTIONAL_NESTED_FIELDS)
            metadata->fields = nettrace_old_fields_convert(&tag, true, arena);
    }
    return true;
}

bool nettrace_metadata_read(uint32_t version, struct bytes row, struct arena *arena, uint32_t *id,
                            struct nettrace_metadata *metadata)
{
    *metadata = (struct nettrace_metadata){0};
    return (version >= 6 ? row_read : old_event_read)(cursor_over(row), arena, id, metadata);
}

static void optional_entry_write(byte_buffer *out, enum optional_kind kind, uint64_t value,
                                 size_t size)
{
    buffer_put_unsigned(out, kind, 1);
    buffer_put_unsigned(out, value, size);
}

void nettrace_metadata_write(byte_buffer *out, uint32_t id,
                             const struct nettrace_metadata *metadata)
{
    size_t row = buffer_begin_sized(out, 2);
    buffer_put_varuint(out, id);
    nettrace_string_write(out, metadata->provider);
    buffer_put_varuint(out, metadata->event_id);
    nettrace_string_write(out, metadata->name);
    bool fields_fit = out->count - row + metadata->fields.size + OPTIONAL_ROOM_BYTES <= UINT16_MAX;
    if (metadata->fields.size > 0 && fields_fit)
        buffer_put(out, metadata->fields);
    else
        buffer_put_unsigned(out, 0, 2);

    size_t optional = buffer_begin_sized(out, 2);
    optional_entry_write(out, OPTIONAL_KEYWORDS, metadata->keywords, 8);
    optional_entry_write(out, OPTIONAL_LEVEL, metadata->level, 1);
    optional_entry_write(out, OPTIONAL_VERSION, metadata->version, 1);
    if (metadata->opcode != 0)
        optional_entry_write(out, OPTIONAL_OPCODE, metadata->opcode, 1);
    buffer_end_sized(out, optional, 2);
    buffer_end_sized(out, row, 2);
}

void nettrace_fields_write(byte_buffer *out, const struct nettrace_field *fields, size_t count)
{
    buffer_put_unsigned(out, count, 2);
    for (size_t i = 0; i < count; i++) {
        size_t field = buffer_begin_sized(out, 2);
        nettrace_string_write(out, fields[i].name);
        buffer_put_unsigned(out, fields[i].type, 1);
        buffer_end_sized(out, field, 2);
    }
}

#include "formats/nettrace/framing.h"

#include "base/cursor.h"
#include "formats/nettrace/block_shape.h"

#define MAGIC "Nettrace"
#define SERIALIZER "\x14\0\0\0!FastSerialization.1"
#define LITERAL(text) ((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

enum {
    TAG_NULL = 1,
    TAG_BEGIN = 4,
    TAG_BEGIN_PRIVATE = 5,
    TAG_END = 6
};
enum {
    TYPE_NAME_LIMIT = 128,
    TRACE_OBJECT_BYTES = 48
};

struct object_type {
    uint32_t version;
    struct bytes name;
};

static bool is_begin_tag(uint8_t tag)
{
    return tag == TAG_BEGIN || tag == TAG_BEGIN_PRIVATE;
}

static enum frame_status status_of(const struct cursor *in, bool is_valid)
{
    if (in->failed)
        return FRAME_INCOMPLETE;
    return is_valid ? FRAME_WHOLE : FRAME_INVALID;
}

static enum frame_status object_type_read(struct cursor *in, struct object_type *type)
{
    bool is_valid = is_begin_tag(cursor_u8(in));
    is_valid &= is_begin_tag(cursor_u8(in));
    is_valid &= cursor_u8(in) == TAG_NULL;
    type->version = cursor_u32(in);
    cursor_u32(in); // the oldest reader that understands it
    uint32_t length = cursor_u32(in);
    if (!is_valid || length > TYPE_NAME_LIMIT)
        return status_of(in, false);
    type->name = cursor_slice(in, length);
    return status_of(in, cursor_u8(in) == TAG_END);
}

static enum nettrace_block_kind object_kind(struct bytes name)
{
    static const struct {
        const char *name;
        enum nettrace_block_kind kind;
    } kinds[] = {
        {"EventBlock", NETTRACE_EVENTS},
        {"StackBlock", NETTRACE_STACKS},
        {"MetadataBlock", NETTRACE_METADATA},
        {"SPBlock", NETTRACE_SEQUENCE_POINT},
        {"Trace", NETTRACE_TRACE},
        {"Microsoft.DotNet.Runtime.EventPipeFile", NETTRACE_TRACE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (bytes_equal(name, bytes_of_text(kinds[i].name)))
            return kinds[i].kind;
    }
    return NETTRACE_UNKNOWN_BLOCK;
}

bool nettrace_recognise(struct bytes start)
{
    if (bytes_start_with(start, LITERAL(MAGIC)))
        return true;
    if (!bytes_start_with(start, LITERAL(SERIALIZER)))
        return false;
    // Heap dumps and ETLX files use the same serializer, with another first object.
    struct cursor in = cursor_over(start);
    cursor_skip(&in, LITERAL(SERIALIZER).size);
    struct object_type type;
    return object_type_read(&in, &type) == FRAME_WHOLE && object_kind(type.name) == NETTRACE_TRACE;
}

enum frame_status nettrace_frame_start(struct bytes data, uint32_t *version, size_t *size)
{
    struct cursor in = cursor_over(data);
    bool has_magic = bytes_start_with(data, LITERAL(MAGIC));
    if (has_magic)
        cursor_skip(&in, LITERAL(MAGIC).size);

    bool is_valid;
    struct cursor numbers = in;
    if (has_magic && cursor_u32(&numbers) == 0) {
        in = numbers;
        *version = cursor_u32(&in);
        cursor_u32(&in); // minor versions only add what a reader may skip
        is_valid = *version >= 6;
    } else {
        *version = 0;
        is_valid = bytes_equal(cursor_slice(&in, LITERAL(SERIALIZER).size), LITERAL(SERIALIZER));
    }
    *size = data.size - in.left;
    return status_of(&in, is_valid);
}

static enum frame_status frame_object(struct cursor *in, uint64_t offset,
                                      struct nettrace_block *block)
{
    size_t available = in->left;
    if (available > 0 && in->at[0] == TAG_NULL) {
        cursor_skip(in, 1);
        block->kind = NETTRACE_END;
        return FRAME_WHOLE;
    }
    struct object_type type;
    enum frame_status status = object_type_read(in, &type);
    if (status != FRAME_WHOLE)
        return status;
    block->kind = object_kind(type.name);
    block->version = type.version;

    uint32_t size = TRACE_OBJECT_BYTES;
    if (block->kind != NETTRACE_TRACE) {
        size = cursor_u32(in);
        cursor_skip(in, -(offset + available - in->left) % 4);
    }
    if (size > NETTRACE_BLOCK_LIMIT || block->kind == NETTRACE_UNKNOWN_BLOCK)
        return FRAME_INVALID;
    block->body = cursor_slice(in, size);
    return status_of(in, cursor_u8(in) == TAG_END);
}

static enum frame_status frame_sized_block(struct cursor *in, struct nettrace_block *block)
{
    uint32_t header = cursor_u32(in);
    block->kind = MIN(header >> 24, NETTRACE_UNKNOWN_BLOCK);
    if (block->kind == NETTRACE_END)
        return status_of(in, header == 0);
    block->body = cursor_slice(in, header % NETTRACE_BLOCK_LIMIT);
    return status_of(in, true);
}

enum frame_status nettrace_frame_block(uint32_t version, struct bytes data, uint64_t offset,
                                       struct nettrace_block *block)
{
    *block = (struct nettrace_block){0};
    struct cursor in = cursor_over(data);
    enum frame_status status =
        version >= 6 ? frame_sized_block(&in, block) : frame_object(&in, offset, block);
    block->size = data.size - in.left;
    return status;
}

static enum frame_status object_starts(struct bytes data, bool is_last)
{
    if (!is_begin_tag(data.data[0]))
        return FRAME_INVALID;
    struct cursor in = cursor_over(data);
    struct object_type type;
    enum frame_status status = object_type_read(&in, &type);
    if (status == FRAME_WHOLE)
        return object_kind(type.name) != NETTRACE_UNKNOWN_BLOCK ? FRAME_WHOLE : FRAME_INVALID;
    return is_last ? FRAME_INVALID : status;
}

bool nettrace_find_block(uint32_t version, struct bytes data, size_t limit, bool is_last,
                         size_t *skipped)
{
    for (*skipped = 0; *skipped < MIN(limit, data.size); ++*skipped) {
        struct bytes rest = {data.data + *skipped, data.size - *skipped};
        enum frame_status status = version >= 6 ? nettrace_sized_block_starts(rest, is_last)
                                                : object_starts(rest, is_last);
        if (status != FRAME_INVALID)
            return status == FRAME_WHOLE;
    }
    return false;
}

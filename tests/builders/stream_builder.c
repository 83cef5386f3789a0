#include "builders/stream_builder.h"

#include "builders/stream_events.h"

void put_ascii_as_utf16z(byte_buffer *out, const char *text)
{
    do
        buffer_put_unsigned(out, (uint8_t)*text, 2);
    while (*text++);
}

void put_counted_text(byte_buffer *out, const char *text)
{
    buffer_put_varuint(out, strlen(text));
    buffer_put(out, bytes_of_text(text));
}

void put_repeated(byte_buffer *out, uint8_t byte, size_t count)
{
    for (; count > 0; count--)
        vector_push(out, byte);
}

static void object_begin(struct stream *stream, enum stream_block_kind kind, size_t size)
{
    static const char *const names[] = {
        NULL, "Trace", "EventBlock", "MetadataBlock", "SPBlock", "StackBlock",
    };
    byte_buffer *out = &stream->out;
    bool is_netperf = stream->format.version == 3;
    g_assert(kind < G_N_ELEMENTS(names));
    const char *name = names[kind];
    put_repeated(out, is_netperf ? 4 : 5, 2);
    put_repeated(out, 1, 1);
    buffer_put_unsigned(out, kind == BLOCK_TRACE ? stream->format.version : 2u - is_netperf, 4);
    buffer_put_unsigned(out, is_netperf ? 0 : kind == BLOCK_TRACE ? 4 : 2, 4);
    buffer_put_unsigned(out, strlen(name), 4);
    buffer_put(out, bytes_of_text(name));
    put_repeated(out, 6, 1);
    if (kind != BLOCK_TRACE) {
        buffer_put_unsigned(out, size, 4);
        put_repeated(out, 0, -out->count % 4);
    }
}

void stream_add_block(struct stream *stream, enum stream_block_kind kind, struct bytes body)
{
    struct stream_block block = {kind, stream->out.count, .events_after = stream->event_count};
    if (stream->blocks.count > 0)
        block.events_before = stream->blocks.items[stream->blocks.count - 1].events_after;
    if (stream->format.version >= 6)
        buffer_put_unsigned(&stream->out, (uint32_t)kind << 24 | body.size, 4);
    else
        object_begin(stream, kind, body.size);
    block.body = stream->out.count;
    buffer_put(&stream->out, body);
    put_repeated(&stream->out, 6, stream->format.version < 6);
    block.end = stream->out.count;
    vector_push(&stream->blocks, block);
}

struct stream stream_begin(struct stream_format format, const char *const key[2])
{
    struct stream stream = {format};
    if (format.version >= 4)
        buffer_put(&stream.out, bytes_of_text("Nettrace"));
    g_auto(byte_buffer) body = {0};
    const uint16_t start_utc[] = {2024, 2, 4, 29, 23, 59, 58, 7};
    buffer_put(&body, BYTES_OF(start_utc));
    buffer_put_unsigned(&body, STREAM_START_TICKS, 8);
    buffer_put_unsigned(&body, STREAM_TICKS_PER_MS * 1000, 8);
    buffer_put_unsigned(&body, format.pointer_size, 4);
    if (format.version >= 6) {
        const uint32_t versions[] = {0, format.version, 3};
        buffer_put(&stream.out, BYTES_OF(versions));
        buffer_put_unsigned(&body, key ? 3 : 2, 4);
        const char *const keys[] = {"HardwareThreadCount", "2", "ProcessId", "4242"};
        for (size_t i = 0; i < (key ? 6 : 4); i++)
            put_counted_text(&body, i < 4 ? keys[i] : key[i - 4]);
    } else {
        buffer_put_unsigned(&stream.out, 20, 4);
        buffer_put(&stream.out, bytes_of_text("!FastSerialization.1"));
        const uint32_t numbers[] = {STREAM_PID, STREAM_CPUS, 1000000};
        buffer_put(&body, BYTES_OF(numbers));
    }
    stream_add_block(&stream, BLOCK_TRACE, buffer_bytes(&body));
    return stream;
}

void stream_deinit(struct stream *stream)
{
    vector_deinit(&stream->out);
    vector_deinit(&stream->blocks);
    vector_deinit(&stream->stacks);
}

static void type_row_put(byte_buffer *out, struct stream_type type)
{
    buffer_put_unsigned(out, 0xaa0001, 3); // a header of one byte, which means nothing yet
    size_t row = buffer_begin_sized(out, 2);
    buffer_put_varuint(out, type.id);
    put_counted_text(out, type.provider);
    buffer_put_varuint(out, type.event_id);
    put_counted_text(out, type.name);
    buffer_put(out, type.fields);
    put_repeated(out, 0, type.fields.size > 0 ? 0 : 2);
    size_t optional = buffer_begin_sized(out, 2);
    buffer_put(out, bytes_of_text("\4\1m\5\1d\6\1k\1v\7"
                                  "0123456789abcdef\3"));
    buffer_put_unsigned(out, 0x8000000000000010, 8);
    const uint8_t entries[] = {8, 4, 9, type.version, 1, type.opcode};
    buffer_put(out, BYTES_OF(entries));
    buffer_end_sized(out, optional, 2);
    put_repeated(out, 0xbb, 2); // likewise
    buffer_end_sized(out, row, 2);
}

static void tag_put(byte_buffer *out, uint8_t kind, struct bytes content)
{
    buffer_put_unsigned(out, content.size, 4);
    vector_push(out, kind);
    buffer_put(out, content);
}

void stream_add_type(struct stream *stream, struct stream_type type)
{
    g_auto(byte_buffer) out = {0};
    if (stream->format.version >= 6) {
        type_row_put(&out, type);
        stream_add_block(stream, BLOCK_METADATA, buffer_bytes(&out));
        return;
    }
    buffer_put_unsigned(&out, type.id, 4);
    put_ascii_as_utf16z(&out, type.provider);
    buffer_put_unsigned(&out, type.event_id, 4);
    put_ascii_as_utf16z(&out, type.name);
    buffer_put_unsigned(&out, 0x8000000000000010, 8);
    buffer_put_unsigned(&out, type.version, 4);
    buffer_put_unsigned(&out, 4, 4);
    buffer_put(&out, type.fields);
    put_repeated(&out, 0, type.fields.size > 0 ? 0 : 4);
    if (stream->format.version == 5)
        tag_put(&out, 1, BYTES_OF(type.opcode));
    if (type.tagged_fields.size > 0)
        tag_put(&out, 2, type.tagged_fields);
    struct stream_event event = {.payload = buffer_bytes(&out)};
    stream_events_write(stream, stream->format.version == 3 ? BLOCK_EVENTS : BLOCK_METADATA, &event,
                        1);
}

void stream_add_thread(struct stream *stream, uint64_t index, uint64_t pid, uint64_t tid,
                       const char *name)
{
    if (stream->format.version < 6)
        return;
    g_auto(byte_buffer) out = {0};
    size_t row = buffer_begin_sized(&out, 2);
    buffer_put_varuint(&out, index);
    buffer_put(&out, bytes_of_text("\4\1k\1v\2"));
    buffer_put_varuint(&out, pid);
    vector_push(&out, 3);
    buffer_put_varuint(&out, tid);
    if (name) {
        vector_push(&out, 1);
        put_counted_text(&out, name);
    }
    buffer_end_sized(&out, row, 2);
    stream_add_block(stream, BLOCK_THREADS, buffer_bytes(&out));
}

void stream_add_events(struct stream *stream, const struct stream_event *events, size_t count)
{
    stream_events_write(stream, BLOCK_EVENTS, events, count);
}

void stream_add_sequence_point(struct stream *stream, uint32_t flags, uint64_t thread,
                               uint32_t sequence)
{
    if (stream->format.version == 3)
        return;
    g_auto(byte_buffer) out = {0};
    buffer_put_unsigned(&out, STREAM_START_TICKS, 8);
    if (stream->format.version >= 6)
        buffer_put_unsigned(&out, flags, 4);
    buffer_put_unsigned(&out, thread != 0, 4);
    if (thread != 0 && stream->format.version >= 6) {
        buffer_put_varuint(&out, thread);
        buffer_put_varuint(&out, sequence);
    } else if (thread != 0) {
        buffer_put_unsigned(&out, thread, 8);
        buffer_put_unsigned(&out, sequence, 4);
    }
    stream_add_block(stream, BLOCK_SEQUENCE_POINT, buffer_bytes(&out));
    stream->stacks.count = stream->label_count = 0;
}

void stream_remove_thread(struct stream *stream, uint64_t thread, uint32_t sequence)
{
    g_auto(byte_buffer) out = {0};
    buffer_put_varuint(&out, thread);
    buffer_put_varuint(&out, sequence);
    stream_add_block(stream, BLOCK_REMOVED_THREADS, buffer_bytes(&out));
}

void stream_end(struct stream *stream)
{
    if (stream->format.version >= 6)
        put_repeated(&stream->out, 0, 4);
    else
        put_repeated(&stream->out, 1, 1);
}

void put_activity(byte_buffer *out, uint8_t activity)
{
    uint32_t path = 0x1c | activity << 8;
    const uint32_t words[] = {path, 0, 0, (path + 0x599d99ad) ^ STREAM_PID};
    if (activity >= FIRST_PATH)
        buffer_put(out, BYTES_OF(words));
    else
        put_repeated(out, activity, sizeof words);
}

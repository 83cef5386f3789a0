#include "builders/stream_events.h"

struct row {
    struct stream_event event;
    uint32_t stack, labels;
};

static void stack_put(const struct stream *stream, byte_buffer *out,
                      const struct stream_event *event)
{
    buffer_put_unsigned(out, event->depth * stream->format.pointer_size, 4);
    for (size_t i = 0; i < event->depth; i++)
        buffer_put_unsigned(out, event->frames[i], stream->format.pointer_size);
}

static uint32_t stack_id(struct stream *stream, byte_buffer *out, const struct stream_event *event)
{
    if (event->depth == 0 || stream->format.version == 3)
        return 0;
    for (size_t i = 0; i < stream->stacks.count; i++) {
        if (stream->stacks.items[i] == event->frames)
            return i + 1;
    }
    stack_put(stream, out, event);
    vector_push(&stream->stacks, event->frames);
    return stream->stacks.count;
}

static uint32_t labels_id(struct stream *stream, byte_buffer *out, const struct stream_event *event)
{
    if (stream->format.version < 6 || (event->activity == 0 && event->related_activity == 0))
        return 0;
    vector_push(out, 1);
    put_activity(out, event->activity);
    if (event->activity == 1) // every other kind, for the reader to step over
        buffer_put(out, bytes_of_text("\3trace-trace-tra-\4span-id-\5\1k\2vv\6\1k\x81\1"
                                      "\7o\10keywords\11l\12v"));
    vector_push(out, 0x82);
    put_activity(out, event->related_activity);
    return ++stream->label_count;
}

static void numbered_rows_add(struct stream *stream, enum stream_block_kind kind, uint32_t before,
                              uint32_t after, const byte_buffer *rows)
{
    if (after == before)
        return;
    g_auto(byte_buffer) body = {0};
    buffer_put_unsigned(&body, before + 1, 4);
    buffer_put_unsigned(&body, after - before, 4);
    buffer_put(&body, buffer_bytes(rows));
    stream_add_block(stream, kind, buffer_bytes(&body));
}

static void plain_put(const struct stream *stream, byte_buffer *out, const struct row *row)
{
    const struct stream_event *event = &row->event;
    uint32_t version = stream->format.version;
    size_t start = buffer_begin_sized(out, 4);
    buffer_put_unsigned(out, event->type | (version > 3 ? event->sequence << 31 : 0), 4);
    if (version == 3) {
        buffer_put_unsigned(out, event->thread, 4);
    } else {
        buffer_put_unsigned(out, event->sequence, 4);
        buffer_put_unsigned(out, event->thread, 8);
        buffer_put_unsigned(out, event->capture_thread, 8);
        buffer_put_unsigned(out, event->cpu, 4);
        buffer_put_unsigned(out, row->stack, 4);
    }
    buffer_put_unsigned(out, event->ticks, 8);
    if (version >= 6) {
        buffer_put_unsigned(out, row->labels, 4);
    } else {
        put_repeated(out, event->activity, 16);
        put_repeated(out, event->related_activity, 16);
    }
    buffer_put_unsigned(out, event->payload.size, 4);
    buffer_put(out, event->payload);
    if (version == 3)
        stack_put(stream, out, event);
    buffer_end_sized(out, start, 4);
    put_repeated(out, 0, version < 6 ? -out->count % 4 : 0);
}

static uint8_t changed_put(byte_buffer *out, uint8_t flag, uint64_t before, uint64_t value)
{
    if (value != before)
        buffer_put_varuint(out, value);
    return value != before ? flag : 0;
}

static uint8_t changed_guid_put(byte_buffer *out, uint8_t flag, uint8_t before, uint8_t value)
{
    put_repeated(out, value, value != before ? 16 : 0);
    return value != before ? flag : 0;
}

static void compressed_put(const struct stream *stream, byte_buffer *out,
                           const struct row *previous, const struct row *row)
{
    const struct stream_event *event = &row->event, *before = &previous->event;
    size_t start = buffer_begin_sized(out, 1);
    uint8_t flags = changed_put(out, 1, before->type, event->type);
    uint32_t skipped = event->sequence - before->sequence - (event->type != 0);
    if (skipped || event->capture_thread != before->capture_thread || event->cpu != before->cpu) {
        flags |= 2;
        buffer_put_varuint(out, skipped);
        buffer_put_varuint(out, event->capture_thread);
        buffer_put_varuint(out, event->cpu);
    }
    flags |= changed_put(out, 4, before->thread, event->thread);
    flags |= changed_put(out, 8, previous->stack, row->stack);
    buffer_put_varuint(out, event->ticks - before->ticks);
    if (stream->format.version >= 6) {
        flags |= changed_put(out, 16, previous->labels, row->labels);
    } else {
        flags |= changed_guid_put(out, 16, before->activity, event->activity);
        flags |= changed_guid_put(out, 32, before->related_activity, event->related_activity);
    }
    flags |= changed_put(out, 128, before->payload.size, event->payload.size);
    out->items[start - 1] = flags | (event->sequence % 3 == 1 ? 64 : 0);
    buffer_put(out, event->payload);
}

static void block_header_put(const struct stream *stream, byte_buffer *out,
                             const struct stream_event *events, size_t count)
{
    int64_t range[] = {INT64_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        range[0] = MIN(range[0], events[i].ticks);
        range[1] = MAX(range[1], events[i].ticks);
    }
    size_t reserved = stream->format.version == 5 ? 4 : 0;
    buffer_put_unsigned(out, 20 + reserved, 2);
    buffer_put_unsigned(out, stream->format.is_compressed, 2);
    buffer_put(out, BYTES_OF(range));
    put_repeated(out, 0xcc, reserved);
}

void stream_events_write(struct stream *stream, enum stream_block_kind kind,
                         const struct stream_event *events, size_t count)
{
    g_auto(byte_buffer) body = {0};
    g_auto(byte_buffer) stacks = {0};
    g_auto(byte_buffer) labels = {0};
    uint32_t stacks_before = stream->stacks.count, labels_before = stream->label_count;
    if (stream->format.version > 3)
        block_header_put(stream, &body, events, count);
    struct row previous = {0};
    for (size_t i = 0; i < count; i++) {
        struct row row = {events[i], stack_id(stream, &stacks, &events[i]),
                          labels_id(stream, &labels, &events[i])};
        if (stream->format.is_compressed)
            compressed_put(stream, &body, &previous, &row);
        else
            plain_put(stream, &body, &row);
        previous = row;
    }
    numbered_rows_add(stream, BLOCK_STACKS, stacks_before, stream->stacks.count, &stacks);
    numbered_rows_add(stream, BLOCK_LABELS, labels_before, stream->label_count, &labels);
    stream->event_count += previous.event.type != 0 ? count : 0;
    stream_add_block(stream, kind, buffer_bytes(&body));
}

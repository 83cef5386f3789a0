#include "formats/nettrace/writer.h"

#include "base/intern.h"
#include "formats/nettrace/metadata.h"

enum {
    BLOCK_BYTES = 128 << 10,    // what one damaged byte can cost a reader
    REMEMBERED_BYTES = 4 << 20, // of stacks and labels, by us and by readers
    CAPTURE_THREAD = 1,
    GAP_LIMIT = 1000000000,
};

// Rows that are numbered in order and written once between sequence points.
struct shared_rows {
    struct intern_table known;
    byte_buffer pending;
    uint32_t written;
};

// What the next compressed header is relative to.
struct previous_event {
    uint32_t metadata, sequence, capture_thread, cpu, thread, stack, labels, size;
    int64_t ticks;
};

struct nettrace_writer {
    byte_buffer out;
    bool is_out_taken;

    byte_buffer metadata, threads, events;
    uint32_t metadata_count, thread_count;
    struct shared_rows stacks, labels;
    size_t remembered_bytes;

    struct previous_event previous;
    int64_t block_first_ticks, block_last_ticks, last_ticks;
    uint32_t sequence, reported_sequence;
};

static size_t block_begin(struct nettrace_writer *writer)
{
    if (writer->is_out_taken)
        writer->out.count = 0;
    writer->is_out_taken = false;
    return buffer_begin_sized(&writer->out, 4);
}

static void block_end(byte_buffer *out, size_t block, enum nettrace_block_kind kind)
{
    buffer_end_sized(out, block, 4);
    out->items[block - 1] = kind;
}

// Writes the header and the rows, unless there are none: PerfView refuses an empty block.
static void block_write(struct nettrace_writer *writer, enum nettrace_block_kind kind,
                        struct bytes header, byte_buffer *rows)
{
    if (rows->count == 0)
        return;
    size_t block = block_begin(writer);
    buffer_put(&writer->out, header);
    buffer_put(&writer->out, buffer_bytes(rows));
    block_end(&writer->out, block, kind);
    rows->count = 0;
}

static void shared_rows_write(struct nettrace_writer *writer, enum nettrace_block_kind kind,
                              struct shared_rows *rows)
{
    uint32_t header[] = {rows->written + 1, (uint32_t)rows->known.values.count - rows->written};
    block_write(writer, kind, BYTES_OF(header), &rows->pending);
    rows->written += header[1];
}

static void pending_blocks_write(struct nettrace_writer *writer)
{
    uint16_t metadata_header = 0;
    block_write(writer, NETTRACE_METADATA, BYTES_OF(metadata_header), &writer->metadata);
    block_write(writer, NETTRACE_THREADS, (struct bytes){0}, &writer->threads);
    shared_rows_write(writer, NETTRACE_STACKS, &writer->stacks);
    shared_rows_write(writer, NETTRACE_LABELS, &writer->labels);
    struct __attribute__((packed)) {
        uint16_t size, flags;
        int64_t first_ticks, last_ticks;
    } events_header = {NETTRACE_EVENTS_HEADER_BYTES, NETTRACE_EVENTS_COMPRESSED,
                       writer->block_first_ticks, writer->block_last_ticks};
    block_write(writer, NETTRACE_EVENTS, BYTES_OF(events_header), &writer->events);
    writer->previous = (struct previous_event){0};
}

static void shared_rows_deinit(struct shared_rows *rows)
{
    intern_table_deinit(&rows->known);
    vector_deinit(&rows->pending);
    rows->written = 0;
}

// It gives the sequence number only to report a loss. Otherwise a reader that starts here, at a
// segment, would count every earlier event as lost.
static void sequence_point_write(struct nettrace_writer *writer, uint32_t flags)
{
    pending_blocks_write(writer);
    size_t block = block_begin(writer);
    buffer_put_unsigned(&writer->out, writer->last_ticks, 8);
    buffer_put_unsigned(&writer->out, flags, 4);
    bool has_loss = writer->reported_sequence != writer->sequence;
    buffer_put_unsigned(&writer->out, has_loss, 4);
    if (has_loss) {
        buffer_put_varuint(&writer->out, CAPTURE_THREAD);
        buffer_put_varuint(&writer->out, writer->sequence);
    }
    block_end(&writer->out, block, NETTRACE_SEQUENCE_POINT);
    writer->reported_sequence = writer->sequence;
    shared_rows_deinit(&writer->stacks);
    shared_rows_deinit(&writer->labels);
    writer->remembered_bytes = 0;
}

void nettrace_start_write(byte_buffer *out, const struct nettrace_header *header)
{
    uint32_t version[] = {0, 6, 0};
    buffer_put(out, bytes_of_text("Nettrace"));
    buffer_put(out, BYTES_OF(version));
    size_t block = buffer_begin_sized(out, 4);
    nettrace_header_write(out, header);
    block_end(out, block, NETTRACE_TRACE);
}

struct nettrace_writer *nettrace_writer_new(const struct nettrace_header *header)
{
    struct nettrace_writer *writer = g_new0(struct nettrace_writer, 1);
    nettrace_start_write(&writer->out, header);
    writer->last_ticks = header->start_ticks;
    nettrace_writer_add_thread(writer, 0, 0, NULL);
    return writer;
}

void nettrace_writer_free(struct nettrace_writer *writer)
{
    if (!writer)
        return;
    vector_deinit(&writer->out);
    vector_deinit(&writer->metadata);
    vector_deinit(&writer->threads);
    vector_deinit(&writer->events);
    shared_rows_deinit(&writer->stacks);
    shared_rows_deinit(&writer->labels);
    g_free(writer);
}

uint32_t nettrace_writer_add_metadata(struct nettrace_writer *writer,
                                      const struct nettrace_metadata *metadata)
{
    nettrace_metadata_write(&writer->metadata, ++writer->metadata_count, metadata);
    return writer->metadata_count;
}

uint32_t nettrace_writer_add_thread(struct nettrace_writer *writer, uint64_t pid, uint64_t tid,
                                    const char *name)
{
    byte_buffer *out = &writer->threads;
    size_t row = buffer_begin_sized(out, 2);
    buffer_put_varuint(out, ++writer->thread_count);
    buffer_put_unsigned(out, NETTRACE_THREAD_PID, 1);
    buffer_put_varuint(out, pid);
    buffer_put_unsigned(out, NETTRACE_THREAD_TID, 1);
    buffer_put_varuint(out, tid);
    if (name && *name) {
        buffer_put_unsigned(out, NETTRACE_THREAD_NAME, 1);
        nettrace_string_write(out, name);
    }
    buffer_end_sized(out, row, 2);
    return writer->thread_count;
}

// The row's id, and whether it has yet to be written.
static uint32_t shared_row_id(struct nettrace_writer *writer, struct shared_rows *rows,
                              struct bytes value, bool *is_new)
{
    size_t known = rows->known.values.count;
    uint32_t index = intern_bytes(&rows->known, value);
    *is_new = index == known;
    if (*is_new)
        writer->remembered_bytes += value.size + sizeof value;
    return index + 1;
}

static uint32_t stack_id_of(struct nettrace_writer *writer, struct bytes stack)
{
    if (stack.size == 0)
        return 0;
    bool is_new;
    uint32_t id = shared_row_id(writer, &writer->stacks, stack, &is_new);
    if (is_new) {
        buffer_put_unsigned(&writer->stacks.pending, stack.size, 4);
        buffer_put(&writer->stacks.pending, stack);
    }
    return id;
}

static uint32_t labels_id_of(struct nettrace_writer *writer,
                             const struct nettrace_activity *activity)
{
    static const struct nettrace_activity none;
    if (bytes_equal(BYTES_OF(*activity), BYTES_OF(none)))
        return 0;
    bool is_new;
    uint32_t id = shared_row_id(writer, &writer->labels, BYTES_OF(*activity), &is_new);
    if (is_new) {
        byte_buffer *out = &writer->labels.pending;
        buffer_put_unsigned(out, NETTRACE_LABEL_ACTIVITY, 1);
        buffer_put(out, BYTES_OF(activity->id));
        buffer_put_unsigned(out, NETTRACE_LABEL_RELATED_ACTIVITY | NETTRACE_LABEL_IS_LAST, 1);
        buffer_put(out, BYTES_OF(activity->related_id));
    }
    return id;
}

// Writes the value, and gives the flag, unless the previous event had the same.
static uint8_t changed_write(byte_buffer *out, uint8_t flag, uint32_t *previous, uint32_t value)
{
    if (*previous == value)
        return 0;
    *previous = value;
    buffer_put_varuint(out, value);
    return flag;
}

void nettrace_writer_add_event(struct nettrace_writer *writer, uint32_t metadata, uint32_t thread,
                               const struct nettrace_event *event)
{
    byte_buffer *out = &writer->events;
    struct previous_event *previous = &writer->previous;
    if (out->count == 0)
        writer->block_first_ticks = writer->block_last_ticks = event->ticks;
    writer->block_first_ticks = MIN(writer->block_first_ticks, event->ticks);
    writer->block_last_ticks = MAX(writer->block_last_ticks, event->ticks);
    writer->last_ticks = MAX(writer->last_ticks, event->ticks);

    size_t flags_at = out->count;
    vector_push(out, 0);
    uint8_t flags = NETTRACE_IS_SORTED;
    flags |= changed_write(out, NETTRACE_HAS_METADATA, &previous->metadata, metadata);
    if (previous->sequence != writer->sequence || previous->cpu != event->cpu ||
        previous->capture_thread != CAPTURE_THREAD) {
        flags |= NETTRACE_HAS_CAPTURE;
        buffer_put_varuint(out, writer->sequence - previous->sequence);
        buffer_put_varuint(out, previous->capture_thread = CAPTURE_THREAD);
        buffer_put_varuint(out, previous->cpu = event->cpu);
    }
    writer->reported_sequence = previous->sequence = ++writer->sequence;
    flags |= changed_write(out, NETTRACE_HAS_THREAD, &previous->thread, thread);
    flags |=
        changed_write(out, NETTRACE_HAS_STACK, &previous->stack, stack_id_of(writer, event->stack));
    buffer_put_varuint(out, (uint64_t)event->ticks - (uint64_t)previous->ticks);
    previous->ticks = event->ticks;
    flags |= changed_write(out, NETTRACE_HAS_ACTIVITY, &previous->labels,
                           labels_id_of(writer, &event->activity));
    flags |= changed_write(out, NETTRACE_HAS_SIZE, &previous->size, (uint32_t)event->payload.size);
    out->items[flags_at] = flags;
    buffer_put(out, event->payload);

    if (writer->remembered_bytes > REMEMBERED_BYTES)
        sequence_point_write(writer, 0);
    else if (out->count + writer->stacks.pending.count + writer->threads.count +
                 writer->metadata.count >
             BLOCK_BYTES)
        pending_blocks_write(writer);
}

void nettrace_writer_add_lost(struct nettrace_writer *writer, uint64_t count)
{
    // Readers take a gap of 2^31 or more for a step back.
    while (count > 0) {
        uint32_t step = (uint32_t)MIN(count, GAP_LIMIT);
        if (writer->sequence - writer->reported_sequence + step > GAP_LIMIT)
            sequence_point_write(writer, 0);
        writer->sequence += step;
        count -= step;
    }
}

void nettrace_writer_begin_segment(struct nettrace_writer *writer)
{
    sequence_point_write(writer, NETTRACE_FORGET_THREADS | NETTRACE_FORGET_METADATA);
    writer->metadata_count = writer->thread_count = 0;
    writer->sequence = writer->reported_sequence = 0;
    nettrace_writer_add_thread(writer, 0, 0, NULL);
}

size_t nettrace_writer_pending_bytes(const struct nettrace_writer *writer)
{
    return (writer->is_out_taken ? 0 : writer->out.count) + writer->metadata.count +
           writer->threads.count + writer->stacks.pending.count + writer->labels.pending.count +
           writer->events.count;
}

struct bytes nettrace_writer_flush(struct nettrace_writer *writer)
{
    if (writer->reported_sequence != writer->sequence)
        sequence_point_write(writer, 0); // no event has followed the last loss
    pending_blocks_write(writer);
    if (writer->is_out_taken)
        writer->out.count = 0;
    writer->is_out_taken = true;
    return buffer_bytes(&writer->out);
}

// Reading event blocks: the inner loop of every analysis.
#include "formats/nettrace/tables.h"

enum {
    ZERO_RUN_BYTES = 64
};

// A compressed header gives only what differs from the one before, so this is carried along.
struct event_header {
    uint32_t metadata_id, sequence, stack_id, label_id, payload_size;
    bool is_sorted;
    struct nettrace_thread *capture_thread;
    struct nettrace_delivery delivery;
};

static inline void copy_from(struct cursor *in, void *target, size_t size)
{
    struct bytes bytes = cursor_slice(in, size);
    if (bytes.size == size)
        memcpy(target, bytes.data, size);
}

// Zeros are a valid header that repeats the event before at the same instant, so a zeroed page
// would read as hundreds of events. No writer's own events make so long a run.
static __attribute__((noinline, cold)) bool is_zeroed(const uint8_t *rest, size_t left,
                                                      size_t payload_size)
{
    size_t run = MAX(payload_size, ZERO_RUN_BYTES);
    return left >= run && rest[0] == 0 && memcmp(rest, rest + 1, run - 1) == 0;
}

static inline __attribute__((always_inline)) void
compressed_header_read(struct nettrace_tables *tables, struct cursor *in, bool has_labels,
                       struct event_header *header)
{
    struct nettrace_event *event = &header->delivery.event;
    uint8_t flags = cursor_u8(in);
    header->is_sorted = flags & NETTRACE_IS_SORTED;
    if (flags & NETTRACE_HAS_METADATA)
        header->metadata_id = (uint32_t)cursor_varuint(in);
    if (flags & NETTRACE_HAS_CAPTURE) {
        header->sequence += (uint32_t)cursor_varuint(in);
        header->capture_thread = nettrace_tables_thread(tables, cursor_varuint(in));
        event->cpu = (uint32_t)cursor_varuint(in);
    }
    header->sequence++;
    if (flags & NETTRACE_HAS_THREAD)
        header->delivery.thread = nettrace_tables_thread(tables, cursor_varuint(in));
    if (flags & NETTRACE_HAS_STACK)
        header->stack_id = (uint32_t)cursor_varuint(in);
    uint64_t elapsed = cursor_varuint(in);
    event->ticks = (int64_t)((uint64_t)event->ticks + elapsed);
    if (G_UNLIKELY((elapsed | flags) == 0) && is_zeroed(in->at, in->left, header->payload_size))
        cursor_fail(in);
    if (G_UNLIKELY(flags & (NETTRACE_HAS_ACTIVITY | NETTRACE_HAS_RELATED_ACTIVITY))) {
        if (has_labels && flags & NETTRACE_HAS_ACTIVITY)
            header->label_id = (uint32_t)cursor_varuint(in);
        if (!has_labels && flags & NETTRACE_HAS_ACTIVITY)
            copy_from(in, event->activity.id, NETTRACE_GUID_BYTES);
        if (!has_labels && flags & NETTRACE_HAS_RELATED_ACTIVITY)
            copy_from(in, event->activity.related_id, NETTRACE_GUID_BYTES);
    }
    if (flags & NETTRACE_HAS_SIZE)
        header->payload_size = (uint32_t)cursor_varuint(in);
    event->payload = cursor_slice(in, header->payload_size);
}

// An event with a header of fixed size, without its leading size.
static bool plain_event_read(struct nettrace_tables *tables, struct cursor in,
                             struct event_header *header)
{
    uint32_t version = tables->header.version;
    struct nettrace_event *event = &header->delivery.event;
    uint32_t id = cursor_u32(&in);
    header->metadata_id = id & INT32_MAX;
    header->is_sorted = id > INT32_MAX || version < 4;
    if (version >= 4) {
        header->sequence = cursor_u32(&in);
        header->delivery.thread = nettrace_tables_thread(tables, cursor_u64(&in));
        header->capture_thread = nettrace_tables_thread(tables, cursor_u64(&in));
        event->cpu = cursor_u32(&in);
        header->stack_id = cursor_u32(&in);
    } else {
        header->delivery.thread = nettrace_tables_thread(tables, cursor_u32(&in));
        header->sequence = header->capture_thread->sequence + 1; // there are none to miss
    }
    event->ticks = (int64_t)cursor_u64(&in);
    if (version >= 6)
        header->label_id = cursor_u32(&in);
    else
        copy_from(&in, &event->activity, sizeof event->activity);
    event->payload = cursor_slice(&in, cursor_u32(&in));
    if (version < 4)
        event->stack = cursor_slice(&in, cursor_u32(&in));
    return !in.failed;
}

static void event_deliver(struct nettrace_tables *tables, struct event_header *header)
{
    struct nettrace_delivery *delivery = &header->delivery;
    uint32_t own_memo = NO_ID;
    delivery->stack_memo = &own_memo;
    if (tables->header.version >= 4) {
        delivery->event.stack = (struct bytes){0};
        uint32_t index = id_map_get(&tables->stack_by_id, header->stack_id);
        if (index != NO_ID) {
            struct nettrace_stack *stack = &tables->stacks.items[index];
            delivery->event.stack =
                (struct bytes){tables->stack_bytes.items + stack->offset, stack->size};
            delivery->stack_memo = &stack->memo;
        } else if (header->stack_id != 0) {
            tables->progress.damaged_events++;
        }
    }
    if (tables->header.version >= 6) {
        uint32_t index = id_map_get(&tables->activity_by_id, header->label_id);
        delivery->event.activity =
            index != NO_ID ? tables->activities.items[index] : (struct nettrace_activity){0};
    }
    tables->sink.event(tables->sink.state, delivery);
    delivery->stack_memo = NULL;
}

static inline void event_accept(struct nettrace_tables *tables, struct event_header *header)
{
    nettrace_tables_reach_sequence(tables, header->capture_thread, header->sequence - 1);
    header->capture_thread->sequence = header->sequence;

    struct nettrace_metadata *metadata = nettrace_tables_metadata(tables, header->metadata_id);
    if (G_UNLIKELY(!metadata)) {
        tables->progress.damaged_events++;
        return;
    }
    metadata->count++;
    tables->progress.last_ticks = MAX(tables->progress.last_ticks, header->delivery.event.ticks);
    struct nettrace_thread *thread = header->delivery.thread;
    if (G_UNLIKELY(!thread->has_events)) {
        thread->has_events = true;
        if (tables->sink.thread)
            tables->sink.thread(tables->sink.state, thread);
    }
    if (metadata->is_wanted) {
        header->delivery.metadata = metadata;
        event_deliver(tables, header);
    }
}

struct block_header {
    bool is_compressed;
    int64_t first_ticks, last_ticks;
};

static struct block_header block_header_read(uint32_t version, struct cursor *in)
{
    struct block_header block = {false, INT64_MIN, INT64_MAX};
    if (version < 4)
        return block;
    uint16_t size = cursor_u16(in);
    block.is_compressed = cursor_u16(in) & NETTRACE_EVENTS_COMPRESSED;
    int64_t first_ticks = (int64_t)cursor_u64(in);
    int64_t last_ticks = (int64_t)cursor_u64(in);
    if (last_ticks != 0) { // some writers leave them out
        block.first_ticks = first_ticks;
        block.last_ticks = last_ticks;
    }
    cursor_skip(in, (uint64_t)size - NETTRACE_EVENTS_HEADER_BYTES);
    return block;
}

bool nettrace_tables_read_events(struct nettrace_tables *tables, struct cursor body)
{
    uint32_t version = tables->header.version;
    struct block_header block = block_header_read(version, &body);
    struct event_header header = {0};
    header.capture_thread = header.delivery.thread = nettrace_tables_thread(tables, 0);

    struct cursor in = body; // its address is not taken, so it stays in registers
    while (in.left > 0) {
        if (G_LIKELY(block.is_compressed)) {
            compressed_header_read(tables, &in, version >= 6, &header);
        } else {
            struct bytes event = cursor_slice(&in, cursor_u32(&in));
            if (!plain_event_read(tables, cursor_over(event), &header))
                return false;
            if (version < 6)
                cursor_skip(&in, MIN(-event.size % 4, in.left));
        }
        if (G_UNLIKELY(in.failed))
            return false;

        if (G_UNLIKELY(header.metadata_id == 0 && version < 6)) {
            if (!nettrace_tables_add_metadata(tables, header.delivery.event.payload))
                return false;
            continue;
        }
        // The format has no checksum, but damage soon takes the running time out of its block's.
        int64_t ticks = header.delivery.event.ticks;
        if (G_UNLIKELY(ticks < block.first_ticks || ticks > block.last_ticks))
            return false;
        if (header.is_sorted)
            tables->progress.settled_ticks = ticks;
        event_accept(tables, &header);
    }
    return !in.failed;
}

#include "record/output/timeline.h"

// Small, because these are what is sorted. The entry, its stack and its payload are in `data`.
struct held_entry {
    int64_t time_ns;
    size_t offset;
};

void timeline_deinit(struct timeline *timeline)
{
    g_assert(timeline->entries.count == 0);
    vector_deinit(&timeline->entries);
    vector_deinit(&timeline->data);
    vector_deinit(&timeline->spare_data);
}

void timeline_add(struct timeline *timeline, const struct timeline_entry *entry)
{
    if (timeline->tap.take)
        timeline->tap.take(timeline->tap.state, entry);
    live_process_ref(entry->place.process);
    vector_push(&timeline->entries,
                (struct held_entry){entry->place.time_ns, timeline->data.count});
    buffer_put(&timeline->data, BYTES_OF(*entry));
    buffer_put(&timeline->data, entry->stack);
    buffer_put(&timeline->data, entry->payload);
}

size_t timeline_size_bytes(const struct timeline *timeline)
{
    return timeline->data.count;
}

static int compare_held(const void *left, const void *right)
{
    const struct held_entry *a = left, *b = right;
    return a->time_ns != b->time_ns ? compare_values(a->time_ns, b->time_ns)
                                    : compare_values(a->offset, b->offset);
}

// Gives the entry's bytes in `data`.
static struct bytes entry_load(const struct timeline *timeline, size_t index,
                               struct timeline_entry *entry)
{
    const uint8_t *start = timeline->data.items + timeline->entries.items[index].offset;
    memcpy(entry, start, sizeof *entry);
    entry->stack.data = start + sizeof *entry;
    entry->payload.data = entry->stack.data + entry->stack.size;
    return (struct bytes){start, sizeof *entry + entry->stack.size + entry->payload.size};
}

void timeline_release(struct timeline *timeline, int64_t until_ns, size_t keep_bytes,
                      void (*handler)(void *state, const struct timeline_entry *entry), void *state)
{
    vector_sort(&timeline->entries, compare_held);
    struct held_entry *held = timeline->entries.items;
    size_t count = timeline->entries.count, left_bytes = timeline->data.count, next = 0;
    struct timeline_entry entry;
    for (; next < count && (held[next].time_ns <= until_ns || left_bytes > keep_bytes); next++) {
        left_bytes -= entry_load(timeline, next, &entry).size;
        handler(state, &entry);
        live_process_unref(entry.place.process);
    }

    byte_buffer rest = timeline->spare_data;
    rest.count = 0;
    for (size_t i = next; i < count; i++) {
        struct bytes bytes = entry_load(timeline, i, &entry);
        held[i - next] = (struct held_entry){held[i].time_ns, rest.count};
        buffer_put(&rest, bytes);
    }
    timeline->entries.count = count - next;
    timeline->spare_data = timeline->data;
    timeline->data = rest;
}

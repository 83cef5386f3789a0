#include "analysis/alloc/heap_replay.h"

enum {
    OLDEST = REPLAY_GENERATIONS - 1,
    TYPE_BACKGROUND = 1,
    SUSPEND_FOR_PREPARATION = 6,
};

void heap_replay_deinit(struct heap_replay *replay)
{
    for (size_t i = 0; i < REPLAY_GENERATIONS; i++)
        vector_deinit(&replay->generations[i]);
    vector_deinit(&replay->deaths);
    vector_deinit(&replay->condemned);
    vector_deinit(&replay->young_ranges);
}

void heap_replay_allocate(struct heap_replay *replay, const struct allocation *allocation,
                          size_t birth)
{
    uint8_t generation = allocation->heap == HEAP_SMALL ? 0 : OLDEST;
    uint32_t size_bytes = (uint32_t)CLAMP(allocation->object_bytes, 1, UINT32_MAX);
    vector_push(&replay->generations[generation],
                (struct followed_object){allocation->address, 0, birth, size_bytes, generation});
}

static int compare_objects(const void *left, const void *right)
{
    const struct followed_object *a = left, *b = right;
    return compare_values(a->address, b->address);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct young_range *a = left, *b = right;
    return compare_values(a->start, b->start);
}

static void collection_begin(struct heap_replay *replay, uint32_t number, uint32_t generation)
{
    replay->young_ranges.count = 0;
    replay->number = number;
    replay->generation = generation;
    replay->is_collecting = true;
    replay->is_reported = replay->is_walk_of_background = false;
}

// What a background collection frees can be used again before it reports. Of two objects in the
// same place, the older is dead.
static void overwritten_find(struct heap_replay *replay)
{
    struct followed_object *objects = replay->condemned.items, *holder = objects;
    for (size_t i = 1; i < replay->condemned.count; i++) {
        struct followed_object *next = &objects[i];
        bool overlaps = next->address - holder->address < holder->size_bytes;
        if (overlaps && next->birth < holder->birth) {
            next->is_overwritten = true;
        } else {
            holder->is_overwritten = overlaps;
            holder = next;
        }
    }
}

// Objects are at risk only once the collection is seen to report its survivors.
static void condemn(struct heap_replay *replay)
{
    if (replay->is_reported)
        return;
    replay->is_reported = true;
    for (size_t i = 0; i <= replay->generation; i++) {
        for (size_t j = 0; j < replay->generations[i].count; j++)
            vector_push(&replay->condemned, replay->generations[i].items[j]);
        replay->generations[i].count = 0;
    }
    vector_sort(&replay->condemned, compare_objects);
    overwritten_find(replay);
}

// A survivor is not always promoted, so the runtime's own map of the generations decides.
static uint32_t survivor_generation(const struct heap_replay *replay,
                                    const struct followed_object *object)
{
    if (replay->is_walk_of_background)
        return object->generation;
    const struct young_range *ranges = replay->young_ranges.items;
    size_t low = 0, high = replay->young_ranges.count;
    if (high == 0)
        return MIN(object->generation + 1, OLDEST);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= object->new_address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && object->new_address < ranges[low - 1].end ? ranges[low - 1].generation
                                                                : OLDEST;
}

// Nothing dies in a collection of which the trace lacks the end.
static void collection_end(struct heap_replay *replay, int64_t time_ns, bool is_whole)
{
    vector_sort(&replay->young_ranges, compare_ranges);
    for (size_t i = 0; i < replay->condemned.count; i++) {
        struct followed_object object = replay->condemned.items[i];
        if (object.new_address != 0 && !object.is_overwritten) {
            object.generation = survivor_generation(replay, &object);
            object.address = object.new_address;
            object.new_address = 0;
        } else if (is_whole || object.is_overwritten) {
            vector_push(&replay->deaths, (struct death){object.birth, time_ns, object.generation,
                                                        replay->generation});
            continue;
        }
        vector_push(&replay->generations[object.generation], object);
    }
    replay->condemned.count = 0;
    replay->is_collecting = false;
}

static void on_start(struct heap_replay *replay, const struct event *event)
{
    struct clr_gc_start_fields start;
    if (!event_decode(event, &start) || start.Depth.number > OLDEST)
        return;
    if (replay->is_collecting)
        collection_end(replay, event->time_ns, replay->is_walk_of_background);
    if (start.Type.number == TYPE_BACKGROUND) {
        replay->has_background = true;
        replay->has_final_pause = false;
        replay->background_number = (uint32_t)start.Count.number;
    } else {
        collection_begin(replay, (uint32_t)start.Count.number, (uint32_t)start.Depth.number);
    }
}

static void on_suspend(struct heap_replay *replay, const struct event *event)
{
    struct clr_suspend_fields suspend;
    replay->has_final_pause |=
        event_decode(event, &suspend) && suspend.Reason.number == SUSPEND_FOR_PREPARATION;
}

static void on_stop(struct heap_replay *replay, const struct event *event)
{
    struct clr_gc_stop_fields stop;
    if (!event_decode(event, &stop))
        return;
    if (replay->is_collecting && stop.Count.number == replay->number)
        collection_end(replay, event->time_ns, true);
    if (stop.Count.number == replay->background_number)
        replay->has_background = false;
}

// The runtime lists the ranges both when a collection starts and when it ends.
static void on_generation_range(struct heap_replay *replay, const struct event *event)
{
    struct clr_generation_range_fields range;
    replay->has_survival = true;
    if (!replay->is_collecting || !event_decode(event, &range))
        return;
    condemn(replay);
    uint64_t start = range.RangeStart.number, size = range.RangeUsedLength.number;
    if (range.Generation.number < OLDEST && size > 0)
        vector_push(&replay->young_ranges,
                    (struct young_range){start, start + size, (uint32_t)range.Generation.number});
}

// Addresses among which no condemned object lies.
struct gap {
    uint64_t start, end;
};

// Gives the gap that follows the range.
static struct gap range_survive(struct heap_replay *replay, uint64_t from, uint64_t to,
                                uint64_t size)
{
    struct followed_object *objects = replay->condemned.items;
    size_t low = 0, count = replay->condemned.count;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (objects[middle].address < from)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && objects[low].address - from < size; low++)
        objects[low].new_address = to + (objects[low].address - from);
    return (struct gap){low > 0 ? objects[low - 1].address + 1 : 0,
                        low < count ? objects[low].address : UINT64_MAX};
}

static inline uint64_t address_at(const uint8_t *at, size_t size)
{
    uint64_t address = 0;
    memcpy(&address, at, size);
    return address;
}

// Ranges come in rising runs and few hold a sampled object, so most lie in the last one's gap.
static inline __attribute__((always_inline)) void
ranges_survive(struct heap_replay *replay, struct bytes ranges, size_t pointer_size, bool has_moved)
{
    size_t to_offset = has_moved ? pointer_size : 0, size_offset = to_offset + pointer_size;
    size_t stride = size_offset + sizeof(uint64_t);
    struct gap gap = {0};
    for (size_t offset = 0; offset + stride <= ranges.size; offset += stride) {
        const uint8_t *range = ranges.data + offset;
        uint64_t from = address_at(range, pointer_size);
        uint64_t size = address_at(range + size_offset, sizeof size);
        if (G_UNLIKELY(from < gap.start || from + size > gap.end))
            gap = range_survive(replay, from, address_at(range + to_offset, pointer_size), size);
    }
}

// These events are most of such a trace, so their ranges are read in place and only once.
static void on_survivors(struct heap_replay *replay, const struct event *event)
{
    replay->has_survival = true;
    // After its sweep, a background collection stops the program and lists all that is left. One
    // that reports before its final pause found no thread to run on, and is a blocking one.
    if (!replay->is_collecting && replay->has_background) {
        collection_begin(replay, replay->background_number, OLDEST);
        replay->is_walk_of_background = replay->has_final_pause;
        replay->has_walks |= replay->has_final_pause;
        replay->has_background = false;
    }
    if (!replay->is_collecting)
        return;
    condemn(replay);
    replay->young_ranges.count = 0;

    bool has_moved = event->type->layout == &clr_bulk_moved_ranges_layout;
    struct cursor in = cursor_over(event->payload);
    cursor_skip(&in, 2 * sizeof(uint32_t) + sizeof(uint16_t)); // Index, Count, ClrInstanceID
    struct bytes ranges = cursor_slice(&in, in.left);
    if (event->type->pointer_size == sizeof(uint64_t))
        ranges_survive(replay, ranges, sizeof(uint64_t), has_moved);
    else
        ranges_survive(replay, ranges, sizeof(uint32_t), has_moved);
}

replay_step *heap_replay_step(const struct event_type *type)
{
    if (event_has_layout(type->identity, &clr_gc_start_layout))
        return on_start;
    if (event_has_layout(type->identity, &clr_suspend_layout))
        return on_suspend;
    if (event_has_layout(type->identity, &clr_gc_stop_layout))
        return on_stop;
    if (event_has_layout(type->identity, &clr_generation_range_layout))
        return on_generation_range;
    return event_has_layout(type->identity, &clr_bulk_moved_ranges_layout) ||
                   event_has_layout(type->identity, &clr_bulk_surviving_ranges_layout)
               ? on_survivors
               : NULL;
}

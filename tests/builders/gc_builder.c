#include "builders/gc_builder.h"

#include "unit.h"

#include <math.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define PRIVATE "Microsoft-Windows-DotNETRuntimePrivate"

struct gc_builder gc_builder_begin(uint32_t pointer_size, const char *const key[2])
{
    static const struct stream_type types[] = {
        {GC_START, 1, RUNTIME, "", 2},
        {GC_STOP, 2, RUNTIME, "", 1},
        {GC_RESTARTED, 3, RUNTIME, "", 1},
        {GC_STATS, 4, RUNTIME, "", 2},
        {GC_SUSPENDED, 8, RUNTIME, "", 1},
        {GC_SUSPEND, 9, RUNTIME, "", 1},
        {GC_GLOBAL_HISTORY, 205, RUNTIME, "", 3},
        {GC_HEAP_HISTORY, 204, RUNTIME, "", 3},
        {GC_TICK, 10, RUNTIME, "", 4},
        {GC_SAMPLED, 303, RUNTIME, ""},
        {GC_SURVIVED, 21, RUNTIME, ""},
        {GC_MOVED, 22, RUNTIME, ""},
        {GC_RANGE, 23, RUNTIME, ""},
        {GC_FINALIZE, 29, RUNTIME, ""},
        {GC_TYPE, 15, RUNTIME, ""},
        {GC_BACKGROUND_START, 11, PRIVATE, ""},
        {GC_WAIT_START, 23, PRIVATE, ""},
        {GC_WAIT_STOP, 24, PRIVATE, ""},
    };
    struct gc_builder builder = {trace_builder_begin(6, pointer_size, key)};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        stream_add_type(&builder.base.stream, types[i]);
    return builder;
}

void gc_builder_deinit(struct gc_builder *builder)
{
    trace_builder_deinit(&builder->base);
    vector_deinit(&builder->events);
}

struct gc_builder *gc_at(struct gc_builder *builder, double ms, uint64_t tid)
{
    builder->base.ms = ms;
    builder->base.tid = tid;
    return builder;
}

void gc_numbers_put(const struct gc_builder *builder, byte_buffer *out, const char *sizes,
                    const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; sizes[i]; i++) {
        size_t size =
            sizes[i] == 'p' ? builder->base.stream.format.pointer_size : (size_t)(sizes[i] - '0');
        buffer_put_unsigned(out, i < count ? numbers[i] : 0, size);
    }
}

void gc_event_hold(struct gc_builder *builder, uint32_t type, byte_buffer *payload)
{
    struct trace_builder *base = &builder->base;
    vector_push(&builder->events,
                (struct held_gc_event){type, base->pid, base->tid, base->ms,
                                       arena_copy(&base->texts, buffer_bytes(payload))});
    buffer_deinit(payload);
}

#define EVENT_ADD(builder, type, sizes, ...)                                                       \
    do {                                                                                           \
        byte_buffer payload = {0};                                                                 \
        GC_PUT(builder, &payload, sizes, __VA_ARGS__);                                             \
        gc_event_hold(builder, type, &payload);                                                    \
    } while (0)

void build_moment(struct gc_builder *builder, uint32_t type)
{
    EVENT_ADD(builder, type, type == CPU_SAMPLE ? "1" : "2", type == CPU_SAMPLE);
}

void build_suspend(struct gc_builder *builder, enum built_suspension why, uint32_t last_number)
{
    EVENT_ADD(builder, GC_SUSPEND, "442", why, last_number);
}

void build_gc_start(struct gc_builder *builder, const struct built_gc *gc)
{
    EVENT_ADD(builder, GC_START, "444428", gc->number, gc->generation, gc->reason, gc->kind);
}

static const struct built_sizes *heap_sizes(const struct built_gc *gc, uint32_t heap)
{
    return heap == 0 && gc->first_heap ? gc->first_heap : gc->sizes;
}

void build_gc_history(struct gc_builder *builder, const struct built_gc *gc)
{
    uint32_t heaps = MAX(gc->heaps, 1);
    EVENT_ADD(builder, GC_GLOBAL_HISTORY, "84444424444", 0, heaps, gc->generation, 0, gc->reason,
              gc->kind == BACKGROUND ? 1 : 2);
    for (uint32_t heap = 0; heap < heaps; heap++) {
        byte_buffer out = {0};
        GC_PUT(builder, &out, "2pppppp4", 0);
        GC_PUT(builder, &out, "44444p4", gc->is_raised ? 0 : gc->generation << 4, gc->conditions, 0,
               0, heap, 0, BUILT_GENERATIONS);
        const struct built_sizes *sizes = heap_sizes(gc, heap);
        for (size_t i = 0; i < BUILT_GENERATIONS; i++, sizes++)
            GC_PUT(builder, &out, "pppppppppp", sizes->before, sizes->free_before, 0, sizes->after,
                   sizes->free_after, 0, 0, 0, sizes->survived);
        gc_event_hold(builder, GC_HEAP_HISTORY, &out);
    }
}

void build_gc_stop(struct gc_builder *builder, const struct built_gc *gc)
{
    EVENT_ADD(builder, GC_STOP, "442", gc->number, gc->generation);
    uint64_t others = MAX(gc->heaps, 1) - 1;
    const struct built_sizes *first = heap_sizes(gc, 0);
    byte_buffer out = {0};
    for (size_t i = 0; i < BUILT_GENERATIONS; i++) {
        if (i == BUILT_GENERATIONS - 1)
            GC_PUT(builder, &out, "884442", 0);
        GC_PUT(builder, &out, "88", first[i].after + others * gc->sizes[i].after,
               first[i].survived + others * gc->sizes[i].survived);
    }
    gc_event_hold(builder, GC_STATS, &out);
}

void build_blocking_gc(struct gc_builder *builder, const struct built_gc *gc, double pause_ms)
{
    double ms = builder->base.ms;
    uint64_t tid = builder->base.tid;
    build_suspend(builder, FOR_COLLECTION, gc->number - 1);
    build_moment(gc_at(builder, ms + 0.2, tid), GC_SUSPENDED);
    build_gc_start(gc_at(builder, ms + 0.3, tid), gc);
    build_gc_history(gc_at(builder, ms + pause_ms - 0.2, tid), gc);
    build_gc_stop(builder, gc);
    build_moment(gc_at(builder, ms + pause_ms, tid), GC_RESTARTED);
}

void build_tick(struct gc_builder *builder, enum built_heap heap, int64_t amount, const char *type,
                uint64_t address, uint64_t size)
{
    byte_buffer out = {0};
    GC_PUT(builder, &out, "4428p", amount, heap, 0, amount);
    put_ascii_as_utf16z(&out, type);
    GC_PUT(builder, &out, "4p8", 0, address, size);
    gc_event_hold(builder, GC_TICK, &out);
}

void build_sampled(struct gc_builder *builder, enum built_heap heap, const char *type,
                   uint64_t address, uint64_t size)
{
    byte_buffer out = {0};
    GC_PUT(builder, &out, "42p", heap);
    put_ascii_as_utf16z(&out, type);
    GC_PUT(builder, &out, "p88", address, size);
    gc_event_hold(builder, GC_SAMPLED, &out);
}

void build_survivors(struct gc_builder *builder, enum gc_event type, const uint64_t (*ranges)[3],
                     size_t count)
{
    byte_buffer out = {0};
    GC_PUT(builder, &out, "442", 0, count);
    for (size_t i = 0; i < count; i++) {
        if (type == GC_MOVED)
            GC_PUT(builder, &out, "pp8", ranges[i][0], ranges[i][1], ranges[i][2]);
        else
            GC_PUT(builder, &out, "p8", ranges[i][0], ranges[i][2]);
    }
    gc_event_hold(builder, type, &out);
}

void build_generation_range(struct gc_builder *builder, uint8_t generation, uint64_t start,
                            uint64_t size)
{
    EVENT_ADD(builder, GC_RANGE, "1p882", generation, start, size, size);
}

void build_finalized(struct gc_builder *builder, uint64_t type_id, const char *name)
{
    EVENT_ADD(builder, GC_FINALIZE, "pp2", type_id);
    if (!name)
        return;
    byte_buffer out = {0};
    GC_PUT(builder, &out, "4288441", 1, 0, type_id);
    put_ascii_as_utf16z(&out, name);
    GC_PUT(builder, &out, "4", 0);
    gc_event_hold(builder, GC_TYPE, &out);
}

void build_wait(struct gc_builder *builder, enum gc_event type, uint32_t reason)
{
    EVENT_ADD(builder, type, "42", reason);
}

static void thread_write(struct gc_builder *builder, uint32_t index, uint64_t pid, uint64_t tid)
{
    VECTOR(struct stream_event) events = {0};
    uint32_t sequence = 0;
    for (size_t i = 0; i < builder->events.count; i++) {
        const struct held_gc_event *held = &builder->events.items[i];
        if (held->pid != pid || held->tid != tid)
            continue;
        struct stream_event event = {
            .type = held->type,
            .sequence = ++sequence,
            .thread = index,
            .capture_thread = index,
            .ticks = STREAM_START_TICKS + llround(held->ms * STREAM_TICKS_PER_MS),
            .payload = held->payload,
        };
        if (!held->is_lost)
            vector_push(&events, event);
    }
    stream_add_thread(&builder->base.stream, index, pid, tid, NULL);
    if (events.count > 0)
        stream_add_events(&builder->base.stream, events.items, events.count);
    stream_remove_thread(&builder->base.stream, index, sequence);
    vector_deinit(&events);
}

struct trace *gc_built_trace(struct gc_builder *builder)
{
    struct trace_builder *base = &builder->base;
    if (base->trace)
        return base->trace;
    struct id_map threads = {0};
    for (size_t i = 0; i < builder->events.count; i++) {
        const struct held_gc_event *held = &builder->events.items[i];
        uint32_t *index = id_map_place(&threads, id_pair((uint32_t)held->pid, (uint32_t)held->tid));
        if (*index == NO_ID)
            thread_write(builder, *index = (uint32_t)threads.count, held->pid, held->tid);
    }
    id_map_deinit(&threads);
    stream_end(&base->stream);
    assert_true(trace_of_bytes(buffer_bytes(&base->stream.out), &base->trace, NULL));
    return base->trace;
}

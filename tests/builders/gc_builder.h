// Builds traces of the collector's events, with payloads laid out from ClrEtwAll.man. As in a
// runtime's own file, the events of one thread come together, and not in time order with the rest.
#pragma once

#include "builders/trace_builder.h"

enum gc_event {
    GC_START = 100,
    GC_STOP,
    GC_RESTARTED,
    GC_STATS,
    GC_SUSPENDED,
    GC_SUSPEND,
    GC_GLOBAL_HISTORY,
    GC_HEAP_HISTORY,
    GC_TICK,
    GC_SAMPLED,
    GC_SURVIVED,
    GC_MOVED,
    GC_RANGE,
    GC_FINALIZE,
    GC_TYPE,
    GC_BACKGROUND_START,
    GC_WAIT_START,
    GC_WAIT_STOP,
};

// These have the runtime's values.
enum built_suspension {
    FOR_SAMPLER = 0,
    FOR_COLLECTION = 1,
    FOR_PREPARATION = 6
};
enum built_kind {
    BLOCKING,
    BACKGROUND,
    FOREGROUND
};
enum built_reason {
    ALLOC_SMALL = 0,
    INDUCED = 1,
    ALLOC_LARGE = 4,
    PROVISIONAL_FULL = 12
};
enum built_heap {
    SMALL_HEAP,
    LARGE_HEAP,
    PINNED_HEAP
};

enum {
    BUILT_GENERATIONS = 5
};

// Bytes of one generation, on each heap.
struct built_sizes {
    uint64_t before, after, free_after, survived, free_before;
};

struct built_gc {
    uint32_t number, generation;
    enum built_kind kind;
    enum built_reason reason;
    uint32_t heaps; // 0 stands for 1
    uint32_t conditions;
    struct built_sizes sizes[BUILT_GENERATIONS];
    const struct built_sizes *first_heap; // its generations, if they differ from `sizes`
    bool is_raised;                       // from generation 0, whose budget alone was found spent
};

struct held_gc_event {
    uint32_t type;
    uint64_t pid, tid;
    double ms;
    struct bytes payload;
    bool is_lost; // it leaves a gap in its thread's sequence numbers
};

typedef struct gc_builder {
    struct trace_builder base; // has the pid, tid and time of the events that follow
    VECTOR(struct held_gc_event) events;
} gc_builder;

struct gc_builder gc_builder_begin(uint32_t pointer_size, const char *const key[2]);
void gc_builder_deinit(struct gc_builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gc_builder, gc_builder_deinit)

// Moves on to a time and a thread.
struct gc_builder *gc_at(struct gc_builder *builder, double ms, uint64_t tid);

// Each character of `sizes` is the width of a number in bytes, or 'p' for that of a pointer.
// Numbers that are not given are 0.
void gc_numbers_put(const struct gc_builder *builder, byte_buffer *out, const char *sizes,
                    const uint64_t *numbers, size_t count);
#define GC_PUT(builder, out, sizes, ...) gc_numbers_put(builder, out, sizes, FRAMES(__VA_ARGS__))

// Any event. Frees the payload.
void gc_event_hold(struct gc_builder *builder, uint32_t type, byte_buffer *payload);

// An event that says only when something happened; or a CPU sample of 1 ms.
void build_moment(struct gc_builder *builder, uint32_t type);

void build_suspend(struct gc_builder *builder, enum built_suspension why, uint32_t last_number);
void build_gc_start(struct gc_builder *builder, const struct built_gc *gc);
void build_gc_history(struct gc_builder *builder, const struct built_gc *gc);

// The stop, and the statistics that follow it.
void build_gc_stop(struct gc_builder *builder, const struct built_gc *gc);

// All of a blocking collection. The suspension takes 0.2 ms, and so does the restart.
void build_blocking_gc(struct gc_builder *builder, const struct built_gc *gc, double pause_ms);

void build_tick(struct gc_builder *builder, enum built_heap heap, int64_t amount, const char *type,
                uint64_t address, uint64_t size);
void build_sampled(struct gc_builder *builder, enum built_heap heap, const char *type,
                   uint64_t address, uint64_t size);

// `ranges` has the old address, the new one and the size of each. GC_SURVIVED omits the second.
void build_survivors(struct gc_builder *builder, enum gc_event type, const uint64_t (*ranges)[3],
                     size_t count);
void build_generation_range(struct gc_builder *builder, uint8_t generation, uint64_t start,
                            uint64_t size);

// `name` may be NULL.
void build_finalized(struct gc_builder *builder, uint64_t type_id, const char *name);
void build_wait(struct gc_builder *builder, enum gc_event type, uint32_t reason);

// Writes the events and opens the trace, on the first call.
struct trace *gc_built_trace(struct gc_builder *builder);

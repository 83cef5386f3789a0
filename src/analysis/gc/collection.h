// What is known of each garbage collection, and of each process that has a collector.
#pragma once

#include "analysis/alloc/allocation.h"
#include "analysis/gc/dated_sum.h"

enum generation {
    GENERATION_0,
    GENERATION_1,
    GENERATION_2,
    GENERATION_LARGE,
    GENERATION_PINNED,
    GENERATION_COUNT
};

// The values of these two are the runtime's.
enum collection_kind {
    COLLECTION_BLOCKING,
    COLLECTION_BACKGROUND,
    COLLECTION_FOREGROUND, // a blocking one, while a background one runs
    COLLECTION_KINDS
};

enum collection_reason {
    REASON_INDUCED = 1,
    REASON_ALLOC_LARGE = 4,
    REASON_OUT_OF_SPACE_LARGE = 6,
    REASON_INDUCED_NOT_FORCED = 7,
    REASON_INDUCED_COMPACTING = 10,
    REASON_PROVISIONAL_FULL = 12,
    REASON_INDUCED_AGGRESSIVE = 17,
};

// The events of a collection that the trace holds.
enum collection_part {
    HAS_PAUSE_START = 1 << 0,
    HAS_PAUSE_END = 1 << 1,
    HAS_STOP = 1 << 2,
    HAS_STATS = 1 << 3,
    HAS_FINAL_PAUSE = 1 << 4, // only a background collection has one
    HAS_SETTINGS = 1 << 5,
    HAS_HISTORY = 1 << 6, // of every heap
};

enum allocation_basis {
    ALLOCATION_UNKNOWN,
    ALLOCATION_MEASURED,  // from the sizes of the heap
    ALLOCATION_ESTIMATED, // at least in part, from ticks or samples
    ALLOCATION_AT_LEAST,  // a background collection hid some of it
};

// Bytes, summed over the heaps. The first two come with HAS_STATS, and the rest with HAS_HISTORY.
struct generation_sizes {
    uint64_t after, promoted;
    uint64_t before, free_before, history_after, free_after, survived;
};

// Running totals of a process.
struct gc_meter {
    double allocated_bytes[HEAP_KINDS]; // by ticks or samples
    double cpu_ms;
};

struct collection {
    process_id process;
    uint32_t number, generation, reason;
    enum collection_kind kind;
    unsigned parts;
    bool follows_gap; // a collection that the trace lacks ended since `previous` did
    bool is_doubtful; // if the trace lost events, some that it has may be those of another
                      // collection

    // Indexes among the collections of the process, or NO_ID.
    uint32_t previous;   // the last to end before this one ended
    uint32_t preceding;  // the last to end before this one began
    uint32_t background; // the one during which this one ran

    int64_t pause_start_ns, start_ns, stop_ns, stats_ns;
    int64_t sweep_ns; // from when a background collection may have freed objects
    int64_t pause_ns, suspend_ns, final_pause_ns;
    struct gc_meter at_start, at_end;
    double cpu_ms;
    struct dated_sum sampled_ms; // the same CPU time, for a share of a time range

    struct generation_sizes sizes[GENERATION_COUNT];
    uint64_t finalizable_bytes, finalizable_objects, pinned_survived_bytes, gen0_budget_bytes;
    uint32_t pinned_objects, handles;
    uint32_t heap_count, heaps_seen, memory_load_percent;
    uint32_t conditions; // a bit for each cause of condemning a higher generation
    uint8_t requested_generation, budget_generation;
    bool is_compacting;

    // From collection_figures_derive. NAN where the trace does not tell.
    double interval_ms, pause_percent, process_cpu_ms, peak_bytes;
    double allocated_bytes[HEAP_KINDS];
    enum allocation_basis allocation_basis;
    double since_ms, until_ms; // between which `allocated_bytes` is counted
};

// A thread could not allocate, or not collect, until a background collection had got further.
struct gc_wait {
    thread_id thread;
    uint32_t reason;
    int64_t start_ns, duration_ns;
};

// A collection has one pause, and a background one has more.
struct gc_pause {
    int64_t start_ns, end_ns;
    uint32_t collection;
};

// Between these times, the numbers of the collections skip some.
struct gc_gap {
    int64_t since_ns, until_ns;
    uint32_t missing_count;
};

// A suspension that was still on when the recording of its process ended.
struct unfinished_pause {
    int64_t start_ns, duration_ns; // the second is 0 if there is none
    bool has_stopped_all;          // every thread had stopped for it
};

struct gc_process {
    bool has_gc_events, has_cpu_samples, has_allocation_events, has_private_events;
    bool is_seen_from_birth;
    int64_t start_ns, end_ns;              // of the part of its life that was recorded
    VECTOR(struct collection) collections; // by start, the incomplete ones too
    struct unfinished_pause unfinished;
    VECTOR(struct gc_pause) pauses;
    VECTOR(struct gc_gap) gaps;
    VECTOR(struct gc_wait) waits;
    struct dated_sum other_pause_ns; // suspended by the collector, but in no collection's pause
    struct dated_sum cpu_ms;
};

static inline bool collection_has(const struct collection *gc, unsigned parts)
{
    return (gc->parts & parts) == parts;
}

// Only these have figures.
static inline bool collection_is_complete(const struct collection *gc)
{
    return collection_has(gc, HAS_PAUSE_START | HAS_PAUSE_END | HAS_STOP | HAS_STATS |
                                  (gc->kind == COLLECTION_BACKGROUND ? HAS_FINAL_PAUSE : 0));
}

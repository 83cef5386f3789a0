// A ring that the kernel fills with the records of one kind of perf event on one CPU.
//
// An idle event of our own holds the ring, so it lasts whichever recorded threads exit.
#pragma once

#include "base/buffer.h"
#include "formats/perfdata/record.h"
#include "record/probes/probes.h"

enum ring_kind {
    RING_CPU,      // samples; also tasks, mappings and context switches
    RING_EXITS,    // the CPU time of each thread that exits
    RING_SWITCHES, // a sample whenever a thread leaves the CPU
    RING_WAKES,    // a sample whenever one wakes another
    RING_TIMERS,   // one without a stack whenever a thread sets a timer
    RING_PROBE,
};

struct perf_ring_settings {
    enum ring_kind kind;
    enum scope_kind scope;
    bool sees_kernel, reports_switches;
    int64_t interval_ns; // 0 for no CPU samples
    uint32_t tracepoint; // its id, which RING_SWITCHES can do without
    const struct probe *probe;
    size_t probe_index;
    size_t ring_bytes; // of the data, a power of two
};

struct perf_ring {
    struct perf_ring_settings settings;
    struct perf_event_attr attributes; // of the events that fill it
    uint32_t cpu;
    int fd;
    struct perf_event_mmap_page *control;
    byte_buffer joined; // a record that wraps around the end
    uint64_t seen_head;
    bool is_left_full; // its newest record left no room for another, as of the last drop
};

enum ring_status {
    RING_OPEN,
    RING_NO_EVENT,
    RING_NO_MEMORY
}; // errno says why not

enum ring_status perf_ring_open(struct perf_ring *ring, uint32_t cpu,
                                const struct perf_ring_settings *settings);
void perf_ring_deinit(struct perf_ring *ring);

// Whether its events see all that runs on a CPU, rather than a thread and its descendants.
static inline bool scope_is_cpu_wide(enum scope_kind scope)
{
    return scope == SCOPE_CGROUP || scope == SCOPE_MACHINE;
}

// Opens an event for a tid, for a cgroup's descriptor, or for -1, the machine. Its records are
// dropped until it is connected. Gives -1 and errno on failure.
int perf_ring_event_open(const struct perf_ring *ring, int target);
bool perf_ring_connect(const struct perf_ring *ring, int event_fd);

// The oldest record, or no bytes. It stays in the ring until it is dropped.
struct bytes perf_ring_peek(struct perf_ring *ring);
void perf_ring_drop(struct perf_ring *ring, struct bytes record);

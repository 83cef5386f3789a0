// One CPU's perf event and the ring that the kernel fills for it.
#pragma once

#include "base/buffer.h"
#include "formats/perfdata/record.h"

enum ring_kind {
    RING_CPU,      // samples; also tasks, mappings and context switches
    RING_EXITS,    // the CPU time of each thread that exits
    RING_SWITCHES, // a sample whenever a thread leaves the CPU
    RING_WAKES,    // a sample whenever one wakes another
    RING_TIMERS,   // one without a stack whenever a thread sets a timer
    RING_KINDS
};

struct perf_ring {
    int fd;
    enum ring_kind kind;
    bool has_raw; // its event is a tracepoint
    uint32_t cpu;
    struct perf_event_mmap_page *control;
    size_t size;        // of the data, a power of two
    byte_buffer joined; // a record that wraps around the end
};

struct perf_ring_settings {
    uint32_t pid;
    int64_t interval_ns;
    bool sees_kernel, reports_switches;
    enum ring_kind kind;
    uint32_t tracepoint; // its id, which RING_SWITCHES can do without
    size_t ring_bytes;
};

enum ring_status {
    RING_OPEN,
    RING_NO_EVENT,
    RING_NO_MEMORY
}; // errno says why not

enum ring_status perf_ring_open(struct perf_ring *ring, uint32_t cpu,
                                const struct perf_ring_settings *settings);
void perf_ring_deinit(struct perf_ring *ring);

// The oldest record, or no bytes. It stays in the ring until it is dropped.
struct bytes perf_ring_peek(struct perf_ring *ring);
void perf_ring_drop(struct perf_ring *ring, struct bytes record);

// The rings of a recording, sized to fit the limit on locked memory.
#pragma once

#include "record/kernel/perf_ring.h"
#include "record/kernel/tracepoint.h"

struct sampling_wish {
    const struct scope *scope; // it and the probes must outlive the rings
    const struct probes *probes;
    int64_t interval_ns; // 0 for no CPU samples
    bool wants_switches;
};

struct sampling_abilities {
    bool sees_kernel;  // if not, context switches are reported instead
    bool has_switches; // as asked
    bool has_switch_stacks;
    bool has_samples;
    struct tracepoint switching, waking, timing; // those in use
};

// What we ask of the kernel, from the least privilege to the most.
enum sampling_level {
    LEVEL_USER,
    LEVEL_KERNEL,
    LEVEL_TRACEPOINTS, // the scheduler's
};

// Zeroed, it is empty.
struct ring_set {
    VECTOR(struct perf_ring) rings; // the probes' come last
    struct sampling_abilities abilities;
};

bool ring_set_open(struct ring_set *set, const struct sampling_wish *wish,
                   enum sampling_level level, GError **error);
void ring_set_deinit(struct ring_set *set);

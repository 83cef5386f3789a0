// The perf events and rings of a recording: as much as this user is allowed.
#pragma once

#include "base/error.h"
#include "record/kernel/perf_ring.h"
#include "record/kernel/tracepoint.h"

struct sampling_abilities {
    bool sees_kernel;  // if not, context switches are reported instead
    bool has_switches; // as asked
    bool has_switch_stacks;
    struct tracepoint switching, waking, timing; // those in use
};

struct ring_set {
    VECTOR(struct perf_ring) rings;
    struct sampling_abilities abilities;
};

// Sampling begins when `pid` next calls exec.
bool ring_set_open(struct ring_set *set, uint32_t pid, int64_t interval_ns, bool wants_switches,
                   GError **error);
void ring_set_deinit(struct ring_set *set);

// Calls that have ended, held until their descriptors can be settled: see descriptor.h.
#pragma once

#include "record/probes/call_events.h"

// Zeroed but for its first three fields, it is ready.
struct call_queue {
    uint32_t recorded;
    struct probe_output *output;
    struct socket_peers *peers;
    GQueue held; // oldest first
    size_t held_bytes;
};

// Writes the call's events, now or later.
void call_queue_add(struct call_queue *queue, const struct call *call);

// The samples have reached this time. With `is_last`, nothing is held any longer.
void call_queue_advance(struct call_queue *queue, int64_t time_ns, bool is_last);

// One pass over a trace for several analyses, each of which takes one event at a time.
#pragma once

#include "model/address_stacks.h"
#include "model/time_order.h"

enum scan_order {
    SCAN_BY_THREAD,           // in time order within each thread, which costs least
    SCAN_BY_TIME,             // in time order over all threads; scan_stack gives nothing
    SCAN_BY_TIME_WITH_STACKS, // the same, but it does
};

// Zeroed but for `trace`, it is ready.
typedef struct scan {
    struct trace *trace;
    struct address_stacks stacks;

    VECTOR(struct scan_client) clients;
    VECTOR(struct scan_route) routes; // by event type
    struct time_order order;
    size_t release_at_bytes;
    struct arena arena;
} scan;

void scan_deinit(struct scan *scan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scan, scan_deinit)

// Subscribers of the same order get an event in the order that they were added. Those by time get
// it later than those by thread.
void scan_add(struct scan *scan, struct event_subscriber subscriber, enum scan_order order);

bool scan_run(struct scan *scan, GError **error);

// The id of the event's stack in `stacks`, or NO_ID.
static inline uint32_t scan_stack(struct scan *scan, const struct event *event)
{
    return address_stacks_add(&scan->stacks, scan->trace, event);
}

// Holds events back until they can be handed on in time order. A file has them in that order only
// within each thread.
#pragma once

#include "model/event.h"

// Zeroed, it is empty.
struct time_order {
    VECTOR(struct held_event) events;
    byte_buffer data, spare_data;
    VECTOR(struct event_run) runs;
};

void time_order_deinit(struct time_order *order);

// Copies the event. `stack` comes back as the memo of an event without addresses.
void time_order_hold(struct time_order *order, const struct event *event, uint32_t stack);

size_t time_order_size_bytes(const struct time_order *order);

// Hands on every event up to `until_ns`, and more while the rest would take over `keep_bytes`.
// Events of the same time stay in the order that they came in.
void time_order_release(struct time_order *order, int64_t until_ns, size_t keep_bytes,
                        event_handler *handler, void *state);

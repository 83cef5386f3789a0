// Copies of events that can be read back in any order. All but the latest are in a temporary file
// without a name, so they take next to no memory.
#pragma once

#include "model/trace.h"

// Zeroed, it is empty.
struct event_spool {
    int fd; // once anything is stored
    uint64_t stored_bytes;
    byte_buffer latest, record;
    GError *failure; // of storing; nothing more is then kept
};

void event_spool_deinit(struct event_spool *spool);

// Gives the event's place. Later events have higher ones.
uint64_t event_spool_add(struct event_spool *spool, const struct event *event);

// The event has no stack, and lasts until the next read. False if the file cannot be read.
bool event_spool_read(struct event_spool *spool, const struct trace *trace, uint64_t place,
                      struct event *event);

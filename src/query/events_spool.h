// Copies of events that can be read back in any order. All but the latest are in a temporary file
// without a name, so they take next to no memory.
#pragma once

#include "model/trace.h"

// Zeroed, it is empty.
struct event_spool {
    int fd; // once anything is stored
    uint64_t stored_bytes;
    byte_buffer latest;
    GError *failure; // of storing; nothing more is then kept
};

void event_spool_deinit(struct event_spool *spool);

// Gives the event's place. Later events have higher ones.
uint64_t event_spool_add(struct event_spool *spool, const struct event *event);

// Zeroed, it is ready. Its owner deinits `record`.
struct spooled_event {
    struct event event; // without its stack
    struct event_activity activity;
    byte_buffer record;
};

// Any thread may read once all are added. False if the file cannot be read.
bool event_spool_read(const struct event_spool *spool, const struct trace *trace, uint64_t place,
                      struct spooled_event *out);

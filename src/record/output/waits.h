// Makes the scheduler's entries of the timeline into events: a `cswitch` for each wait when it
// ends, and a `Waiting` for one that has not ended by a write, once in each segment.
#pragma once

#include "record/output/timeline.h"

struct waits {
    struct segment *segment;
    void (*write)(void *state, const struct timeline_entry *entry);
    void *state;

    GHashTable *threads; // by tid
    struct recorded_type *ended, *open, *wake, *exit;
    byte_buffer payload;
};

void waits_init(struct waits *waits, struct segment *segment,
                void (*write)(void *state, const struct timeline_entry *entry), void *state);
void waits_deinit(struct waits *waits);

// Takes any entry but an event, in time order.
void waits_take(struct waits *waits, const struct timeline_entry *entry);

void waits_write_open(struct waits *waits, int64_t time_ns);

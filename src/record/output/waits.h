// Makes the scheduler's entries of the timeline into events: a `cswitch` for each wait when it
// ends, and a `Waiting` for one that has not ended by a write, which later segments repeat.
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

// Each of these writes at least one wait if any is due, and stops when the segment has that size.

// Writes the open waits that no segment has. False if some are left.
bool waits_write_open(struct waits *waits, int64_t time_ns, uint64_t limit_bytes);

// Writes again the open waits that only segments up to `stale_segment` have. Gives the oldest
// segment that one of those that are left is in, or UINT32_MAX.
uint32_t waits_repeat_open(struct waits *waits, int64_t time_ns, uint32_t stale_segment,
                           uint64_t limit_bytes);

// Finds the records that a thread gives twice, because it has both an inherited event and one of
// its own: see event_set.h. In each ring, only the first of its events to report is heard.
#pragma once

#include "record/kernel/perf_ring.h"

struct repeats {
    GHashTable *threads; // by tid
    size_t ring_count;
    int64_t swept_ns;
    int64_t cpu_ns; // that has been counted twice
};

void repeats_init(struct repeats *repeats, size_t ring_count);
void repeats_deinit(struct repeats *repeats);

// Takes every record, in time order.
bool repeats_has(struct repeats *repeats, size_t ring_index, const struct perf_ring *ring,
                 const struct perf_record *record);

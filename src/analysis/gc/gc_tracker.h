// Follows the collector of every process in a scan: its collections, the CPU time and allocations
// between them, and the threads that waited for it.
#pragma once

#include "analysis/gc/collection.h"
#include "model/scan.h"

// Zeroed but for the first two, it is ready.
struct gc_tracker {
    const struct trace *trace;
    const struct time_range *only_range; // of its dated sums, or NULL; it lasts for the scan

    VECTOR(struct tracked_process *) processes;
    VECTOR(struct tracked_thread) threads;
    VECTOR(struct tracked_type) types;
    struct arena arena;
};

void gc_tracker_add_to(struct gc_tracker *tracker, struct scan *scan);

// Completes the figures, after the scan.
void gc_tracker_finish(struct gc_tracker *tracker);

// NULL if the process wrote no event of the collector's. The tracker owns it.
const struct gc_process *gc_tracker_process(const struct gc_tracker *tracker, process_id process);

size_t gc_tracker_size_bytes(const struct gc_tracker *tracker);

void gc_tracker_deinit(struct gc_tracker *tracker);

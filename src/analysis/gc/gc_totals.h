// Sums over some complete collections. A figure is NAN if none of them gives it.
#pragma once

#include "analysis/gc/collection.h"

struct gc_totals {
    size_t count, induced_count;
    double pause_ms, mean_pause_ms, p50_pause_ms, p95_pause_ms, p99_pause_ms, max_pause_ms;
    double max_suspend_ms, cpu_ms;
    double allocated_bytes, allocation_ms; // the second is the time in which the first came about
    double max_allocation_bytes_per_s;
    double promoted_bytes;
    double peak_bytes; // has a meaning only within one process
};

enum {
    ALL_GENERATIONS = -1
};

struct gc_totals gc_totals_of(const struct collection *const *collections, size_t count,
                              int generation);

// The two tables of the `counters` view: a row for each series, or for each point.
#pragma once

#include "analysis/counters/series_totals.h"
#include "query/result.h"

struct series_row {
    const struct counter_series *series; // set once the first scan has ended
    const char *label, *unit;
    bool is_chosen;
    struct series_totals totals;
};

struct counters {
    struct trace *trace;
    struct time_range range, span; // the span is the range within the trace
    struct counter_reader reader;
    VECTOR(struct series_row) rows; // by series
    bool *processes;                // those that are chosen
    uint64_t point_count;

    struct row_sink sink;
    uint64_t rows_left;
};

static inline bool counters_cover(const struct counters *self, const struct counter_point *point)
{
    return time_range_touches(self->range, (double)point->time_ns, (double)point->time_ns);
}

void counters_show_series(const struct counters *self, struct result *table);

// Streams the first `top` points, or all if it is 0. The counters are the result's state.
void counters_show_points(struct counters *self, size_t top, struct result *result);

// The series that a query about counters chooses, and what their points come to.
#pragma once

#include "analysis/counters/series_totals.h"
#include "query/common.h"

#define COUNTER_PARAMETER                                                                          \
    {                                                                                              \
        "counter", PARAMETER_TEXT, "PATTERN", "Only these counters; may be repeated", NULL, true,  \
            'c'                                                                                    \
    }

struct series_row {
    const struct counter_series *series; // set once the first scan has ended
    const char *label, *unit;
    bool is_wanted; // by its name and process
    bool is_chosen; // it also has points in the time range
    struct series_totals totals;
};

// What the memo keeps.
struct counter_log {
    struct counter_reader reader;
    VECTOR(struct counter_point) points;
};

struct counters {
    struct trace *trace;
    struct time_range range, span;    // the span is the range within the trace
    const struct counter_log *log;    // NULL if the points are not kept
    struct counter_reader own_reader; // which is then used
    const struct counter_reader *reader;
    VECTOR(struct series_row) rows;           // by series
    VECTOR(const struct series_row *) wanted; // by process and name
    const bool *processes;                    // those that are chosen
    uint64_t point_count;

    // For the table of points.
    VECTOR(const struct counter_point *) listed;
    struct row_sink sink;
    uint64_t rows_left;
};

bool query_check_counters(const struct query *query, GError **error);

// The result owns the counters, and gets their quality.
bool counters_build(const struct query *query, struct trace *trace, bool keeps_points,
                    struct result *result, struct counters **built, GError **error);

static inline bool counters_cover(const struct counters *self, const struct counter_point *point)
{
    return time_range_touches(self->range, (double)point->time_ns, (double)point->time_ns);
}

// A query's time range, cut at the multiples of its `interval`.
#pragma once

#include "query/common.h"

#define INTERVAL_PARAMETER                                                                         \
    {                                                                                              \
        "interval", PARAMETER_NUMBER, "MS", "The length of an interval; 1000 by default"           \
    }

struct intervals {
    int64_t from_ns, to_ns, step_ns; // the first and the last may be shorter
    size_t count;
};

// The trace is catalogued.
bool intervals_init(struct intervals *intervals, const struct query *query,
                    const struct trace *trace, GError **error);

struct time_span intervals_span(const struct intervals *intervals, size_t index);

// The interval that holds a moment, or the nearest. There must be one.
size_t intervals_index(const struct intervals *intervals, int64_t time_ns);

// Adds to each interval's sum its overlap with the span.
void intervals_spread(const struct intervals *intervals, struct time_span span, int64_t *sums_ns);

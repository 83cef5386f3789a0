// What the points of one series come to.
#pragma once

#include "analysis/counters/counter_reader.h"
#include "analysis/stacks/time_range.h"

enum {
    TREND_BUCKETS = 16
};

struct weighted_sum {
    double sum, weight;
};

// Zeroed, it has no points; once it has some, a figure that none of them had is NaN.
struct series_totals {
    uint64_t point_count;
    int64_t first_ns, last_ns;
    double last, min, max, count, sum;
    double worst_p99; // percentiles of intervals do not add up to those of the whole
    struct weighted_sum mean, trend[TREND_BUCKETS];
};

// `range` is finite, and is what the trend spans.
void series_totals_add(struct series_totals *totals, enum series_kind kind,
                       const struct counter_point *point, struct time_range range);

// What a point counts for in a mean.
double counter_point_weight(enum series_kind kind, const struct counter_point *point);

// The start of its interval, or its own time if that is unknown.
double counter_point_start_ns(const struct counter_point *point);

// A rate is weighed by its interval, and counts as 0 until it appears; a mean is weighed by its
// count of values. NaN if there is none.
double series_totals_mean(const struct series_totals *totals);

// A bar for each bucket, on a scale that includes 0; a space where no point falls.
char *series_totals_trend(const struct series_totals *totals, struct arena *arena);

// A query's time range, cut into a number of equal parts.
#pragma once

#include "analysis/stacks/time_range.h"

struct buckets {
    double from_ns, to_ns, width_ns;
    double per_ns; // 0 if they have no width
    size_t count;
};

// Where the range is open, it is that of the trace.
static inline struct buckets buckets_cut(struct time_range range, int64_t duration_ns, size_t count)
{
    double from_ns = isinf(range.from_ns) ? fmin(0, range.to_ns) : range.from_ns;
    double to_ns = isinf(range.to_ns) ? fmax((double)duration_ns, from_ns) : range.to_ns;
    double width_ns = (to_ns - from_ns) / (double)count;
    return (struct buckets){from_ns, to_ns, width_ns, isfinite(1 / width_ns) ? 1 / width_ns : 0,
                            count};
}

static inline double buckets_start_ns(const struct buckets *buckets, size_t index)
{
    return buckets->from_ns + (double)index * buckets->width_ns;
}

// The bucket that holds a moment, or the nearest. The small term keeps rounding from moving a
// moment on a boundary to the bucket before.
static inline size_t buckets_index(const struct buckets *buckets, double time_ns)
{
    double index = (time_ns - buckets->from_ns) * buckets->per_ns + 1e-11;
    return (size_t)(int)CLAMP(index, 0, (int)buckets->count - 1);
}

// Shares an amount among the sums, as a span lies in their buckets. What lies outside them all goes
// to the nearest.
static inline void buckets_spread(const struct buckets *buckets, struct clipped_sample span,
                                  double *sums)
{
    size_t index = buckets_index(buckets, span.start_ns),
           last = buckets_index(buckets, span.end_ns);
    if (index >= last) {
        sums[index] += span.metric;
        return;
    }
    double rate = span.metric / (span.end_ns - span.start_ns);
    for (; index <= last; index++) {
        double end_ns =
            index == last ? span.end_ns
                          : CLAMP(buckets_start_ns(buckets, index + 1), span.start_ns, span.end_ns);
        sums[index] += rate * (end_ns - span.start_ns);
        span.start_ns = end_ns;
    }
}

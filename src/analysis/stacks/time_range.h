// The part of a trace's time that a question is about.
#pragma once

#include "model/stack_source.h"

#include <math.h>

struct time_range {
    double from_ns, to_ns; // both inclusive; infinite where the range is open
};

#define OPEN_RANGE ((struct time_range){-INFINITY, INFINITY})

// Times are shown to the microsecond, and one that is typed back must select its own event.
enum {
    TIME_RANGE_SLACK_NS = 600
};

static inline bool time_range_touches(struct time_range range, double start_ns, double end_ns)
{
    return start_ns <= range.to_ns + TIME_RANGE_SLACK_NS &&
           end_ns >= range.from_ns - TIME_RANGE_SLACK_NS;
}

struct clipped_sample {
    double start_ns, end_ns; // equal unless the metric is a span
    double metric;
};

// The part of a sample that lies in the range. False if there is none.
static inline bool time_range_clip(struct time_range range, const struct stack_source *source,
                                   const struct sample *sample, struct clipped_sample *out)
{
    double start_ns = (double)sample->time_ns;
    double end_ns = start_ns + (source->metric_is_span ? fabs(sample->metric) * NS_PER_MS : 0);
    *out = (struct clipped_sample){start_ns, end_ns, sample->metric};
    if (source->metric_is_span && (start_ns < range.from_ns || end_ns > range.to_ns)) {
        out->start_ns = CLAMP(start_ns, range.from_ns, range.to_ns);
        out->end_ns = CLAMP(end_ns, range.from_ns, range.to_ns);
        out->metric = copysign((out->end_ns - out->start_ns) / NS_PER_MS, sample->metric);
    }
    return time_range_touches(range, start_ns, end_ns);
}

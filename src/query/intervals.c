#include "query/intervals.h"

enum {
    INTERVAL_LIMIT = 1000000
};

bool intervals_init(struct intervals *intervals, const struct query *query,
                    const struct trace *trace, GError **error)
{
    struct time_range range = query_range(query);
    double step_ms = query_number(query, "interval", 1000), end_ns = (double)trace->duration_ns;
    if (step_ms < 0.001 || step_ms > 1e12)
        return fail_usage(error, "--interval must be from 0.001 to 1e12 ms");
    *intervals =
        (struct intervals){llround(CLAMP(range.from_ns, 0, end_ns)),
                           llround(CLAMP(range.to_ns, 0, end_ns)), llround(step_ms * NS_PER_MS)};
    if (intervals->from_ns < intervals->to_ns)
        intervals->count = (size_t)((intervals->to_ns - 1) / intervals->step_ns -
                                    intervals->from_ns / intervals->step_ns + 1);
    if (intervals->count > INTERVAL_LIMIT)
        return fail_usage(error,
                          "that is %zu intervals, and the limit is %d; use a longer --interval",
                          intervals->count, INTERVAL_LIMIT);
    return true;
}

struct time_span intervals_span(const struct intervals *intervals, size_t index)
{
    int64_t step_ns = intervals->step_ns;
    int64_t start_ns = (intervals->from_ns / step_ns + (int64_t)index) * step_ns;
    return (struct time_span){MAX(start_ns, intervals->from_ns),
                              MIN(start_ns + step_ns, intervals->to_ns)};
}

size_t intervals_index(const struct intervals *intervals, int64_t time_ns)
{
    time_ns = CLAMP(time_ns, intervals->from_ns, intervals->to_ns - 1);
    return (size_t)(time_ns / intervals->step_ns - intervals->from_ns / intervals->step_ns);
}

void intervals_spread(const struct intervals *intervals, struct time_span span, int64_t *sums_ns)
{
    if (intervals->count == 0)
        return;
    size_t last = intervals_index(intervals, span.to_ns);
    for (size_t i = intervals_index(intervals, span.from_ns); i <= last; i++) {
        struct time_span part = intervals_span(intervals, i);
        time_span_narrow(&part, span);
        sums_ns[i] += MAX(part.to_ns - part.from_ns, 0);
    }
}

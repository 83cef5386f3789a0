// The track of counters. A bucket has the mean of the readings whose intervals reach into it.
#include "query/timeline.h"

#include "query/counters_report.h"

enum {
    BRIEF_SERIES = 100
};

// Each bucket gets the share of the point's weight that lies in it. The weights follow the sums.
static void point_spread(const struct timeline *timeline, enum series_kind kind,
                         const struct counter_point *point, double *sums)
{
    const struct buckets *buckets = &timeline->buckets;
    double end_ns = (double)point->time_ns, start_ns = fmin(counter_point_start_ns(point), end_ns);
    struct clipped_sample part = {fmax(start_ns, buckets->from_ns), fmin(end_ns, buckets->to_ns),
                                  counter_point_weight(kind, point)};
    if (start_ns < end_ns)
        part.metric *= (part.end_ns - part.start_ns) / (end_ns - start_ns);
    if (part.start_ns > part.end_ns || !isfinite(point->value) || !(part.metric > 0))
        return;
    buckets_spread(buckets, part, sums + buckets->count);
    part.metric *= point->value;
    buckets_spread(buckets, part, sums);
}

static void series_add(struct timeline *timeline, const struct series_row *row, double *sums)
{
    size_t count = timeline->buckets.count;
    for (size_t i = 0; i < count; i++)
        sums[i] /= sums[count + i];
    struct series series = {row->label, row->series->source,
                            &timeline->trace->processes.items[row->series->process],
                            .unit = row->unit, .values = sums};
    if (row->series->kind == SERIES_RATE && row->is_chosen && !isnan(row->totals.sum)) {
        series.total = real_value(row->totals.sum);
        series.total_unit = row->series->unit;
    }
    timeline_add_series(timeline, series);
}

bool counters_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    struct counters *counters;
    if (!counters_build(timeline->query, timeline->trace, true, notes, &counters, error) ||
        !timeline_select(timeline, error))
        return false;
    size_t count = timeline_limit(timeline, counters->wanted.count, BRIEF_SERIES);
    const struct series_row *rows = counters->rows.items, *const *wanted = counters->wanted.items;
    double **sums = arena_new(&notes->arena, double *, counters->rows.count + 1);
    for (size_t i = 0; i < count; i++)
        sums[wanted[i] - rows] = timeline_sums(timeline, 2, notes);
    for (size_t i = 0; i < counters->log->points.count; i++) {
        const struct counter_point *point = &counters->log->points.items[i];
        if (sums[point->series])
            point_spread(timeline, rows[point->series].series->kind, point, sums[point->series]);
    }
    for (size_t i = 0; i < count; i++)
        series_add(timeline, wanted[i], sums[wanted[i] - rows]);
    return true;
}

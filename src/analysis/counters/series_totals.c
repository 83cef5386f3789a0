#include "analysis/counters/series_totals.h"

#include "base/bars.h"

static double add_known(double total, double part)
{
    return isnan(total) ? part : isnan(part) ? total : total + part;
}

static void weigh(struct weighted_sum *mean, double value, double weight)
{
    if (!isnan(value) && weight > 0)
        *mean = (struct weighted_sum){mean->sum + value * weight, mean->weight + weight};
}

static double mean_of(struct weighted_sum mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

static size_t bucket_of(struct time_range range, double time_ns)
{
    double share = (time_ns - range.from_ns) / fmax(range.to_ns - range.from_ns, 1);
    return (size_t)CLAMP(share * TREND_BUCKETS, 0, TREND_BUCKETS - 1);
}

// A rate has no points until something is first added, so it was 0 in the readings that it missed.
// A first point without a value is of a total that had some unknown past.
static void unseen_add(struct series_totals *totals, const struct counter_point *point,
                       struct time_range range)
{
    double since_range_ms =
        ((double)point->time_ns - range.from_ns) / NS_PER_MS - point->interval_ms;
    double unseen_ms = fmin(point->unseen_ms, since_range_ms);
    if (!isnan(point->value) && unseen_ms > point->interval_ms / 2) {
        weigh(&totals->mean, 0, unseen_ms);
        totals->min = fmin(totals->min, 0);
        totals->max = fmax(totals->max, 0);
    }
}

double counter_point_weight(enum series_kind kind, const struct counter_point *point)
{
    return kind == SERIES_RATE ? point->interval_ms : isnan(point->count) ? 1 : point->count;
}

double counter_point_start_ns(const struct counter_point *point)
{
    return (double)point->time_ns -
           (isfinite(point->interval_ms) ? point->interval_ms * NS_PER_MS : 0);
}

void series_totals_add(struct series_totals *totals, enum series_kind kind,
                       const struct counter_point *point, struct time_range range)
{
    if (totals->point_count++ == 0)
        *totals = (struct series_totals){1, point->time_ns, 0, NAN, NAN, NAN, NAN, NAN, NAN};
    totals->last_ns = point->time_ns;
    totals->last = point->value;
    if (kind != SERIES_HISTOGRAM) {
        totals->min = fmin(totals->min, fmin(point->min, point->value));
        totals->max = fmax(totals->max, fmax(point->max, point->value));
    }
    totals->count = add_known(totals->count, point->count);
    totals->sum = add_known(totals->sum, point->sum);
    totals->worst_p99 = fmax(totals->worst_p99, point->percentiles[P99]);

    if (kind == SERIES_RATE)
        unseen_add(totals, point, range);
    double weight = counter_point_weight(kind, point);
    weigh(&totals->mean, point->value, weight);
    // A point stands for the buckets whose middle lies in its interval, and for at least one.
    double end_ns = (double)point->time_ns,
           half_ns = (range.to_ns - range.from_ns) / TREND_BUCKETS / 2;
    double start_ns = counter_point_start_ns(point);
    size_t last = bucket_of(range, fmax(end_ns - half_ns, (start_ns + end_ns) / 2));
    for (size_t bucket = MIN(bucket_of(range, start_ns + half_ns), last); bucket <= last; bucket++)
        weigh(&totals->trend[bucket], point->value, weight);
}

double series_totals_mean(const struct series_totals *totals)
{
    return mean_of(totals->mean);
}

char *series_totals_trend(const struct series_totals *totals, struct arena *arena)
{
    double means[TREND_BUCKETS];
    for (size_t i = 0; i < TREND_BUCKETS; i++)
        means[i] = mean_of(totals->trend[i]);
    return bars_draw(means, TREND_BUCKETS, arena);
}

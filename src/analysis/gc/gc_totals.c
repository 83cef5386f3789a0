#include "analysis/gc/gc_totals.h"

#include "analysis/gc/collection_figures.h"
#include "base/percentile.h"

#include <math.h>

static void add_known(double *sum, double value)
{
    if (!isnan(value))
        *sum = isnan(*sum) ? value : *sum + value;
}

static void collection_add(struct gc_totals *totals, const struct collection *gc)
{
    totals->induced_count += collection_is_induced(gc);
    totals->pause_ms += (double)gc->pause_ns / NS_PER_MS;
    totals->promoted_bytes += (double)collection_promoted_bytes(gc);
    totals->max_suspend_ms = fmax(totals->max_suspend_ms, (double)gc->suspend_ns / NS_PER_MS);
    totals->peak_bytes = fmax(totals->peak_bytes, gc->peak_bytes);
    add_known(&totals->cpu_ms, gc->cpu_ms);

    double bytes = collection_allocated_bytes(gc);
    if (isnan(bytes))
        return;
    add_known(&totals->allocated_bytes, bytes);
    totals->allocation_ms += gc->interval_ms;
    if (gc->kind != COLLECTION_BACKGROUND) // whose pauses lie within intervals
        totals->allocation_ms += (double)(gc->stats_ns - gc->pause_start_ns) / NS_PER_MS;
    if (gc->interval_ms > 0)
        totals->max_allocation_bytes_per_s =
            fmax(totals->max_allocation_bytes_per_s, 1000 * bytes / gc->interval_ms);
}

struct gc_totals gc_totals_of(const struct collection *const *collections, size_t count,
                              int generation)
{
    struct gc_totals totals = {.max_suspend_ms = NAN,
                               .cpu_ms = NAN,
                               .allocated_bytes = NAN,
                               .max_allocation_bytes_per_s = NAN,
                               .peak_bytes = NAN};
    g_autofree int64_t *pauses_ns = g_new(int64_t, count + 1);
    for (size_t i = 0; i < count; i++) {
        if (generation == ALL_GENERATIONS || (int)collections[i]->generation == generation) {
            pauses_ns[totals.count++] = collections[i]->pause_ns;
            collection_add(&totals, collections[i]);
        }
    }
    totals.mean_pause_ms = totals.count > 0 ? totals.pause_ms / (double)totals.count : NAN;
    static const unsigned percents[] = {50, 95, 99, 100};
    double *const figures[] = {&totals.p50_pause_ms, &totals.p95_pause_ms, &totals.p99_pause_ms,
                               &totals.max_pause_ms};
    int64_t found_ns[G_N_ELEMENTS(percents)];
    if (totals.count > 0)
        percentiles_select(pauses_ns, totals.count, percents, G_N_ELEMENTS(percents), found_ns);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        *figures[i] = totals.count > 0 ? (double)found_ns[i] / NS_PER_MS : NAN;
    return totals;
}

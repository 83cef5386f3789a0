// The tracks of the garbage collector: its pauses, and the size of the heap.
#include "query/timeline.h"

#include "analysis/gc/collection_figures.h"
#include "model/selection.h"
#include "query/gc_report.h"

enum {
    UNFINISHED = GENERATION_2 + 1,
    PAUSE_SERIES
};

// The size of the heap, as a collection showed it.
struct heap_size {
    int64_t time_ns;
    double bytes;
    bool is_before; // the collection, so the heap has grown to it
};

typedef void process_filler(struct timeline *timeline, const struct gc_report *report,
                            const struct reported_process *process, struct result *notes);

static bool processes_fill(struct timeline *timeline, process_filler *fill, struct result *notes,
                           GError **error)
{
    struct gc_report *report;
    if (!gc_report_build(timeline->query, timeline->trace, notes, &report, error) ||
        !timeline_select(timeline, error))
        return false;
    if (!gc_collections_are_recorded(report))
        notes->quality.not_recorded = gc_absence_reason(report);
    bool has_gaps = false;
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct reported_process *process = &report->processes.items[i];
        has_gaps |= process->incomplete_count + process->missing_count > 0;
        fill(timeline, report, process, notes);
    }
    if (has_gaps)
        result_add_note(notes, "Some collections are left out, since the trace does not hold all "
                               "of them; `perfglass gc` counts those.");
    return true;
}

// Gives the ms that lie in the range.
static double pause_spread(const struct timeline *timeline, int64_t start_ns, int64_t end_ns,
                           double *sums)
{
    struct time_range range = timeline->selection.range;
    struct clipped_sample part = {fmax((double)start_ns, range.from_ns),
                                  fmin((double)end_ns, range.to_ns)};
    part.metric = fmax(part.end_ns - part.start_ns, 0) / NS_PER_MS;
    if (part.metric > 0)
        buckets_spread(&timeline->buckets, part, sums);
    return part.metric;
}

static void pauses_fill(struct timeline *timeline, const struct gc_report *report,
                        const struct reported_process *process, struct result *notes)
{
    static const char *const names[PAUSE_SERIES] = {"Gen 0", "Gen 1", "Gen 2", "Unfinished"};
    const struct gc_process *found = process->gc;
    size_t width = timeline->buckets.count;
    double *sums = timeline_sums(timeline, PAUSE_SERIES, notes), totals[PAUSE_SERIES] = {0};
    for (size_t i = 0; i < found->pauses.count; i++) {
        struct gc_pause pause = found->pauses.items[i];
        const struct collection *gc = &found->collections.items[pause.collection];
        if (collection_is_complete(gc))
            totals[gc->generation] +=
                pause_spread(timeline, pause.start_ns, pause.end_ns, sums + gc->generation * width);
    }
    struct unfinished_pause last = process->unfinished;
    bool is_stuck = gc_stuck_time_counts(report, process);
    if (is_stuck)
        totals[UNFINISHED] = pause_spread(timeline, last.start_ns, last.start_ns + last.duration_ns,
                                          sums + UNFINISHED * width);
    for (size_t i = 0; i < (is_stuck ? PAUSE_SERIES : UNFINISHED); i++) {
        timeline_scale(timeline, sums + i * width, 100.0 * NS_PER_MS / timeline->buckets.width_ns,
                       &(struct time_span){found->start_ns, found->end_ns});
        timeline_add_series(timeline, (struct series){names[i], .process = process->process,
                                                      .unit = "percent", "ms",
                                                      number_value(totals[i]), sums + i * width});
    }
}

static int compare_sizes(const void *left, const void *right)
{
    const struct heap_size *a = left, *b = right;
    return compare_values(a->time_ns, b->time_ns) ?: b->is_before - a->is_before;
}

// Raises each bucket to the highest that the heap is in it, from `size` until just before `next`.
static void stretch_draw(const struct buckets *buckets, struct heap_size size,
                         struct heap_size next, double *values)
{
    double start_ns = (double)size.time_ns, end_ns = (double)next.time_ns;
    if (start_ns > buckets->to_ns || (start_ns < buckets->from_ns && end_ns <= buckets->from_ns))
        return;
    double growth = next.is_before && end_ns > start_ns
                        ? fmax(next.bytes - size.bytes, 0) / (end_ns - start_ns)
                        : 0;
    for (size_t i = buckets_index(buckets, start_ns); i < buckets->count; i++) {
        double until_ns = buckets_start_ns(buckets, i + 1);
        values[i] =
            fmax(values[i], round(size.bytes + growth * (fmin(until_ns, end_ns) - start_ns)));
        if (until_ns >= end_ns)
            break;
    }
}

static void heap_fill(struct timeline *timeline, const struct gc_report *report G_GNUC_UNUSED,
                      const struct reported_process *process, struct result *notes)
{
    const struct gc_process *found = process->gc;
    VECTOR(struct heap_size) sizes = {0};
    for (size_t i = 0; i < found->collections.count; i++) {
        const struct collection *gc = &found->collections.items[i];
        if (!collection_is_complete(gc))
            continue;
        if (!isnan(collection_before_bytes(gc)))
            vector_push(&sizes,
                        (struct heap_size){gc->pause_start_ns, collection_before_bytes(gc), true});
        vector_push(&sizes, (struct heap_size){gc->stats_ns, (double)collection_after_bytes(gc)});
    }
    vector_sort(&sizes, compare_sizes);
    double *values = timeline_sums(timeline, 1, notes);
    for (size_t i = 0; i < timeline->buckets.count; i++)
        values[i] = NAN;
    for (size_t i = 0; i < sizes.count; i++)
        stretch_draw(&timeline->buckets, sizes.items[i],
                     i + 1 < sizes.count ? sizes.items[i + 1] : (struct heap_size){found->end_ns},
                     values);
    vector_deinit(&sizes);
    g_autofree char *name = process_program_name(process->process);
    timeline_add_series(timeline, (struct series){name, .process = process->process,
                                                  .unit = "bytes", .values = values});
}

bool gc_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    return processes_fill(timeline, pauses_fill, notes, error);
}

bool heap_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    return processes_fill(timeline, heap_fill, notes, error);
}

// The tracks that are sums of a stack source's samples.
#include "query/timeline.h"

#include "analysis/alloc/alloc_sources.h"
#include "analysis/cpu/cpu_sources.h"
#include "analysis/exceptions/exception_source.h"
#include "analysis/locks/wait_sources.h"
#include "model/selection.h"
#include "query/source_choice.h"

enum {
    BRIEF_SERIES = 8
};

enum grouping {
    AS_ONE,
    BY_PROCESS,
    BY_THREAD,
};

struct source_track {
    source_builder *build;
    enum grouping grouping;
    const char *name, *unit, *total_unit;
};

struct group {
    uint32_t id; // of its process or thread
    double total;
};

static uint32_t group_of(const struct trace *trace, enum grouping grouping, thread_id thread)
{
    return grouping == BY_THREAD    ? thread
           : grouping == BY_PROCESS ? trace->threads.items[thread].process
                                    : 0;
}

static int compare_busiest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return compare_values(b->total, a->total) ?: compare_values(a->id, b->id);
}

// Gives the groups that have anything, busiest first, and their number.
static size_t groups_rank(const struct timeline *timeline, const struct stack_source *source,
                          enum grouping grouping, struct group *groups)
{
    const struct trace *trace = timeline->trace;
    const bool *selected = timeline->selection.threads;
    g_autofree double *totals =
        source_sum_by_thread(source, trace->threads.count, timeline->selection.range);
    size_t count = grouping == BY_THREAD ? trace->threads.count : trace->processes.count;
    for (thread_id thread = 0; thread < trace->threads.count; thread++)
        groups[group_of(trace, grouping, thread)].total +=
            !selected || selected[thread] ? totals[thread] : 0;
    if (grouping == AS_ONE)
        return 1;
    size_t kept = 0;
    for (uint32_t id = 0; id < count; id++) {
        if (groups[id].total > 0)
            groups[kept++] = (struct group){id, groups[id].total};
    }
    qsort(groups, kept, sizeof *groups, compare_busiest_first);
    return kept;
}

static void samples_spread(const struct timeline *timeline, const struct stack_source *source,
                           enum grouping grouping, double *const *sums_by_group)
{
    const struct trace *trace = timeline->trace;
    const struct selection selection = timeline->selection;
    const struct buckets buckets = timeline->buckets;
    g_autofree double **sums_by_thread = g_new0(double *, trace->threads.count + 1);
    for (thread_id thread = 0; thread < trace->threads.count; thread++) {
        if (!selection.threads || selection.threads[thread])
            sums_by_thread[thread] = sums_by_group[group_of(trace, grouping, thread)];
    }
    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        struct clipped_sample part;
        if (sums_by_thread[sample->thread] &&
            time_range_clip(selection.range, source, sample, &part))
            buckets_spread(&buckets, part, sums_by_thread[sample->thread]);
    }
}

static void series_add(struct timeline *timeline, const struct source_track *track,
                       struct group group, const double *values)
{
    const struct trace *trace = timeline->trace;
    struct series series = {track->name, .unit = track->unit, track->total_unit,
                            number_value(group.total), values};
    g_autofree char *name = NULL;
    if (track->grouping == BY_PROCESS) {
        series.process = &trace->processes.items[group.id];
        name = process_program_name(series.process);
        series.name = name;
    } else if (track->grouping == BY_THREAD) {
        series.process = trace_process_of(trace, group.id);
        series.thread = &trace->threads.items[group.id];
        series.name = series.thread->name ?: "Thread";
    }
    timeline_add_series(timeline, series);
}

static bool track_fill(struct timeline *timeline, const struct source_track *track,
                       struct result *notes, GError **error)
{
    const struct trace *trace = timeline->trace;
    const struct source_kind *kind = source_kind_built_by(track->build);
    // The options of other tracks must not make it another source.
    struct query plain = {.memo = timeline->query->memo};
    const struct stack_source *source =
        query_recall_source(&plain, kind, timeline->trace, notes, error);
    if (!source || !timeline_select(timeline, error))
        return false;
    if (kind->needs_runtime && !timeline->selection.has_runtime)
        notes->quality.not_recorded = NO_RUNTIME;
    else
        result_describe_source(notes, source);
    if (notes->quality.not_recorded)
        return true;

    size_t most = trace->threads.count + trace->processes.count + 1;
    struct group *groups = arena_new(&notes->arena, struct group, most);
    size_t count = timeline_limit(timeline, groups_rank(timeline, source, track->grouping, groups),
                                  BRIEF_SERIES);
    double **sums = arena_new(&notes->arena, double *, most);
    for (size_t i = 0; i < count; i++)
        sums[groups[i].id] = timeline_sums(timeline, 1, notes);
    samples_spread(timeline, source, track->grouping, sums);
    // Time for each unit of time is a number of threads. Anything else is for each second.
    double unit_ns = source->unit == UNIT_MS ? NS_PER_MS : 1e9;
    for (size_t i = 0; i < count; i++) {
        timeline_scale(timeline, sums[groups[i].id], unit_ns / timeline->buckets.width_ns, NULL);
        series_add(timeline, track, groups[i], sums[groups[i].id]);
    }
    return true;
}

bool cpu_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct source_track track = {cpu_source_build, BY_PROCESS, NULL, "cores", "ms"};
    return track_fill(timeline, &track, notes, error);
}

bool threads_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct source_track track = {cpu_source_build, BY_THREAD, NULL, "cores", "ms"};
    return track_fill(timeline, &track, notes, error);
}

bool alloc_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct source_track track = {alloc_source_build, AS_ONE, "Allocated", "bytes/s",
                                              "bytes"};
    return track_fill(timeline, &track, notes, error);
}

bool contention_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct source_track track = {contention_source_build, AS_ONE, "Waiting for locks",
                                              "threads", "ms"};
    return track_fill(timeline, &track, notes, error);
}

bool exceptions_track_fill(struct timeline *timeline, struct result *notes, GError **error)
{
    static const struct source_track track = {exception_source_build, AS_ONE, "Thrown", "/s",
                                              "count"};
    return track_fill(timeline, &track, notes, error);
}

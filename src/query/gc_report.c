#include "query/gc_report.h"

#include "analysis/gc/collection_pairing.h"

// A runtime sends its events every 100 ms, and one that is killed takes the last with it.
enum {
    STUCK_AFTER_NS = 500 * NS_PER_MS
};

static void report_free(void *state)
{
    struct gc_report *report = state;
    gc_tracker_deinit(&report->tracker);
    finalized_types_deinit(&report->finalized);
    vector_deinit(&report->processes);
    vector_deinit(&report->types);
    vector_deinit(&report->collections);
    id_map_deinit(&report->conditions);
    vector_deinit(&report->condition_texts);
    arena_deinit(&report->arena);
    g_free(report);
}

static bool is_wanted(const struct collection *gc, double generation, double least_pause_ms)
{
    return (isnan(generation) || gc->generation == generation) &&
           (double)gc->pause_ns >= least_pause_ms * NS_PER_MS;
}

bool gc_is_stuck(const struct reported_process *process)
{
    return process->unfinished.duration_ns >= STUCK_AFTER_NS;
}

bool gc_ends_are_doubtful(const struct gc_report *report)
{
    const struct trace_damage *damage = &report->trace->damage;
    return damage_leaves_gaps(damage) || damage->damaged_events > 0;
}

// It has no generation, so a choice of one leaves it out of the time paused.
static void unfinished_add(const struct gc_report *report, struct reported_process *process,
                           double generation, double least_pause_ms)
{
    struct unfinished_pause pause = process->gc->unfinished;
    struct time_range range = report->tracker.range;
    int64_t end_ns = pause.start_ns + pause.duration_ns;
    if (!time_range_touches(range, (double)pause.start_ns, (double)end_ns))
        return;
    process->unfinished = pause;
    if (gc_is_stuck(process) && !gc_ends_are_doubtful(report) && isnan(generation) &&
        (double)pause.duration_ns >= least_pause_ms * NS_PER_MS)
        process->paused_ms += span_in_range_ns(range, pause.start_ns, end_ns) / NS_PER_MS;
}

static void process_add(struct gc_report *report, const struct query *query, process_id id,
                        const struct gc_process *found)
{
    struct time_range range = query_range(query);
    double generation = query_number(query, "generation", NAN);
    double least_pause_ms = query_number(query, "min-pause", -INFINITY);
    double start_ns = fmax((double)found->start_ns, range.from_ns);
    double end_ns = fmin((double)found->end_ns, range.to_ns);
    struct reported_process process = {id, &report->trace->processes.items[id], found,
                                       report->collections.count};
    process.collecting_cpu_ms = found->has_cpu_samples ? 0 : NAN;
    for (size_t i = 0; i < found->collections.count; i++) {
        const struct collection *gc = &found->collections.items[i];
        bool starts_in_range =
            time_range_touches(range, (double)gc->pause_start_ns, (double)gc->pause_start_ns);
        if (!collection_is_complete(gc)) {
            process.incomplete_count += starts_in_range;
        } else if (is_wanted(gc, generation, least_pause_ms)) {
            process.paused_ms += gc->pause_in_range_ns / NS_PER_MS;
            process.collecting_cpu_ms += gc->cpu_in_range_ms;
            if (starts_in_range)
                vector_push(&report->collections, gc);
        }
    }
    unfinished_add(report, &process, generation, least_pause_ms);
    process.count = report->collections.count - process.first;
    process.duration_ms = fmax(end_ns - start_ns, 0) / NS_PER_MS;
    process.totals =
        gc_totals_of(report->collections.items + process.first, process.count, ALL_GENERATIONS);
    vector_push(&report->processes, process);
}

bool gc_report_build(const struct query *query, struct trace *trace, struct result *result,
                     struct gc_report **built, GError **error)
{
    struct gc_report *report = *built = result->state = g_new0(struct gc_report, 1);
    result->free_state = report_free;
    report->trace = trace;
    report->tracker = (struct gc_tracker){trace, query_range(query)};
    report->finalized = (struct finalized_types){trace, query_range(query)};
    vector_reserve(&report->collections, 1);

    g_auto(scan) pass = {trace};
    gc_tracker_add_to(&report->tracker, &pass);
    finalized_types_add_to(&report->finalized, &pass);
    const bool *threads = NULL;
    if (!scan_run(&pass, error) || !query_threads(query, trace, result, &threads, error))
        return false;
    gc_tracker_finish(&report->tracker);
    report->has_runtime = threads_have_runtime(trace, threads);

    g_autofree bool *is_selected = g_new0(bool, trace->processes.count + 1);
    for (size_t i = 0; i < trace->threads.count; i++)
        is_selected[trace->threads.items[i].process] |= !threads || threads[i];
    for (process_id id = 0; id < trace->processes.count; id++) {
        const struct gc_process *found = gc_tracker_process(&report->tracker, id);
        if (found && is_selected[id])
            process_add(report, query, id, found);
    }
    for (size_t i = 0; i < report->finalized.types.count; i++) {
        const struct finalized_type *type = &report->finalized.types.items[i];
        if (finalized_count(type) > 0 && is_selected[type->process])
            vector_push(&report->types, type);
    }
    return true;
}

bool gc_collections_are_recorded(const struct gc_report *report)
{
    return report->processes.count > 0 ||
           (report->has_runtime && report->trace->recorded & RECORDED_GC);
}

// The runtime logs them at the same level as allocation ticks.
bool gc_finalized_are_recorded(const struct gc_report *report)
{
    const struct trace *trace = report->trace;
    return trace->recorded & RECORDED_ALLOCATIONS ||
           trace_has_events(trace, &clr_allocation_tick_layout) ||
           trace_has_events(trace, &clr_gc_finalize_object_layout) ||
           trace_has_events(trace, &private_gc_finalize_object_layout);
}

// They come from the provider that also logs the start of each background collection.
bool gc_waits_are_recorded(const struct gc_report *report)
{
    for (size_t p = 0; p < report->processes.count; p++) {
        const struct gc_process *found = report->processes.items[p].gc;
        for (size_t i = 0; !found->has_private_events && i < found->collections.count; i++) {
            if (found->collections.items[i].kind != COLLECTION_BLOCKING)
                return false;
        }
    }
    return true;
}

void gc_columns_add(const struct gc_report *report, struct result *table,
                    const struct column *columns, size_t count)
{
    result_add_columns(table, columns, count);
    if (report->processes.count < 2)
        table->columns.items[0].title = NULL;
}

const char *gc_reason_name(uint32_t reason)
{
    return value_name(&gc_reason_names, reason) ?: "Unknown";
}

struct value gc_basis_value(enum allocation_basis basis)
{
    static const char *const names[] = {NULL, "measured", "estimated", "lower bound"};
    return text_value(names[basis]);
}

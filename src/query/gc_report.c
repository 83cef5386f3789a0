#include "query/gc_report.h"

// A runtime sends its events every 100 ms, and one that is killed takes the last with it.
enum {
    STUCK_AFTER_NS = 500 * NS_PER_MS
};

struct gc_log {
    struct gc_tracker tracker;
    struct finalized_types finalized;
};

static void log_free(void *value)
{
    struct gc_log *log = value;
    gc_tracker_deinit(&log->tracker);
    finalized_types_deinit(&log->finalized);
    g_free(log);
}

static bool log_build(const void *only_range, struct trace *trace, void **value, size_t *size_bytes,
                      GError **error)
{
    struct gc_log *log = *value = g_new(struct gc_log, 1);
    *log = (struct gc_log){{trace, only_range}, {trace, only_range}};
    g_auto(scan) pass = {trace};
    gc_tracker_add_to(&log->tracker, &pass);
    finalized_types_add_to(&log->finalized, &pass);
    if (!scan_run(&pass, error))
        return false;
    gc_tracker_finish(&log->tracker);
    *size_bytes = gc_tracker_size_bytes(&log->tracker);
    for (size_t i = 0; i < log->finalized.types.count; i++)
        *size_bytes += dated_sum_size_bytes(&log->finalized.types.items[i].public_count) +
                       dated_sum_size_bytes(&log->finalized.types.items[i].private_count);
    return true;
}

static void report_free(void *state)
{
    struct gc_report *report = state;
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

bool gc_stuck_time_counts(const struct gc_report *report, const struct reported_process *process)
{
    return gc_is_stuck(process) && !gc_ends_are_doubtful(report);
}

static double span_in_range_ms(struct time_range range, int64_t start_ns, int64_t end_ns)
{
    return fmax(fmin((double)end_ns, range.to_ns) - fmax((double)start_ns, range.from_ns), 0) /
           NS_PER_MS;
}

// It has no generation, so a choice of one leaves it out of the time paused.
static void unfinished_add(const struct gc_report *report, struct reported_process *process,
                           double generation, double least_pause_ms)
{
    struct unfinished_pause pause = process->gc->unfinished;
    struct time_range range = report->range;
    int64_t end_ns = pause.start_ns + pause.duration_ns;
    if (!time_range_touches(range, (double)pause.start_ns, (double)end_ns))
        return;
    process->unfinished = pause;
    if (gc_stuck_time_counts(report, process) && isnan(generation) &&
        (double)pause.duration_ns >= least_pause_ms * NS_PER_MS)
        process->paused_ms += span_in_range_ms(range, pause.start_ns, end_ns);
}

static uint64_t missing_count(const struct gc_process *found, struct time_range range)
{
    uint64_t count = 0;
    for (size_t i = 0; i < found->gaps.count; i++) {
        struct gc_gap gap = found->gaps.items[i];
        if ((double)gap.since_ns < range.to_ns && (double)gap.until_ns > range.from_ns)
            count += gap.missing_count;
    }
    return count;
}

static void process_add(struct gc_report *report, const struct query *query, process_id id,
                        const struct gc_process *found)
{
    struct time_range range = report->range;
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
            process.collecting_cpu_ms += dated_sum_within(&gc->sampled_ms, range);
            if (starts_in_range)
                vector_push(&report->collections, gc);
        }
    }
    for (size_t i = 0; i < found->pauses.count; i++) {
        struct gc_pause pause = found->pauses.items[i];
        const struct collection *gc = &found->collections.items[pause.collection];
        if (collection_is_complete(gc) && is_wanted(gc, generation, least_pause_ms))
            process.paused_ms += span_in_range_ms(range, pause.start_ns, pause.end_ns);
    }
    process.missing_count = missing_count(found, range);
    process.other_pause_ms = dated_sum_within(&found->other_pause_ns, range) / NS_PER_MS;
    process.cpu_ms = dated_sum_within(&found->cpu_ms, range);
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
    report->range = query_range(query);
    vector_reserve(&report->collections, 1);

    static const struct memo_kind logs = {"gc", log_build, log_free};
    const struct gc_log *log =
        query_recall(query, &logs, "", query->memo ? NULL : &report->range, trace, result, error);
    struct selection selection;
    if (!log || !query_selection(query, trace, result, &selection, error))
        return false;
    report->has_runtime = selection.has_runtime;
    for (process_id id = 0; id < trace->processes.count; id++) {
        const struct gc_process *found = gc_tracker_process(&log->tracker, id);
        if (found && selection.processes[id])
            process_add(report, query, id, found);
    }
    for (size_t i = 0; i < log->finalized.types.count; i++) {
        const struct finalized_type *type = &log->finalized.types.items[i];
        if (selection.processes[type->process] && finalized_count(type, report->range) > 0)
            vector_push(&report->types, type);
    }
    return true;
}

const char *gc_absence_reason(const struct gc_report *report)
{
    return report->has_runtime ? "No GC events were recorded. For a .NET program, `perfglass run "
                                 "--profile gc-collect -- COMMAND` records them."
                               : NO_RUNTIME;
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

// The summary of the `gc` view, and its notes.
#include "query/gc_report.h"

#include <inttypes.h>

static const char *plural(uint64_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

static void unfinished_describe(const struct gc_report *report, struct result *result,
                                bool is_recorded)
{
    int64_t longest_ns = 0;
    const char *title = NULL;
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct reported_process *process = &report->processes.items[i];
        struct unfinished_pause pause = process->unfinished;
        longest_ns = MAX(longest_ns, pause.duration_ns);
        if (!gc_is_stuck(process))
            continue;
        title = "Unfinished pause";
        const char *state =
            gc_ends_are_doubtful(report)
                ? "That is uncertain: events were lost, and its end may be among them."
            : pause.has_stopped_all
                ? "All its threads had stopped."
                : "Not all its threads had stopped, so the collector was still waiting for one.";
        result_add_note(result,
                        arena_printf(&result->arena,
                                     "The recording of process %" PRIu64
                                     " ends %.1f ms into a GC pause that began at %.3f ms. %s",
                                     process->process->pid, (double)pause.duration_ns / NS_PER_MS,
                                     (double)pause.start_ns / NS_PER_MS, state));
    }
    result_add_fact(result, "unfinished_pause_ms", title, COLUMN_MS,
                    is_recorded ? ms_value(longest_ns) : NOT_RECORDED);
}

static void gaps_describe(const struct gc_report *report, struct result *result, bool is_recorded)
{
    uint64_t incomplete = 0, missing = 0;
    for (size_t i = 0; i < report->processes.count; i++) {
        incomplete += report->processes.items[i].incomplete_count;
        missing += report->processes.items[i].missing_count;
    }
    result_add_fact(result, "incomplete", NULL, COLUMN_COUNT,
                    is_recorded ? integer_value(incomplete) : NOT_RECORDED);
    result_add_fact(result, "missing", NULL, COLUMN_COUNT,
                    is_recorded ? integer_value(missing) : NOT_RECORDED);
    if (incomplete > 0)
        result_add_note(result, arena_printf(&result->arena,
                                             "%" PRIu64 " %s left out, since the trace holds only "
                                             "part of %s.",
                                             incomplete,
                                             plural(incomplete, "collection is", "collections are"),
                                             plural(incomplete, "it", "each")));
    if (missing > 0)
        result_add_note(
            result, arena_printf(&result->arena,
                                 "The numbers skip %" PRIu64 " %s of which the trace has no start.",
                                 missing, plural(missing, "collection", "collections")));
}

static void allocation_describe(const struct gc_report *report, struct result *result)
{
    size_t unknown = 0, at_least = 0, estimated = 0;
    for (size_t i = 0; i < report->collections.count; i++) {
        const struct collection *gc = report->collections.items[i];
        unknown += gc->allocation_basis == ALLOCATION_UNKNOWN;
        at_least += gc->allocation_basis == ALLOCATION_AT_LEAST;
        estimated += gc->allocation_basis == ALLOCATION_ESTIMATED;
    }
    enum allocation_basis weakest = unknown == report->collections.count ? ALLOCATION_UNKNOWN
                                    : unknown + at_least > 0             ? ALLOCATION_AT_LEAST
                                    : estimated > 0                      ? ALLOCATION_ESTIMATED
                                                                         : ALLOCATION_MEASURED;
    result_add_fact(result, "allocation_basis", NULL, COLUMN_TEXT, gc_basis_value(weakest));
    result->quality.is_estimated = estimated > 0;
    if (unknown > 0)
        result_add_note(result, arena_printf(&result->arena,
                                             "The trace does not tell what was allocated before "
                                             "%zu of the collections.",
                                             unknown));
    if (at_least > 0)
        result_add_note(result, "Allocation is a lower bound: background collections hide some of "
                                "it. `perfglass run` with its default profile records the rest.");
    if (estimated > 0)
        result_add_note(
            result, arena_printf(&result->arena,
                                 "Allocation is estimated from samples for %zu of the collections.",
                                 estimated));
}

void gc_finalized_describe(const struct gc_report *report, struct result *result)
{
    for (size_t i = 0; i < report->types.count; i++) {
        if (!report->types.items[i]->name) {
            result_add_note(result,
                            "The names of finalized types need the runtime's keywords Type "
                            "and GCHeapAndTypeNames (0x1080000). `perfglass run` records them.");
            return;
        }
    }
}

void gc_advice_add(const struct gc_report *report, struct result *result)
{
    size_t full = 0, for_large = 0;
    double large_bytes = 0, pinned_bytes = 0;
    for (size_t i = 0; i < report->collections.count; i++) {
        const struct collection *gc = report->collections.items[i];
        full += gc->generation == GENERATION_2;
        for_large += gc->generation == GENERATION_2 &&
                     (gc->reason == REASON_ALLOC_LARGE || gc->reason == REASON_OUT_OF_SPACE_LARGE);
        large_bytes += fmax(gc->allocated_bytes[HEAP_LARGE], 0); // which passes over NAN
        pinned_bytes += fmax(gc->allocated_bytes[HEAP_PINNED], 0);
    }
    if (report->collections.count > 0 && isnan(report->collections.items[0]->cpu_ms))
        result_add_note(result, "GC CPU needs the kernel's CPU samples, which were not recorded; "
                                "`perfglass run --profile gc --sampler kernel` takes them.");
    // The runtime gives the same reasons for both heaps.
    bool is_pinned = pinned_bytes > large_bytes;
    if (2 * for_large > full)
        result_add_note(
            result, arena_printf(&result->arena,
                                 "%s objects triggered %zu of %zu gen 2 collections. To see who "
                                 "allocates them: `perfglass stacks FILE --source alloc%s`.",
                                 is_pinned ? "Pinned" : "Large", for_large, full,
                                 is_pinned ? "" : " --view callers --focus LargeObject"));
}

// A share of one process's time, and a size of one heap, mean nothing for several together.
static void process_facts_add(const struct gc_report *report, struct result *result)
{
    bool is_one = report->processes.count == 1;
    const struct reported_process none = {0}, *process = is_one ? report->processes.items : &none;
    const struct gc_totals *totals = &process->totals;
    const struct fact facts[] = {
        {{"duration_ms", NULL, COLUMN_MS}, number_value(process->duration_ms)},
        {{"pause_percent", "Time paused", COLUMN_PERCENT},
         number_value(100 * process->paused_ms / process->duration_ms)},
        {{"peak_bytes", "Peak heap", COLUMN_MEGABYTES}, total_value(totals, totals->peak_bytes)},
        {{"allocation_mb_per_s", "Allocated MB/s", COLUMN_COUNT},
         totals->count > 0 ? ratio_value(totals->allocated_bytes / 1000, totals->allocation_ms)
                           : UNDEFINED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        result_add_fact(result, facts[i].column.name, is_one ? facts[i].column.title : NULL,
                        facts[i].column.type, is_one ? facts[i].value : UNDEFINED);
}

void gc_summary_add(const struct gc_report *report, struct result *result)
{
    bool is_recorded = gc_collections_are_recorded(report);
    struct gc_totals totals =
        gc_totals_of(report->collections.items, report->collections.count, ALL_GENERATIONS);
    double other_pause_ms = 0, process_cpu_ms = 0, collecting_cpu_ms = NAN;
    for (size_t i = 0; i < report->processes.count; i++) {
        const struct reported_process *process = &report->processes.items[i];
        other_pause_ms += process->other_pause_ms;
        process_cpu_ms += process->cpu_ms;
        if (process->gc->has_cpu_samples)
            collecting_cpu_ms = fmax(collecting_cpu_ms, 0) + process->collecting_cpu_ms;
    }
    bool has_any = totals.count > 0;
    const struct fact facts[] = {
        {{"count", "Collections", COLUMN_COUNT}, integer_value(totals.count)},
        {{"total_pause_ms", "Total pause", COLUMN_MS}, number_value(totals.pause_ms)},
        {{"max_pause_ms", has_any ? "Longest" : NULL, COLUMN_MS},
         number_value(totals.max_pause_ms)},
        {{"other_pause_ms", other_pause_ms >= 1 ? "Other GC pauses" : NULL, COLUMN_MS},
         number_value(other_pause_ms)},
        {{"cpu_ms", has_any ? "GC CPU" : NULL, COLUMN_MS}, total_value(&totals, totals.cpu_ms)},
        {{"cpu_percent", !isnan(totals.cpu_ms) || collecting_cpu_ms > 0 ? "Share of CPU" : NULL,
          COLUMN_PERCENT},
         ratio_value(100 * collecting_cpu_ms, process_cpu_ms)},
        {{"cpu_ms_per_allocated_mb", NULL, COLUMN_MS},
         ratio_value(totals.cpu_ms, totals.allocated_bytes / 1e6)},
        {{"allocated_bytes", has_any ? "Allocated" : NULL, COLUMN_MEGABYTES},
         total_value(&totals, totals.allocated_bytes)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        result_add_fact(result, facts[i].column.name, facts[i].column.title, facts[i].column.type,
                        is_recorded ? facts[i].value : NOT_RECORDED);
    process_facts_add(report, result);

    if (!is_recorded)
        result->quality.not_recorded = gc_absence_reason(report);
    unfinished_describe(report, result, is_recorded);
    gaps_describe(report, result, is_recorded);
    allocation_describe(report, result);
}

// Requests for each interval of time, beside what their processes were doing.
#include "query/requests_report.h"

#include "query/intervals.h"

struct interval_totals {
    latency_list latencies;
    uint64_t started, count, collections, full_collections, contentions;
    uint64_t workers, starvations, blockings;
    int64_t pause_ns;
    bool has_workers; // some event has told their number
};

struct timetable {
    const struct requests_report *report;
    struct intervals intervals;
    struct interval_totals *totals;
    int64_t *busy_ns, *cpu_ns, *contention_ns;
    int64_t watched_ns; // from which requests could be seen
    bool has_cpu, has_collections, has_pool, has_workers;
};

static bool serves(const struct requests_report *report, thread_id thread)
{
    return report->serves[report->trace->threads.items[thread].process];
}

// A moment outside the range goes to a spare entry at the end.
static struct interval_totals *totals_at(const struct timetable *table, int64_t time_ns)
{
    bool is_inside =
        table->intervals.count > 0 &&
        time_range_touches(table->report->selection.range, (double)time_ns, (double)time_ns);
    return &table->totals[is_inside ? intervals_index(&table->intervals, time_ns)
                                    : table->intervals.count];
}

int64_t requests_unseen_until_ns(const struct requests_report *report)
{
    int64_t until_ns = INT64_MAX;
    for (size_t i = 0; i < report->trace->processes.count; i++) {
        const struct process *process = &report->trace->processes.items[i];
        if (report->serves[i])
            until_ns =
                MIN(until_ns,
                    process->runtime_start_ns > process->start_ns ? process->runtime_start_ns : 0);
    }
    return until_ns == INT64_MAX ? 0 : until_ns;
}

static void requests_add(struct timetable *table)
{
    const struct requests_report *report = table->report;
    for (size_t i = 0; i < report->chosen.count; i++) {
        const struct request *request = &report->log->requests.all.items[report->chosen.items[i]];
        const struct activity *activity = request->activity;
        totals_at(table, activity->start_ns)->started += activity->has_start;
        struct interval_totals *at_end = totals_at(table, activity->stop_ns);
        at_end->count += activity->has_stop;
        if (activity->has_start && activity->has_stop)
            vector_push(&at_end->latencies, request_duration_ns(request));
        if ((activity->has_start && activity->has_stop) ||
            !damage_leaves_gaps(&report->trace->damage))
            intervals_spread(&table->intervals,
                             (struct time_span){activity->start_ns, activity->stop_ns},
                             table->busy_ns);
    }
}

static void cpu_add(struct timetable *table, struct result *result)
{
    const struct stack_source *cpu = table->report->log->cpu;
    table->has_cpu = !cpu->not_recorded;
    if (table->has_cpu && cpu->estimate) {
        result->quality.is_estimated = true;
        result_add_note(result, "CPU time is estimated from the runtime's sampler.");
    }
    for (size_t i = 0; i < cpu->samples.count; i++) {
        const struct sample *sample = &cpu->samples.items[i];
        struct time_span span = {sample->time_ns,
                                 sample->time_ns + llround(sample->metric * NS_PER_MS)};
        if (serves(table->report, sample->thread))
            intervals_spread(&table->intervals, span, table->cpu_ns);
    }
}

static void collections_add(struct timetable *table)
{
    const struct requests_report *report = table->report;
    table->has_collections =
        report->selection.has_runtime && pause_log_is_recorded(&report->log->study.labels.pauses);
    for (process_id id = 0; id < report->trace->processes.count; id++) {
        const struct gc_process *process =
            report->serves[id] ? gc_tracker_process(&report->log->collections, id) : NULL;
        for (size_t i = 0; process && i < process->collections.count; i++) {
            const struct collection *gc = &process->collections.items[i];
            struct interval_totals *totals = totals_at(table, gc->pause_start_ns);
            totals->collections += collection_is_complete(gc);
            totals->full_collections +=
                collection_is_complete(gc) && gc->generation == GENERATION_2;
        }
        for (size_t i = 0; process && i < table->intervals.count; i++) {
            struct time_span span = intervals_span(&table->intervals, i);
            table->totals[i].pause_ns += pause_log_overlap_ns(&report->log->study.labels.pauses, id,
                                                              span.from_ns, span.to_ns);
        }
    }
}

static void contentions_add(struct timetable *table)
{
    const wait_list *waits = &table->report->log->study.labels.waits.locks;
    for (size_t i = 0; i < waits->count; i++) {
        const struct wait *wait = &waits->items[i];
        if (serves(table->report, wait->thread)) {
            totals_at(table, wait->start_ns)->contentions++;
            intervals_spread(&table->intervals,
                             (struct time_span){wait->start_ns, wait->start_ns + wait->duration_ns},
                             table->contention_ns);
        }
    }
}

// An interval has the most workers that there were in it.
static void pool_add(struct timetable *table)
{
    const struct requests_report *report = table->report;
    g_autofree uint32_t *counts = g_new0(uint32_t, report->trace->processes.count + 1);
    uint64_t workers = 0;
    size_t next = 0;
    for (size_t i = 0; i < table->intervals.count; i++) {
        struct time_span span = intervals_span(&table->intervals, i);
        struct interval_totals *totals = &table->totals[i];
        totals->workers = workers;
        for (; next < report->log->pool.changes.count &&
               report->log->pool.changes.items[next].time_ns < span.to_ns;
             next++) {
            const struct pool_change *change = &report->log->pool.changes.items[next];
            uint32_t *count = &counts[report->trace->threads.items[change->thread].process];
            if (!serves(report, change->thread))
                continue;
            totals_at(table, change->time_ns)->starvations += change->is_starvation;
            totals_at(table, change->time_ns)->blockings += change->is_blocking;
            if (change->worker_count != NO_ID) {
                workers = workers + change->worker_count - *count;
                *count = change->worker_count;
                totals->workers =
                    change->time_ns < span.from_ns ? workers : MAX(totals->workers, workers);
                table->has_workers = true;
            }
            table->has_pool = true;
        }
        totals->has_workers = table->has_workers;
    }
}

static struct value if_recorded(bool is_recorded, struct value value)
{
    return is_recorded ? value : NOT_RECORDED;
}

static const struct column first_columns[] = {
    {"from_ms", "From", COLUMN_TIME},        {"to_ms", NULL, COLUMN_TIME},
    {"started", NULL, COLUMN_COUNT},         {"count", "Ended", COLUMN_COUNT, 6},
    {"per_second", "Per s", COLUMN_MEASURE}, {"in_progress", "Open", COLUMN_MEASURE, 4},
};

static const struct column last_columns[] = {
    {"cpu_ms", "CPU ms", COLUMN_MS, 1},
    {"gcs", "GCs", COLUMN_COUNT, 2},
    {"gen2_gcs", "Gen 2", COLUMN_COUNT, 4},
    {"gc_pause_ms", "GC ms", COLUMN_MS, 1},
    {"contentions", "Lock waits", COLUMN_COUNT, 4},
    {"contention_ms", "Lock ms", COLUMN_MS, 1},
    {"pool_threads", "Pool", COLUMN_COUNT, 1},
    {"starvations", "Starved", COLUMN_COUNT, 1},
    {"blocked_on_tasks", NULL, COLUMN_COUNT},
};

static void row_add(const struct timetable *table, size_t index, struct result *rows)
{
    struct interval_totals *totals = &table->totals[index];
    struct time_span span = intervals_span(&table->intervals, index);
    double length_ns = (double)(span.to_ns - MAX(span.from_ns, table->watched_ns));
    bool has_requests = table->report->has_requests && length_ns > 0;
    bool has_locks = table->report->selection.has_runtime &&
                     wait_log_has_locks(&table->report->log->study.labels.waits);
    struct value latencies[LATENCY_COLUMNS];
    latencies_describe(&totals->latencies, latencies);
    result_add_row(
        rows, ms_value(span.from_ns), ms_value(span.to_ns),
        if_recorded(has_requests, integer_value(totals->started)),
        if_recorded(has_requests, integer_value(totals->count)),
        if_recorded(has_requests, number_value((double)totals->count * 1e9 / length_ns)),
        if_recorded(has_requests,
                    number_value(round(100 * (double)table->busy_ns[index] / length_ns) / 100)),
        latencies[0], latencies[1], latencies[2], latencies[3], latencies[4],
        if_recorded(table->has_cpu, ms_value(table->cpu_ns[index])),
        if_recorded(table->has_collections, integer_value(totals->collections)),
        if_recorded(table->has_collections, integer_value(totals->full_collections)),
        if_recorded(table->has_collections, ms_value(totals->pause_ns)),
        if_recorded(has_locks, integer_value(totals->contentions)),
        if_recorded(has_locks, ms_value(table->contention_ns[index])),
        if_recorded(totals->has_workers, integer_value(totals->workers)),
        if_recorded(table->has_pool, integer_value(totals->starvations)),
        if_recorded(table->has_pool, integer_value(totals->blockings)));
}

bool requests_intervals_fill(const struct query *query, const struct requests_report *report,
                             struct result *rows, struct result *result, GError **error)
{
    struct timetable table = {report};
    if (!intervals_init(&table.intervals, query, report->trace, error))
        return false;
    table.watched_ns = requests_unseen_until_ns(report);
    size_t count = table.intervals.count;
    table.totals = arena_new(&result->arena, struct interval_totals, count + 1);
    table.busy_ns = arena_new(&result->arena, int64_t, count + 1);
    table.cpu_ns = arena_new(&result->arena, int64_t, count + 1);
    table.contention_ns = arena_new(&result->arena, int64_t, count + 1);
    requests_add(&table);
    cpu_add(&table, result);
    collections_add(&table);
    contentions_add(&table);
    pool_add(&table);

    result_add_columns(rows, first_columns, G_N_ELEMENTS(first_columns));
    result_add_columns(rows, latency_columns, LATENCY_COLUMNS);
    result_add_columns(rows, last_columns, G_N_ELEMENTS(last_columns));
    uint64_t workers = 0, starvations = 0;
    for (size_t i = 0; i < count; i++) {
        row_add(&table, i, rows);
        workers = MAX(workers, table.totals[i].workers);
        starvations += table.totals[i].starvations;
    }
    for (size_t i = 0; i <= count; i++)
        vector_deinit(&table.totals[i].latencies);
    const struct fact facts[] = {
        {{"pool_threads", "Most pool threads", COLUMN_COUNT}, integer_value(workers)},
        {{"starvations", "Pool starved", COLUMN_COUNT}, integer_value(starvations)},
    };
    result_add_facts(result, &facts[0], 1, table.has_workers);
    result_add_facts(result, &facts[1], 1, table.has_pool);
    if (starvations > 0)
        result_add_note(
            result,
            "The thread pool ran short of threads because its workers were blocked. Requests then "
            "wait in its queue before they are seen, so clients may have waited longer than shown. "
            "`perfglass stacks FILE --source wait --view tree` shows where the workers blocked.");
    return true;
}

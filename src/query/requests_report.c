#include "query/requests_report.h"

#include "analysis/stacks/pattern.h"
#include "analysis/tasks/request_spans.h"
#include "analysis/tasks/task_events.h"

#include <inttypes.h>

const struct column latency_columns[LATENCY_COLUMNS] = {
    {"mean_ms", "Mean", COLUMN_MS, 7}, {"p50_ms", "p50", COLUMN_MS, 1},
    {"p95_ms", "p95", COLUMN_MS, 6},   {"p99_ms", "p99", COLUMN_MS, 2},
    {"max_ms", "Max", COLUMN_MS},
};

static int compare_latencies(const void *left, const void *right)
{
    return compare_values(*(const int64_t *)left, *(const int64_t *)right);
}

void latencies_describe(latency_list *latencies, struct value values[LATENCY_COLUMNS])
{
    static const unsigned percents[LATENCY_COLUMNS] = {0, 50, 95, 99, 100};
    vector_sort(latencies, compare_latencies);
    size_t count = latencies->count;
    double sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += (double)latencies->items[i];
    values[0] = number_value(sum_ns / (double)count / NS_PER_MS);
    // By nearest rank, so that each is the latency of some request.
    for (size_t i = 1; i < LATENCY_COLUMNS; i++)
        values[i] = count > 0 ? ms_value(latencies->items[(count * percents[i] + 99) / 100 - 1])
                              : UNDEFINED;
}

bool request_ends_in_range(const struct requests_report *report, const struct request *request)
{
    double stop_ns = (double)request->activity->stop_ns;
    return request->activity->has_stop &&
           time_range_touches(report->selection.range, stop_ns, stop_ns);
}

static void report_free(void *state)
{
    struct requests_report *report = state;
    time_study_deinit(&report->study);
    stack_table_deinit(&report->table);
    gc_tracker_deinit(&report->collections);
    pool_log_deinit(&report->pool);
    requests_deinit(&report->requests);
    vector_deinit(&report->chosen);
}

static void on_piece(void *state, const struct request_span *piece)
{
    struct request_times *times = state;
    enum span_kind kind = piece->span.kind == SPAN_GC_PAUSE ? SPAN_BLOCKED : piece->span.kind;
    times[piece->request].ns[kind] += piece->span.end_ns - piece->span.start_ns;
}

static void times_sum(struct requests_report *report, struct arena *arena)
{
    struct time_study *study = &report->study;
    if (!study->spans.has_switches || study->activities.evidence == EVIDENCE_TASKS)
        return;
    time_study_finish_spans(study);
    report->times = arena_new(arena, struct request_times, report->requests.all.count + 1);
    request_spans_each(&report->requests, &study->tasks, &study->spans, on_piece, report->times);
}

static bool requests_choose(struct requests_report *report, const char *route, GError **error)
{
    const struct intern_table *routes = &report->requests.routes;
    g_autoptr(pattern) wanted = NULL;
    if (route && !pattern_new(route, &wanted, error))
        return false;
    g_autofree bool *matches = g_new0(bool, routes->values.count + 1);
    for (uint32_t i = 0; i < routes->values.count; i++) {
        matches[i] = !route || strcmp(route, interned_text(routes, i)) == 0;
        if (!matches[i] && !pattern_match(wanted, interned_text(routes, i), &matches[i], error))
            return false;
    }
    for (uint32_t i = 0; i < report->requests.all.count; i++) {
        const struct request *request = &report->requests.all.items[i];
        const struct activity *activity = request->activity;
        if (matches[request->route] && selection_touches(&report->selection, activity->thread,
                                                         activity->start_ns, activity->stop_ns))
            vector_push(&report->chosen, i);
    }
    return true;
}

// A load generator in the same trace must not add its CPU time to the service's.
static void servers_find(struct requests_report *report, struct arena *arena)
{
    const struct trace *trace = report->trace;
    const bool *selected = report->selection.threads;
    report->serves = arena_new(arena, bool, trace->processes.count + 1);
    for (size_t i = 0; !selected && i < report->requests.all.count; i++)
        report
            ->serves[trace->threads.items[report->requests.all.items[i].activity->thread].process] =
            true;
    for (size_t i = 0; i < trace->threads.count; i++)
        report->serves[trace->threads.items[i].process] |=
            selected ? selected[i] : report->requests.all.count == 0;
}

static const char *missing_reason(const struct requests_report *report, struct arena *arena)
{
    const struct activity_log *log = &report->study.activities;
    if (!report->selection.has_runtime)
        return NO_RUNTIME;
    uint64_t unpaired = 0;
    for (size_t i = 0; i < log->kinds.count; i++)
        unpaired += report->requests.is_chosen[i] ? log->kinds.items[i].unpaired_count : 0;
    if (unpaired > 0)
        return arena_printf(
            arena,
            "%" PRIu64 " requests overlap and have no activity ids, so their starts and stops "
            "cannot be paired and they are left out. `perfglass run` records the ids, as does "
            "dotnet-trace with `--providers " TASKS_PROVIDER ":0x80`.",
            unpaired);
    return report->requests.all.count == 0 && !(report->trace->recorded & RECORDED_REQUESTS)
               ? NO_REQUEST_EVENTS
               : NULL;
}

bool requests_report_build(const struct query *query, struct trace *trace, struct result *result,
                           struct requests_report **built, GError **error)
{
    struct requests_report *report = arena_new(&result->arena, struct requests_report, 1);
    *built = result->state = report;
    result->free_state = report_free;
    report->trace = trace;
    report->collections = (struct gc_tracker){trace, OPEN_RANGE};
    time_study_begin(&report->study, trace, true);
    gc_tracker_add_to(&report->collections, &report->study.scan);
    pool_log_add_to(&report->pool, &report->study.scan);
    if (!time_study_run(&report->study, &report->table, error) ||
        !query_selection(query, trace, result, &report->selection, error) ||
        !requests_init(&report->requests, &report->study.activities, query_text(query, "activity"),
                       error) ||
        !requests_choose(report, query_text(query, "route"), error))
        return false;
    report->not_recorded = missing_reason(report, &result->arena);
    report->has_requests = report->chosen.count > 0 || !report->not_recorded;
    gc_tracker_finish(&report->collections);
    times_sum(report, &result->arena);
    servers_find(report, &result->arena);
    return true;
}

#include "query/requests_report.h"

#include "analysis/stacks/pattern.h"
#include "base/percentile.h"

const struct column latency_columns[LATENCY_COLUMNS] = {
    {"mean_ms", "Mean", COLUMN_MS, 7}, {"p50_ms", "p50", COLUMN_MS, 1},
    {"p95_ms", "p95", COLUMN_MS, 6},   {"p99_ms", "p99", COLUMN_MS, 2},
    {"max_ms", "Max", COLUMN_MS},
};

void latencies_describe(latency_list *latencies, struct value values[LATENCY_COLUMNS])
{
    static const unsigned percents[LATENCY_COLUMNS - 1] = {50, 95, 99, 100};
    size_t count = latencies->count;
    double sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += (double)latencies->items[i];
    values[0] = number_value(sum_ns / (double)count / NS_PER_MS);
    int64_t found_ns[G_N_ELEMENTS(percents)];
    if (count > 0)
        percentiles_select(latencies->items, count, percents, G_N_ELEMENTS(percents), found_ns);
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++)
        values[i + 1] = count > 0 ? ms_value(found_ns[i]) : UNDEFINED;
}

static bool requests_choose(struct requests_report *report, const char *route, struct arena *arena,
                            GError **error)
{
    const struct intern_table *routes = &report->log->requests.routes;
    g_autoptr(pattern) wanted = NULL;
    if (route && !pattern_new(route, &wanted, error))
        return false;
    g_autofree bool *matches = g_new0(bool, routes->values.count + 1);
    for (uint32_t i = 0; i < routes->values.count; i++) {
        matches[i] = !route || strcmp(route, interned_text(routes, i)) == 0;
        if (!matches[i] && !pattern_match(wanted, interned_text(routes, i), &matches[i], error))
            return false;
    }
    const struct requests_log *log = report->log;
    report->chosen.items = arena_new(arena, uint32_t, log->requests.all.count + 1);
    for (size_t i = 0;
         (i = requests_skip_to(log, i, report->selection.range)) < log->requests.all.count; i++) {
        const struct request *request = &log->requests.all.items[i];
        const struct activity *activity = request->activity;
        if (matches[request->route] && selection_touches(&report->selection, activity->thread,
                                                         activity->start_ns, activity->stop_ns))
            report->chosen.items[report->chosen.count++] = (uint32_t)i;
    }
    return true;
}

// A load generator in the same trace must not add its CPU time to the service's.
static void servers_find(struct requests_report *report)
{
    const struct requests_log *log = report->log;
    bool is_selected = report->selection.threads || log->requests.all.count == 0;
    report->serves = is_selected ? report->selection.processes : log->has_requests;
}

bool requests_report_build(const struct query *query, struct trace *trace, struct result *result,
                           struct requests_report **built, GError **error)
{
    struct requests_report *report = arena_new(&result->arena, struct requests_report, 1);
    *built = report;
    report->trace = trace;
    report->log = query_recall_requests(query, REQUESTS_EXPLAINED, trace, result, error);
    if (!report->log || !query_selection(query, trace, result, &report->selection, error) ||
        !requests_choose(report, query_text(query, "route"), &result->arena, error))
        return false;
    report->not_recorded = requests_absence_reason(report->log, &report->selection, &result->arena);
    report->has_requests = report->chosen.count > 0 || !report->not_recorded;
    servers_find(report);
    return true;
}

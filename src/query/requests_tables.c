// Requests one by one, and by route.
#include "query/requests_report.h"

enum {
    TIME_COLUMNS = 5
};

static const struct column time_columns[TIME_COLUMNS] = {
    {"cpu_ms", "CPU", COLUMN_MS, 1},     {"blocked_ms", "Blocked", COLUMN_MS, 1},
    {"ready_ms", "Ready", COLUMN_MS, 4}, {"await_ms", "Await", COLUMN_MS, 1},
    {"gc_ms", "GC", COLUMN_MS, 3},
};

// A person is spared the columns that would be empty.
static void time_columns_add(const struct requests_report *report, struct result *table)
{
    result_add_columns(table, time_columns, TIME_COLUMNS);
    struct column *added = &table->columns.items[table->columns.count - TIME_COLUMNS];
    for (size_t i = 0; !report->log->times && i < TIME_COLUMNS - 1; i++)
        added[i].title = NULL;
}

// In ms; NAN for what was not recorded.
static void times_add(const struct requests_report *report, uint32_t index,
                      double sums[TIME_COLUMNS])
{
    static const enum span_kind kinds[] = {SPAN_CPU, SPAN_BLOCKED, SPAN_READY, SPAN_AWAIT};
    const struct request *request = &report->log->requests.all.items[index];
    const struct activity *activity = request->activity;
    const struct pause_log *pauses = &report->log->study.labels.pauses;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        sums[i] += report->log->times && request->is_followed
                       ? (double)report->log->times[index].ns[kinds[i]] / NS_PER_MS
                       : NAN;
    int64_t paused_ns =
        pause_log_overlap_ns(pauses, report->trace->threads.items[activity->thread].process,
                             activity->start_ns, activity->stop_ns);
    sums[TIME_COLUMNS - 1] += pause_log_is_recorded(pauses) ? (double)paused_ns / NS_PER_MS : NAN;
}

static void times_describe(const double sums[TIME_COLUMNS], struct value values[TIME_COLUMNS])
{
    for (size_t i = 0; i < TIME_COLUMNS; i++)
        values[i] = isnan(sums[i]) ? NOT_RECORDED : number_value(sums[i]);
}

void requests_list_fill(const struct requests_report *report, enum request_filter filter,
                        int64_t least_ns, struct result *table)
{
    const struct column columns[] = {
        {"number", "No.", COLUMN_ID},
        {"pid", NULL, COLUMN_ID},
        {"tid", NULL, COLUMN_ID},
        {"start_ms", "Start", COLUMN_TIME, 3},
        {"ms", filter == REQUESTS_UNFINISHED ? "So far" : "ms", COLUMN_MS},
        {"state", filter == REQUESTS_ALL ? "State" : NULL, COLUMN_TEXT, 1},
        {"route", NULL, COLUMN_TEXT},
        {"name", "Request", COLUMN_TEXT},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    time_columns_add(report, table);
    table->main_column = result_column(table, "name");
    for (size_t i = 0; i < report->chosen.count; i++) {
        uint32_t index = report->chosen.items[i];
        const struct request *request = &report->log->requests.all.items[index];
        const struct activity *activity = request->activity;
        if (!activity->has_start || request_duration_ns(request) < least_ns ||
            (filter != REQUESTS_ALL && activity->has_stop != (filter == REQUESTS_FINISHED)))
            continue;
        g_autofree char *title = activity_title(&report->log->study.activities, activity);
        struct value values[G_N_ELEMENTS(columns) + TIME_COLUMNS] = {
            integer_value(index + 1),
            integer_value(trace_process_of(report->trace, activity->thread)->pid),
            integer_value(report->trace->threads.items[activity->thread].tid),
            ms_value(activity->start_ns),
            ms_value(request_duration_ns(request)),
            text_value(!activity->has_stop    ? damage_leaves_gaps(&report->trace->damage)
                                                    ? "no end recorded"
                                                    : "unfinished"
                       : activity->has_failed ? "failed"
                                              : "finished"),
            text_value(interned_text(&report->log->requests.routes, request->route)),
            text_value(arena_text(&table->arena, title)),
        };
        double sums[TIME_COLUMNS] = {0};
        times_add(report, index, sums);
        times_describe(sums, values + G_N_ELEMENTS(columns));
        result_add_values(table, values, G_N_ELEMENTS(values));
    }
}

struct route_totals {
    latency_list latencies;
    int64_t total_ns;
    uint64_t failed;
    double sums[TIME_COLUMNS];
};

void requests_routes_fill(const struct requests_report *report, struct result *table)
{
    static const struct column columns[] = {
        {"name", "Route", COLUMN_TEXT},
        {"count", "Count", COLUMN_COUNT},
        {"failed", "Threw", COLUMN_COUNT, 5},
        {"total_ms", "Total ms", COLUMN_MS},
    };
    result_add_columns(table, columns, G_N_ELEMENTS(columns));
    result_add_columns(table, latency_columns, LATENCY_COLUMNS);
    time_columns_add(report, table);
    table->main_column = 0;
    const struct intern_table *routes = &report->log->requests.routes;
    g_autofree struct route_totals *totals = g_new0(struct route_totals, routes->values.count + 1);
    for (size_t i = 0; i < report->chosen.count; i++) {
        const struct request *request = &report->log->requests.all.items[report->chosen.items[i]];
        struct route_totals *route = &totals[request->route];
        if (!request->activity->has_start || !request_ends_in_range(report, request))
            continue;
        vector_push(&route->latencies, request_duration_ns(request));
        route->total_ns += request_duration_ns(request);
        route->failed += request->activity->has_failed;
        times_add(report, report->chosen.items[i], route->sums);
    }
    for (uint32_t i = 0; i < routes->values.count; i++) {
        struct route_totals *route = &totals[i];
        struct value values[G_N_ELEMENTS(columns) + LATENCY_COLUMNS + TIME_COLUMNS] = {
            text_value(interned_text(routes, i)), integer_value(route->latencies.count),
            integer_value(route->failed), ms_value(route->total_ns)};
        latencies_describe(&route->latencies, values + G_N_ELEMENTS(columns));
        times_describe(route->sums, values + G_N_ELEMENTS(columns) + LATENCY_COLUMNS);
        if (route->latencies.count > 0)
            result_add_values(table, values, G_N_ELEMENTS(values));
        vector_deinit(&route->latencies);
    }
}

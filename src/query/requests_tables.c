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
    const struct pause_log *pauses = &report->log->study.labels.pauses;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        sums[i] += report->log->times && request->is_followed
                       ? (double)report->log->times[index].ns[kinds[i]] / NS_PER_MS
                       : NAN;
    sums[TIME_COLUMNS - 1] +=
        pause_log_is_recorded(pauses) ? (double)report->log->paused_ns[index] / NS_PER_MS : NAN;
}

static void times_describe(const double sums[TIME_COLUMNS], struct value values[TIME_COLUMNS])
{
    for (size_t i = 0; i < TIME_COLUMNS; i++)
        values[i] = isnan(sums[i]) ? NOT_RECORDED : number_value(sums[i]);
}

// There may be millions, so their rows are made when they are read.
struct request_list {
    const struct requests_report *report;
    VECTOR(uint32_t) requests;
    struct id_map title_by_detail;
    VECTOR(const char *) titles;
};

static void list_free(void *state)
{
    struct request_list *list = state;
    vector_deinit(&list->requests);
    id_map_deinit(&list->title_by_detail);
    vector_deinit(&list->titles);
}

static const char *state_of(const struct activity *activity, const struct trace *trace)
{
    if (activity->has_stop)
        return activity->has_failed ? "failed" : "finished";
    return damage_leaves_gaps(&trace->damage) ? "no end recorded" : "unfinished";
}

static void list_row_read(const void *state, size_t row, struct value *values)
{
    const struct request_list *list = state;
    const struct requests_report *report = list->report;
    uint32_t index = list->requests.items[row];
    const struct request *request = &report->log->requests.all.items[index];
    const struct activity *activity = request->activity;
    uint32_t title = id_map_get(&list->title_by_detail, id_pair(activity->kind, activity->detail));
    *values++ = integer_value(index + 1);
    *values++ = integer_value(trace_process_of(report->trace, activity->thread)->pid);
    *values++ = integer_value(report->trace->threads.items[activity->thread].tid);
    *values++ = ms_value(activity->start_ns);
    *values++ = ms_value(request_duration_ns(request));
    *values++ = text_value(state_of(activity, report->trace));
    *values++ = text_value(interned_text(&report->log->requests.routes, request->route));
    *values++ = text_value(list->titles.items[title]);
    double sums[TIME_COLUMNS] = {0};
    times_add(report, index, sums);
    times_describe(sums, values);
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
    struct request_list *list = table->state = arena_new(&table->arena, struct request_list, 1);
    table->free_state = list_free;
    table->read_row = list_row_read;
    list->report = report;
    for (size_t i = 0; i < report->chosen.count; i++) {
        uint32_t index = report->chosen.items[i];
        const struct request *request = &report->log->requests.all.items[index];
        const struct activity *activity = request->activity;
        if (!activity->has_start || request_duration_ns(request) < least_ns ||
            (filter != REQUESTS_ALL && activity->has_stop != (filter == REQUESTS_FINISHED)))
            continue;
        vector_push(&list->requests, index);
        uint32_t *id =
            id_map_place(&list->title_by_detail, id_pair(activity->kind, activity->detail));
        if (*id == NO_ID) {
            g_autofree char *title = activity_title(&report->log->study.activities, activity);
            *id = (uint32_t)list->titles.count;
            vector_push(&list->titles, arena_text(&table->arena, title));
        }
    }
    table->row_count = list->requests.count;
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
        if (!request->activity->has_start || !request_ends_in(request, report->selection.range))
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

// The `requests` view: how many, how slow, and what else was going on.
#include "query/requests_report.h"

#include "query/intervals.h"

enum {
    BRIEF_PART_ROWS = 8,
    BRIEF_ROWS = 40,
    SLOWEST = 20,
};

enum requests_table {
    TABLE_INTERVALS,
    TABLE_ROUTES,
    TABLE_LIST,
};

static struct choice table_choice(size_t index)
{
    static const struct choice choices[] = {
        [TABLE_INTERVALS] = {"intervals", "each second: rate, latency, CPU, GC, locks, pool"},
        [TABLE_ROUTES] = {"routes", "totals by route"},
        [TABLE_LIST] = {"list", "each request, slowest first"},
        {NULL},
    };
    return choices[index];
}

// Of the part of the range in which a request could have been seen.
static double watched_length_ns(const struct requests_report *report)
{
    int64_t start_ns = INT64_MAX, end_ns = 0;
    for (size_t i = 0; i < report->trace->processes.count; i++) {
        const struct process *process = &report->trace->processes.items[i];
        if (report->serves[i]) {
            start_ns = MIN(start_ns, process->runtime_start_ns);
            end_ns = MAX(end_ns, process->runtime_end_ns);
        }
    }
    struct time_range range = report->selection.range;
    return MIN(range.to_ns, (double)end_ns) - MAX(range.from_ns, (double)start_ns);
}

static void summary_add(const struct requests_report *report, struct result *result)
{
    uint64_t count = 0, unfinished = 0, failed = 0, headless = 0;
    latency_list latencies = {0};
    vector_reserve(&latencies, report->chosen.count);
    for (size_t i = 0; i < report->chosen.count; i++) {
        const struct request *request = &report->log->requests.all.items[report->chosen.items[i]];
        const struct activity *activity = request->activity;
        unfinished += !activity->has_stop;
        if (!request_ends_in(request, report->selection.range))
            continue;
        count++;
        failed += activity->has_failed;
        headless += !activity->has_start;
        if (activity->has_start)
            vector_push(&latencies, request_duration_ns(request));
    }
    bool has_gaps = damage_leaves_gaps(&report->trace->damage);
    double length_ns = watched_length_ns(report);
    const struct fact facts[] = {
        {{"count", "Requests", COLUMN_COUNT}, integer_value(count)},
        {{"per_second", "Per second", COLUMN_MEASURE},
         length_ns > 0 ? number_value((double)count * 1e9 / length_ns) : UNDEFINED},
        {{"failed", "Threw", COLUMN_COUNT}, integer_value(failed)},
        {{"unfinished", "Unfinished", COLUMN_COUNT},
         unfinished > 0 && has_gaps ? NOT_RECORDED : integer_value(unfinished)},
    };
    result_add_facts(result, facts, G_N_ELEMENTS(facts), report->has_requests);
    struct value values[LATENCY_COLUMNS];
    latencies_describe(&latencies, values);
    for (size_t i = 0; i < LATENCY_COLUMNS; i++)
        result_add_facts(result, &(struct fact){latency_columns[i], values[i]}, 1,
                         report->has_requests);
    vector_deinit(&latencies);
    if (unfinished > 0 && has_gaps)
        result_add_note(result, arena_printf(&result->arena,
                                             "Requests without an end, which may have been lost or "
                                             "may not have come: %" G_GUINT64_FORMAT ".",
                                             unfinished));
    if (headless > 0)
        result_add_note(result, arena_printf(&result->arena,
                                             "Requests without a latency or a route, since their "
                                             "start was not recorded: %" G_GUINT64_FORMAT ".",
                                             headless));
}

static void kinds_note(const struct requests_report *report, struct result *result)
{
    const struct activity_log *log = &report->log->study.activities;
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < log->kinds.count; i++) {
        const struct activity_kind *kind = &log->kinds.items[i];
        if (!report->log->requests.is_chosen[i])
            g_string_append_printf(names, ", %s/%s", kind->provider, kind->name);
    }
    if (names->len > 0)
        result_add_note(
            result, arena_printf(&result->arena, "--activity can also choose %s.", names->str + 2));
}

// What the last of the SLOWEST took.
static int64_t slowest_bound_ns(const struct requests_report *report)
{
    int64_t longest[SLOWEST] = {0}; // ascending
    for (size_t i = 0; i < report->chosen.count; i++) {
        const struct request *request = &report->log->requests.all.items[report->chosen.items[i]];
        int64_t ns = request->activity->has_start && request->activity->has_stop
                         ? request_duration_ns(request)
                         : 0;
        for (size_t at = 0; at < SLOWEST && longest[at] < ns; at++)
            longest[at] = at + 1 < SLOWEST ? MIN(longest[at + 1], ns) : ns;
    }
    return longest[0];
}

static void parts_add(const struct query *query, const struct requests_report *report,
                      struct result *result)
{
    struct result *part = result_add_part(result, "routes", "By route");
    requests_routes_fill(report, part);
    query_arrange_part(query, part, "total_ms", BRIEF_PART_ROWS);

    part = result_add_part(result, "slowest", "Slowest");
    requests_list_fill(report, REQUESTS_FINISHED, slowest_bound_ns(report), part);
    result_sort(part, result_column(part, "ms"), false);
    part->row_count = MIN(part->row_count, query->is_brief ? BRIEF_PART_ROWS : SLOWEST);

    part = result_add_part(result, "unfinished_requests",
                           damage_leaves_gaps(&report->trace->damage) ? "Without a recorded end"
                                                                      : "Unfinished");
    requests_list_fill(report, REQUESTS_UNFINISHED, 0, part);
    query_arrange_part(query, part, "ms", BRIEF_PART_ROWS);
}

static bool run(const struct query *query, struct trace *trace, struct result *result,
                GError **error)
{
    struct requests_report *report;
    if (!requests_report_build(query, trace, result, &report, error))
        return false;
    enum requests_table kind = (enum requests_table)query_number(query, "view", TABLE_INTERVALS);
    result->title = "Requests";
    result->quality.clock = "wall-clock time";
    result->quality.not_recorded = report->not_recorded;
    summary_add(report, result);
    struct result *intervals =
        kind == TABLE_INTERVALS ? result : result_add_part(result, NULL, NULL);
    if (!requests_intervals_fill(query, report, intervals, result, error))
        return false;
    if (query_text(query, "route"))
        result_add_fact(result, "route", "Route", COLUMN_TEXT,
                        text_value(query_text(query, "route")));
    result_add_selection(result, query);
    if (requests_unseen_until_ns(report) > 0)
        result_add_note(result,
                        arena_printf(&result->arena,
                                     "Requests are seen, and rates counted, from %.0f ms. One that "
                                     "began earlier and never ended does not show.",
                                     (double)requests_unseen_until_ns(report) / NS_PER_MS));
    kinds_note(report, result);
    if (!report->log->times && report->chosen.count > 0)
        result_add_note(
            result,
            "`perfglass run --thread-time`, or `collect` with that option, also records each "
            "request's CPU, blocked and await time.");

    if (!query_text(query, "view")) {
        parts_add(query, report, result);
        result->rows_title = "By interval";
    } else if (kind == TABLE_ROUTES) {
        requests_routes_fill(report, result);
    } else if (kind == TABLE_LIST) {
        requests_list_fill(report, REQUESTS_ALL, 0, result);
    }
    static const char *const orders[] = {
        [TABLE_INTERVALS] = "from_ms", [TABLE_ROUTES] = "total_ms", [TABLE_LIST] = "ms"};
    return query_arrange_rows(query, result, orders[kind], BRIEF_ROWS, error);
}

static bool check(const struct query *query, GError **error)
{
    return !query_text(query, "thread") ||
           fail_usage(error,
                      "a request may pass through many threads, so requests takes no --thread");
}

const struct view requests_view = {
    .name = "requests",
    .summary = "Rate and latency of requests, and what the slow ones were doing",
    .details = "A request counts where it ends. For the stacks of all, or of one by its number:\n"
               "  perfglass stacks FILE --source request-time --view tree [--request N]\n",
    .parameters =
        (const struct parameter[]){
            {"view", PARAMETER_CHOICE, "VIEW", "One table, in place of the overview", table_choice},
            INTERVAL_PARAMETER,
            {"route", PARAMETER_TEXT, "PATTERN", "Only requests whose route matches"},
            ACTIVITY_PARAMETER,
            SORT_PARAMETERS,
            {NULL},
        },
    .check = check,
    .run = run,
};

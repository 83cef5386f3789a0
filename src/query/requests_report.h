// What the tables of the `requests` view are made from.
#pragma once

#include "query/requests_log.h"

struct requests_report {
    const struct trace *trace;
    const struct requests_log *log;

    const char *not_recorded; // why some or all requests are missing, or NULL
    bool has_requests;        // so that none in an interval means that there was none
    struct selection selection;
    const bool *serves; // by process: it is selected, and has requests unless none has
    struct {
        uint32_t *items;
        size_t count;
    } chosen; // the requests that are selected and touch the time range, by start
};

// The result owns the report.
bool requests_report_build(const struct query *query, struct trace *trace, struct result *result,
                           struct requests_report **report, GError **error);

enum {
    LATENCY_COLUMNS = 5
};

// The mean, the 50th, 95th and 99th percentiles, and the maximum. Reorders the list.
extern const struct column latency_columns[LATENCY_COLUMNS];
void latencies_describe(latency_list *latencies, struct value values[LATENCY_COLUMNS]);

enum request_filter {
    REQUESTS_ALL,
    REQUESTS_FINISHED,
    REQUESTS_UNFINISHED,
};

// Leaves out those that took less than `least_ns`. It takes the table's state.
void requests_list_fill(const struct requests_report *report, enum request_filter filter,
                        int64_t least_ns, struct result *table);
void requests_routes_fill(const struct requests_report *report, struct result *table);

// When the recorder had attached to the first of the serving runtimes; 0 if it missed no start.
int64_t requests_unseen_until_ns(const struct requests_report *report);

// Also adds the facts about the thread pool to `result`.
bool requests_intervals_fill(const struct query *query, const struct requests_report *report,
                             struct result *table, struct result *result, GError **error);

// What the memo keeps about a trace's requests, whatever the selection.
#pragma once

#include "analysis/gc/gc_tracker.h"
#include "analysis/tasks/requests.h"
#include "analysis/threads/pool_log.h"
#include "analysis/threads/time_study.h"
#include "query/common.h"

// Of a followed request, by enum span_kind.
struct request_times {
    int64_t ns[SPAN_KINDS];
};

enum requests_depth {
    REQUESTS_PAIRED,    // only the requests and their activities, which costs far less
    REQUESTS_EXPLAINED, // also where their time went, and what else their processes did
};

struct requests_log {
    struct time_study study; // without its tasks and spans
    struct requests requests;
    bool needs_threads; // requests are told from their parts by what threads were working for

    struct stack_table table;
    struct gc_tracker collections;
    struct pool_log pool;
    struct stack_source *cpu;
    struct request_times *times; // by request; NULL without context switches
};

// The result holds it. NULL on failure.
const struct requests_log *query_recall_requests(const struct query *query,
                                                 enum requests_depth depth, struct trace *trace,
                                                 struct result *result, GError **error);

// Why some or all requests are missing, or NULL.
const char *requests_absence_reason(const struct requests_log *log,
                                    const struct selection *selection, struct arena *arena);

static inline int64_t request_duration_ns(const struct request *request)
{
    return request->activity->stop_ns - request->activity->start_ns;
}

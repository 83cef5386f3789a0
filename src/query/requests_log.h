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

enum {
    REQUEST_BLOCK = 256
};

struct requests_log {
    struct time_study study; // without its tasks and spans
    struct requests requests;
    bool *has_requests;       // by process
    int64_t *latest_stops_ns; // by block of requests

    struct stack_table table;
    struct gc_tracker collections;
    struct pool_log pool;
    struct stack_source *cpu;
    int64_t *paused_ns;          // by request: how much of it the collector had its process stopped
    struct request_times *times; // by request; NULL without context switches
};

typedef VECTOR(int64_t) latency_list;

// The result holds it. NULL on failure.
const struct requests_log *query_recall_requests(const struct query *query,
                                                 enum requests_depth depth, struct trace *trace,
                                                 struct result *result, GError **error);

// Why some or all requests are missing, or NULL.
const char *requests_absence_reason(const struct requests_log *log,
                                    const struct selection *selection, struct arena *arena);

// The first request from `index` on that may touch the range, or the count of all.
static inline size_t requests_skip_to(const struct requests_log *log, size_t index,
                                      struct time_range range)
{
    size_t count = log->requests.all.count;
    for (; index < count && index % REQUEST_BLOCK == 0; index += REQUEST_BLOCK) {
        int64_t start_ns = log->requests.all.items[index].activity->start_ns;
        int64_t stop_ns = log->latest_stops_ns[index / REQUEST_BLOCK];
        if (time_range_touches(range, (double)start_ns, (double)stop_ns))
            break;
    }
    return MIN(index, count);
}

// A request counts, with its latency, where it ends.
static inline bool request_ends_in(const struct request *request, struct time_range range)
{
    double stop_ns = (double)request->activity->stop_ns;
    return request->activity->has_stop && time_range_touches(range, stop_ns, stop_ns);
}

static inline int64_t request_duration_ns(const struct request *request)
{
    return request->activity->stop_ns - request->activity->start_ns;
}

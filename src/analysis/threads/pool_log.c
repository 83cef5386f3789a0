#include "analysis/threads/pool_log.h"

enum {
    REASON_STARVATION = 6,
    REASON_COOPERATIVE_BLOCKING = 8,
};

static void on_worker(void *state, const struct event *event)
{
    struct pool_log *log = state;
    struct clr_pool_worker_fields fields;
    process_id process = log->trace->threads.items[event->thread].process;
    vector_extend_to(&log->last_counts, process + 1);
    if (!event_decode(event, &fields) ||
        log->last_counts.items[process] == fields.ActiveWorkerThreadCount.number + 1)
        return;
    uint32_t count = (uint32_t)fields.ActiveWorkerThreadCount.number;
    log->last_counts.items[process] = count + 1;
    vector_push(&log->changes, (struct pool_change){event->time_ns, event->thread, count});
}

// Its count is only the goal, which the pool need not reach.
static void on_adjustment(void *state, const struct event *event)
{
    struct pool_log *log = state;
    struct clr_pool_adjustment_fields fields;
    if (event_decode(event, &fields))
        vector_push(&log->changes,
                    (struct pool_change){event->time_ns, event->thread, NO_ID,
                                         fields.Reason.number == REASON_STARVATION,
                                         fields.Reason.number == REASON_COOPERATIVE_BLOCKING});
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return event_has_layout(type->identity, &clr_pool_worker_layout)       ? on_worker
           : event_has_layout(type->identity, &clr_pool_adjustment_layout) ? on_adjustment
                                                                           : NULL;
}

void pool_log_add_to(struct pool_log *log, struct scan *scan)
{
    log->trace = scan->trace;
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_TIME);
}

void pool_log_deinit(struct pool_log *log)
{
    vector_deinit(&log->changes);
    vector_deinit(&log->last_counts);
}

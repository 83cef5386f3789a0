#include "analysis/threads/pool_log.h"

enum {
    REASON_STARVATION = 6,
    REASON_COOPERATIVE_BLOCKING = 8,
};

// As last reported.
struct pool_size {
    bool has_count;
    uint64_t count, goal;
};

static struct pool_size *size_of(struct pool_log *log, const struct event *event)
{
    process_id process = log->trace->threads.items[event->thread].process;
    vector_extend_to(&log->sizes, process + 1);
    return &log->sizes.items[process];
}

static void on_worker(void *state, const struct event *event)
{
    struct pool_log *log = state;
    struct pool_size *size = size_of(log, event);
    struct clr_pool_worker_fields fields;
    if (!event_decode(event, &fields) ||
        (size->has_count && size->count == fields.ActiveWorkerThreadCount.number))
        return;
    size->has_count = true;
    size->count = fields.ActiveWorkerThreadCount.number;
    vector_push(&log->changes,
                (struct pool_change){event->time_ns, event->thread, (uint32_t)size->count});
}

// Its count is only the goal, which the pool need not reach.
static void on_adjustment(void *state, const struct event *event)
{
    struct pool_log *log = state;
    struct pool_size *size = size_of(log, event);
    struct clr_pool_adjustment_fields fields;
    if (!event_decode(event, &fields))
        return;
    bool is_blocking = fields.Reason.number == REASON_COOPERATIVE_BLOCKING &&
                       fields.NewWorkerThreadCount.number > size->goal;
    size->goal = fields.NewWorkerThreadCount.number;
    if (is_blocking || fields.Reason.number == REASON_STARVATION)
        vector_push(&log->changes,
                    (struct pool_change){event->time_ns, event->thread, NO_ID, true, is_blocking});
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
    vector_deinit(&log->sizes);
}

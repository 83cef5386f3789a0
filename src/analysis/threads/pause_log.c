#include "analysis/threads/pause_log.h"

enum {
    CLR_RESTART_STOP = 3,
    CLR_SUSPEND_STOP = 8,
    CLR_SUSPEND_START = 9,
    REASON_COLLECTION = 1,
    REASON_PREPARATION = 6,
};

enum suspension_kind {
    SUSPENSION_NONE,
    SUSPENSION_FOR_GC,
    SUSPENSION_OTHER, // the runtime's sampler, mostly
};

struct pause_edge {
    process_id process;
    thread_id thread;
    int64_t time_ns;
    uint32_t event;
};

static uint8_t *suspension_of(struct pause_log *log, const struct event *event)
{
    vector_extend_to(&log->suspensions, event->thread + 1);
    return &log->suspensions.items[event->thread];
}

static void edge_add(struct pause_log *log, const struct event *event)
{
    vector_push(&log->edges, (struct pause_edge){log->trace->threads.items[event->thread].process,
                                                 event->thread, event->time_ns, event->type->id});
}

static void on_suspend_start(void *state, const struct event *event)
{
    struct cursor payload = cursor_over(event->payload);
    uint16_t reason = cursor_u16(&payload); // the first field, which is wider in later versions
    bool is_for_gc = reason == REASON_COLLECTION || reason == REASON_PREPARATION;
    *suspension_of(state, event) = is_for_gc ? SUSPENSION_FOR_GC : SUSPENSION_OTHER;
    if (is_for_gc)
        edge_add(state, event);
}

static void on_suspend_stop(void *state, const struct event *event)
{
    if (*suspension_of(state, event) == SUSPENSION_FOR_GC)
        edge_add(state, event);
}

// A background collection is restarted by another thread than the one that suspended for it.
static void on_restart_stop(void *state, const struct event *event)
{
    uint8_t *suspension = suspension_of(state, event);
    if (*suspension != SUSPENSION_OTHER)
        edge_add(state, event);
    *suspension = SUSPENSION_NONE;
}

static event_handler *subscribe(void *state G_GNUC_UNUSED, const struct event_type *type)
{
    return event_is(type->identity, PROVIDER_CLR, CLR_SUSPEND_START)  ? on_suspend_start
           : event_is(type->identity, PROVIDER_CLR, CLR_SUSPEND_STOP) ? on_suspend_stop
           : event_is(type->identity, PROVIDER_CLR, CLR_RESTART_STOP) ? on_restart_stop
                                                                      : NULL;
}

void pause_log_add_to(struct pause_log *log, struct scan *scan)
{
    log->trace = scan->trace;
    scan_add(scan, (struct event_subscriber){subscribe, log}, SCAN_BY_THREAD);
}

static int compare_edges(const void *left, const void *right)
{
    const struct pause_edge *a = left, *b = right;
    return compare_values(a->process, b->process) ?: compare_values(a->time_ns, b->time_ns);
}

void pause_log_finish(struct pause_log *log)
{
    vector_sort(&log->edges, compare_edges);
    const struct pause_edge *open = NULL;
    int64_t sum_ns = 0;
    for (size_t i = 0; i < log->edges.count; i++) {
        const struct pause_edge *edge = &log->edges.items[i];
        if (open && open->process != edge->process)
            open = NULL;
        if (edge->event == CLR_RESTART_STOP && open) {
            vector_push(&log->pauses, (struct pause){open->process, open->thread, open->time_ns,
                                                     edge->time_ns, sum_ns});
            sum_ns += edge->time_ns - open->time_ns;
            open = NULL;
        } else if (edge->event != CLR_RESTART_STOP &&
                   (!open ||
                    (open->thread == edge->thread) == (edge->event == CLR_SUSPEND_START))) {
            // A thread may have had to wait for another's pause, and an open one's end be lost.
            open = edge;
        }
    }
    vector_deinit(&log->edges);
}

void pause_log_deinit(struct pause_log *log)
{
    vector_deinit(&log->pauses);
    vector_deinit(&log->edges);
    vector_deinit(&log->suspensions);
}

bool pause_log_is_recorded(const struct pause_log *log)
{
    return log->pauses.count > 0 || log->trace->recorded & RECORDED_GC;
}

// The last pause in the log's order that starts by this time, even in an earlier process.
static const struct pause *last_started(const struct pause_log *log, process_id process,
                                        int64_t time_ns)
{
    size_t next = 0;
    for (size_t end = log->pauses.count; next < end;) {
        size_t middle = next + (end - next) / 2;
        const struct pause *pause = &log->pauses.items[middle];
        if (pause->process < process || (pause->process == process && pause->start_ns <= time_ns))
            next = middle + 1;
        else
            end = middle;
    }
    return next > 0 ? &log->pauses.items[next - 1] : NULL;
}

const struct pause *pause_log_at(const struct pause_log *log, process_id process, int64_t time_ns)
{
    const struct pause *pause = last_started(log, process, time_ns);
    return pause && pause->process == process && time_ns < pause->end_ns ? pause : NULL;
}

static int64_t paused_until_ns(const struct pause_log *log, process_id process, int64_t time_ns)
{
    const struct pause *pause = last_started(log, process, time_ns);
    if (!pause)
        return 0;
    int64_t end_ns = pause->process == process ? MIN(time_ns, pause->end_ns) : pause->end_ns;
    return pause->earlier_ns + end_ns - pause->start_ns;
}

int64_t pause_log_overlap_ns(const struct pause_log *log, process_id process, int64_t from_ns,
                             int64_t to_ns)
{
    return paused_until_ns(log, process, to_ns) - paused_until_ns(log, process, from_ns);
}

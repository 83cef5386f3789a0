#include "analysis/tasks/loose_pairs.h"

enum scope {
    BY_THREAD,
    BY_PROCESS
};

static uint64_t key_of(const struct activity_log *log, const struct loose_event *event,
                       enum scope scope)
{
    return id_pair(event->kind, scope == BY_THREAD
                                    ? event->thread
                                    : log->scan->trace->threads.items[event->thread].process);
}

// Gives a flag for each kind. The trace may begin after a start, and end before a stop; but if one
// thread has such a stop and another such a start, they may be the same activity.
static bool *conflicts_find(const struct activity_log *log, enum scope scope)
{
    bool *has_conflict = g_new0(bool, log->kinds.count);
    g_autofree int64_t *last_bare_stop_ns = g_new0(int64_t, log->kinds.count);
    struct id_map last = {0};
    for (uint32_t i = 0; i < log->loose.count; i++) {
        const struct loose_event *event = &log->loose.items[i];
        uint32_t *earlier = id_map_place(&last, key_of(log, event, scope));
        if (*earlier != NO_ID)
            has_conflict[event->kind] |= log->loose.items[*earlier].is_start == event->is_start;
        else if (!event->is_start)
            last_bare_stop_ns[event->kind] = event->time_ns;
        *earlier = i;
    }
    for (uint32_t i = 0; scope == BY_THREAD && i < log->loose.count; i++) {
        const struct loose_event *event = &log->loose.items[i];
        has_conflict[event->kind] |= event->is_start &&
                                     event->time_ns < last_bare_stop_ns[event->kind] &&
                                     id_map_get(&last, key_of(log, event, scope)) == i;
    }
    id_map_deinit(&last);
    return has_conflict;
}

static void event_pair(struct activity_log *log, const struct loose_event *event, uint32_t *open)
{
    if (event->is_start || *open == NO_ID) {
        *open = (uint32_t)log->activities.count;
        vector_push(&log->activities, (struct activity){
                                          .start_ns = event->is_start ? event->time_ns : 0,
                                          .thread = event->thread,
                                          .kind = event->kind,
                                          .parent = NO_ID,
                                          .detail = event->detail,
                                          .stack = event->stack,
                                          .has_start = event->is_start,
                                      });
    }
    struct activity *activity = &log->activities.items[*open];
    activity->has_stop = !event->is_start;
    activity->stop_ns = event->time_ns;
    log->kinds.items[event->kind].changes_threads |= activity->thread != event->thread;
}

// Where nothing else says what threads worked for.
static void thread_mark(struct activity_log *log, const struct loose_event *event, uint32_t index)
{
    struct activity *activity = &log->activities.items[index];
    uint32_t current = thread_marks_last(&log->current, event->thread);
    if (event->is_start)
        activity->parent = current;
    if (event->is_start || current == index)
        thread_marks_add(&log->current, event->thread, event->time_ns,
                         event->is_start ? index : activity->parent);
}

void loose_pairs_make(struct activity_log *log)
{
    g_autofree bool *in_thread = conflicts_find(log, BY_THREAD);
    g_autofree bool *in_process = conflicts_find(log, BY_PROCESS);
    bool marks_threads = log->activities.count == 0;
    log->evidence = marks_threads ? EVIDENCE_PAIRS : log->evidence;
    struct id_map open = {0};
    for (size_t i = 0; i < log->loose.count; i++) {
        const struct loose_event *event = &log->loose.items[i];
        struct activity_kind *kind = &log->kinds.items[event->kind];
        // A web request may change threads at any await, so taking turns on each proves nothing.
        bool is_by_thread = !in_thread[event->kind] && !kind->is_web_request;
        if (!is_by_thread && in_process[event->kind]) {
            kind->unpaired_count += event->is_start;
            continue;
        }
        uint32_t *index =
            id_map_place(&open, key_of(log, event, is_by_thread ? BY_THREAD : BY_PROCESS));
        event_pair(log, event, index);
        if (marks_threads && is_by_thread)
            thread_mark(log, event, *index);
        else
            kind->lacks_marks = true;
    }
    id_map_deinit(&open);
}

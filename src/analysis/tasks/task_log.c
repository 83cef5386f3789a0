#include "analysis/tasks/task_log.h"

#include "analysis/tasks/task_events.h"

enum {
    WAIT_SYNCHRONOUS = 1,
    // Where the ends of tasks were not recorded, they would seem to nest for ever.
    NESTING_LIMIT = 1024,
};

enum id_space {
    SPACE_TASK,
    SPACE_AWAIT,
    SPACE_POOL,
};

struct running_task {
    uint64_t key;
    uint32_t outer_task, outer_activity;
};

struct task_thread {
    VECTOR(struct running_task) running;
    uint64_t blocked_on; // the key of a task for which it waits without awaiting
};

// Every version begins with the same 32-bit fields. Most give a scheduler and a task first.
static uint32_t field_at(const struct event *event, size_t index)
{
    struct cursor in = cursor_over(event->payload);
    cursor_slice(&in, index * sizeof(uint32_t));
    return cursor_u32(&in);
}

static uint64_t key_of(const struct task_log *log, const struct event *event, enum id_space space,
                       size_t field)
{
    process_id process = log->scan->trace->threads.items[event->thread].process;
    return id_pair(process << 2 | space, field_at(event, field));
}

static struct task_thread *thread_of(struct task_log *log, const struct event *event)
{
    vector_extend_to(&log->threads, event->thread + 1);
    return &log->threads.items[event->thread];
}

static struct task *task_create(struct task_log *log, const struct event *event, uint64_t key)
{
    uint32_t index = (uint32_t)log->tasks.count;
    *id_map_place(&log->task_by_key, key) = index;
    vector_push(&log->tasks,
                (struct task){event->time_ns, 0, event->thread, scan_stack(log->scan, event),
                              thread_marks_last(&log->current, event->thread),
                              activity_log_of_event(log->activities, event), index});
    return &log->tasks.items[index];
}

// Those that wait for one key are a ring, in which the last one created points at the first.
static uint32_t task_take(struct task_log *log, uint64_t key)
{
    uint32_t last = id_map_get(&log->task_by_key, key);
    if (last == NO_ID)
        return NO_ID;
    uint32_t first = log->tasks.items[last].next_waiter;
    log->tasks.items[last].next_waiter = log->tasks.items[first].next_waiter;
    if (first == last)
        id_map_remove(&log->task_by_key, key);
    return first;
}

static void task_begin(struct task_log *log, const struct event *event, uint64_t key)
{
    struct task_thread *thread = thread_of(log, event);
    struct activity_log *activities = log->activities;
    thread->running.count %= NESTING_LIMIT;
    vector_push(&thread->running,
                (struct running_task){key, thread_marks_last(&log->current, event->thread),
                                      thread_marks_last(&activities->current, event->thread)});
    uint32_t index = task_take(log, key);
    if (index != NO_ID)
        log->tasks.items[index].started_ns = event->time_ns;
    thread_marks_add(&log->current, event->thread, event->time_ns, index);
    activity_log_assume(activities, event,
                        index != NO_ID ? log->tasks.items[index].activity : NO_ID);
}

static void task_end(struct task_log *log, const struct event *event, uint64_t key)
{
    struct task_thread *thread = thread_of(log, event);
    for (size_t i = thread->running.count; i-- > 0;) {
        struct running_task ended = thread->running.items[i];
        if (ended.key == key) {
            thread->running.count = i;
            thread_marks_add(&log->current, event->thread, event->time_ns, ended.outer_task);
            activity_log_assume(log->activities, event, ended.outer_activity);
            log->activities->evidence = MAX(log->activities->evidence, EVIDENCE_TASKS);
            return;
        }
    }
}

static void on_scheduled(void *state, const struct event *event)
{
    task_create(state, event, key_of(state, event, SPACE_TASK, 2));
}

static void on_started(void *state, const struct event *event)
{
    task_begin(state, event, key_of(state, event, SPACE_TASK, 2));
}

static void on_completed(void *state, const struct event *event)
{
    task_end(state, event, key_of(state, event, SPACE_TASK, 2));
}

static void on_wait_begin(void *state, const struct event *event)
{
    struct task_log *log = state;
    uint64_t key = key_of(log, event, SPACE_AWAIT, 2);
    if (field_at(event, 3) == WAIT_SYNCHRONOUS) {
        thread_of(log, event)->blocked_on = key;
        return;
    }
    uint32_t last = id_map_get(&log->task_by_key, key);
    struct task *task = task_create(log, event, key);
    if (last != NO_ID) {
        uint32_t index = task->next_waiter;
        task->next_waiter = log->tasks.items[last].next_waiter;
        log->tasks.items[last].next_waiter = index;
    }
    // An async method has its first await before its caller can await it.
    task->is_innermost_await = id_map_get(&log->async_methods, key) == NO_ID;
    *id_map_place(&log->async_methods, key_of(log, event, SPACE_AWAIT, 4)) = true;
}

static void on_wait_end(void *state, const struct event *event)
{
    struct task_thread *thread = thread_of(state, event);
    uint64_t key = key_of(state, event, SPACE_AWAIT, 2);
    id_map_remove(&((struct task_log *)state)->async_methods, key);
    if (thread->blocked_on == key)
        thread->blocked_on = 0;
    else
        task_begin(state, event, key);
}

static void on_continuation_complete(void *state, const struct event *event)
{
    task_end(state, event, key_of(state, event, SPACE_AWAIT, 0));
}

static void on_enqueue(void *state, const struct event *event)
{
    task_create(state, event, key_of(state, event, SPACE_POOL, 0));
}

// Nothing marks the end of an item but the next.
static void on_dequeue(void *state, const struct event *event)
{
    thread_of(state, event)->running.count = 0;
    task_begin(state, event, key_of(state, event, SPACE_POOL, 0));
}

static event_handler *subscribe(void *state, const struct event_type *type)
{
    static const struct {
        const char *provider;
        uint32_t id;
        event_handler *handler;
    } handlers[] = {
        {TASKS_PROVIDER, TASKS_SCHEDULED, on_scheduled},
        {TASKS_PROVIDER, TASKS_STARTED, on_started},
        {TASKS_PROVIDER, TASKS_COMPLETED, on_completed},
        {TASKS_PROVIDER, TASKS_WAIT_BEGIN, on_wait_begin},
        {TASKS_PROVIDER, TASKS_WAIT_END, on_wait_end},
        {TASKS_PROVIDER, TASKS_CONTINUATION_COMPLETE, on_continuation_complete},
        {FRAMEWORK_PROVIDER, FRAMEWORK_ENQUEUE, on_enqueue},
        {FRAMEWORK_PROVIDER, FRAMEWORK_DEQUEUE, on_dequeue},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++) {
        if (type->id == handlers[i].id && strcmp(type->provider, handlers[i].provider) == 0)
            return activity_log_follows_threads(((struct task_log *)state)->activities)
                       ? handlers[i].handler
                       : NULL;
    }
    return NULL;
}

void task_log_add_to(struct task_log *log, struct scan *scan, struct activity_log *activities)
{
    log->scan = scan;
    log->activities = activities;
    scan_add(scan, (struct event_subscriber){subscribe, log}, activity_log_order(activities));
}

void task_log_deinit(struct task_log *log)
{
    for (size_t i = 0; i < log->threads.count; i++)
        vector_deinit(&log->threads.items[i].running);
    vector_deinit(&log->threads);
    vector_deinit(&log->tasks);
    thread_marks_deinit(&log->current);
    id_map_deinit(&log->task_by_key);
    id_map_deinit(&log->async_methods);
}

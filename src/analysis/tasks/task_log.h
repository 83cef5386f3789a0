// Work that one piece of code leaves for later: tasks, the continuations of awaits, and items in
// the thread pool's queue. For each, who created it; for each thread, which it was running.
#pragma once

#include "analysis/tasks/activity_log.h"
#include "analysis/threads/span_log.h"

struct task {
    int64_t created_ns, started_ns; // the latter is 0 if it never ran
    thread_id thread;               // that created it,
    uint32_t stack;                 // on this stack of the scan's,
    uint32_t creator;               // in this task, which is an earlier one or NO_ID,
    uint32_t activity;              // and for this activity
    uint32_t next_waiter;           // of the same task
    bool is_innermost_await;        // it does not just wait for another async method
};

// Zeroed, it is ready.
struct task_log {
    struct scan *scan;
    struct activity_log *activities;
    VECTOR(struct task) tasks; // by time
    struct thread_marks current;

    struct id_map task_by_key; // the last one created of those that have yet to run
    struct id_map async_methods;
    VECTOR(struct task_thread) threads;
};

// `activities` has been added to the scan.
void task_log_add_to(struct task_log *log, struct scan *scan, struct activity_log *activities);
void task_log_deinit(struct task_log *log);

// From an await's start to its end, or to that of the recording. The trace is catalogued.
static inline struct span task_await_span(const struct task *task, const struct trace *trace)
{
    int64_t end_ns = task->started_ns ?: trace_process_of(trace, task->thread)->runtime_end_ns;
    return (struct span){
        task->created_ns, MAX(end_ns, task->created_ns), task->thread, NO_ID, NO_ID, SPAN_AWAIT};
}

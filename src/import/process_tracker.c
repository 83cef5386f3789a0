#include "import/process_tracker.h"

void process_tracker_deinit(struct process_tracker *tracker)
{
    id_map_deinit(&tracker->process_by_pid);
    id_map_deinit(&tracker->thread_by_tid);
    vector_deinit(&tracker->is_announced);
}

// A tid wider than 32 bits can share its key with another, and then takes the next one.
static uint64_t thread_key(const struct process_tracker *tracker, process_id process, uint64_t tid)
{
    for (uint32_t low = (uint32_t)tid;; low++) {
        thread_id id = id_map_get(&tracker->thread_by_tid, id_pair(process, low));
        if (id == NO_ID || tracker->trace->threads.items[id].tid == tid)
            return id_pair(process, low);
    }
}

// Gives a new tracker the threads that the first scan found.
static void threads_learn(struct process_tracker *tracker)
{
    for (size_t id = tracker->thread_by_tid.count; id < tracker->trace->threads.count; id++) {
        const struct thread *thread = &tracker->trace->threads.items[id];
        *id_map_place(&tracker->thread_by_tid, thread_key(tracker, thread->process, thread->tid)) =
            (thread_id)id;
    }
}

void process_tracker_begin_scan(struct process_tracker *tracker)
{
    threads_learn(tracker);
    id_map_clear(&tracker->process_by_pid);
    tracker->is_announced.count = 0;
    tracker->generation++;
}

static process_id process_add(struct process_tracker *tracker, uint64_t pid)
{
    process_id id = (process_id)tracker->is_announced.count;
    vector_push(&tracker->is_announced, false);
    if (!tracker->trace->is_catalogued)
        vector_push(&tracker->trace->processes, (struct process){.pid = pid});
    *id_map_place(&tracker->process_by_pid, pid) = id;
    return id;
}

static process_id process_of(struct process_tracker *tracker, uint64_t pid)
{
    process_id id = id_map_get(&tracker->process_by_pid, pid);
    return id != NO_ID ? id : process_add(tracker, pid);
}

void process_tracker_announce(struct process_tracker *tracker, uint64_t pid, bool is_new,
                              int64_t time_ns)
{
    struct trace *trace = tracker->trace;
    process_id id = process_of(tracker, pid);
    if (is_new && tracker->is_announced.items[id]) {
        if (!trace->is_catalogued && trace->processes.items[id].end_ns == 0)
            trace->processes.items[id].end_ns = time_ns;
        id = process_add(tracker, pid);
        tracker->generation++;
    }
    if (is_new && !trace->is_catalogued)
        trace->processes.items[id].start_ns = time_ns;
    tracker->is_announced.items[id] = true;
}

thread_id process_tracker_thread(struct process_tracker *tracker, uint64_t pid, uint64_t tid)
{
    struct trace *trace = tracker->trace;
    process_id process = process_of(tracker, pid);
    uint64_t key = thread_key(tracker, process, tid);
    thread_id id = id_map_get(&tracker->thread_by_tid, key);
    if (id != NO_ID || trace->is_catalogued)
        return id;
    id = *id_map_place(&tracker->thread_by_tid, key) = (thread_id)trace->threads.count;
    vector_push(&trace->threads, (struct thread){.process = process, .tid = tid});
    return id;
}

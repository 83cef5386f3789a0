#include "import/process_tracker.h"

void process_tracker_deinit(struct process_tracker *tracker)
{
    id_map_deinit(&tracker->process_by_pid);
    id_map_deinit(&tracker->thread_by_tid);
    vector_deinit(&tracker->is_announced);
}

void process_tracker_begin_scan(struct process_tracker *tracker)
{
    id_map_clear(&tracker->process_by_pid);
    tracker->is_announced.count = 0;
    tracker->generation++;
}

static process_id process_add(struct process_tracker *tracker, uint64_t pid)
{
    process_id id = (process_id)tracker->is_announced.count;
    vector_push(&tracker->is_announced, false);
    if (id == tracker->trace->processes.count)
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
    process_id id = process_of(tracker, pid);
    if (is_new && tracker->is_announced.items[id]) {
        struct process *ended = &tracker->trace->processes.items[id];
        ended->end_ns = ended->end_ns ?: time_ns;
        id = process_add(tracker, pid);
        tracker->generation++;
    }
    if (is_new)
        tracker->trace->processes.items[id].start_ns = time_ns;
    tracker->is_announced.items[id] = true;
}

thread_id process_tracker_thread(struct process_tracker *tracker, uint64_t pid, uint64_t tid)
{
    struct trace *trace = tracker->trace;
    process_id process = process_of(tracker, pid);
    // A tid wider than 32 bits can share its key with another, and then takes the next one.
    for (uint32_t low = (uint32_t)tid;; low++) {
        uint32_t *id = id_map_place(&tracker->thread_by_tid, id_pair(process, low));
        if (*id == NO_ID) {
            *id = (thread_id)trace->threads.count;
            vector_push(&trace->threads, (struct thread){.process = process, .tid = tid});
        }
        if (trace->threads.items[*id].tid == tid)
            return *id;
    }
}

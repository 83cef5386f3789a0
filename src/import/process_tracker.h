// Which process a pid means, and which thread a tid, at the point that a scan has reached.
// Every scan of a trace arrives at the same ids, and only the first writes to the trace.
#pragma once

#include "model/trace.h"

// Zeroed but for `trace`, it is ready.
struct process_tracker {
    struct trace *trace;
    struct id_map process_by_pid;
    struct id_map thread_by_tid; // keys pair a process with a tid
    VECTOR(bool) is_announced;   // by process, for those that this scan has met
    uint32_t generation;         // changes when a pid comes to mean another process
};

void process_tracker_deinit(struct process_tracker *tracker);
void process_tracker_begin_scan(struct process_tracker *tracker);

// Notes that a process is described. If it `is_new` and the pid had one, that one has ended.
void process_tracker_announce(struct process_tracker *tracker, uint64_t pid, bool is_new,
                              int64_t time_ns);

// NO_ID if the trace is catalogued and has no such thread.
thread_id process_tracker_thread(struct process_tracker *tracker, uint64_t pid, uint64_t tid);

// The size of each process's thread pool over time, and when it found itself starved.
#pragma once

#include "model/scan.h"

struct pool_change {
    int64_t time_ns;
    thread_id thread;
    uint32_t worker_count; // NO_ID if the event does not say
    bool is_starvation;    // work was queued, and no thread had taken any for half a second
    bool is_blocking;      // its goal changed because of workers that were blocked on tasks
};

// Zeroed, it is ready.
struct pool_log {
    const struct trace *trace;
    VECTOR(struct pool_change) changes; // by time
    VECTOR(uint32_t) last_counts;       // by process, plus one
};

void pool_log_add_to(struct pool_log *log, struct scan *scan);
void pool_log_deinit(struct pool_log *log);

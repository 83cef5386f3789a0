// The size of each process's thread pool over time, and when it found itself starved.
#pragma once

#include "model/scan.h"

struct pool_change {
    int64_t time_ns;
    thread_id thread;
    uint32_t worker_count; // NO_ID if the event does not say
    bool is_starvation;    // it wanted more threads, because those that it had took no work
    bool is_blocking;      // it knew why: they were blocked on tasks
};

// Zeroed, it is ready.
struct pool_log {
    const struct trace *trace;
    VECTOR(struct pool_change) changes; // by time
    VECTOR(struct pool_size) sizes;     // by process
};

void pool_log_add_to(struct pool_log *log, struct scan *scan);
void pool_log_deinit(struct pool_log *log);

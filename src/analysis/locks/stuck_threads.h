// Threads that the runtime's sampler found in one place from its first round to its last. Their
// waits began before the recording, so no event tells of them.
#pragma once

#include "model/scan.h"

enum stuck_place {
    STUCK_IN_LOCK,
    STUCK_IN_RUNTIME, // before .NET 10 a lock has no frame, and looks like any native call
    STUCK_IN_WAIT,
};

struct stuck_thread {
    thread_id thread;
    stack_id stack;
    enum stuck_place place;
    int64_t start_ns, duration_ns;
};

// Zeroed, it is ready.
typedef struct stuck_threads {
    struct scan *scan;
    VECTOR(struct stuck_thread) found; // without sleepers and the framework's idle threads
    VECTOR(struct sampled_thread) threads;
} stuck_threads;

void stuck_threads_add_to(struct stuck_threads *stuck, struct scan *scan);
void stuck_threads_finish(struct stuck_threads *stuck, struct stack_namer *namer,
                          const struct stack_table *table);
void stuck_threads_deinit(struct stuck_threads *stuck);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stuck_threads, stuck_threads_deinit)

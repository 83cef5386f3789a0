// Threads whose wait no event tells of, as it began before the recording. Either the runtime's
// sampler found them in one place from its first round to its last, or the recorder says so.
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
    bool is_from_start; // or else its wait began later, and gave no event or lost it
};

// Zeroed, it is ready.
typedef struct stuck_threads {
    struct scan *scan;
    VECTOR(struct stuck_thread) found; // without sleepers and the framework's idle threads
    VECTOR(struct sampled_thread) threads;
    VECTOR(bool) is_covered; // by process
} stuck_threads;

void stuck_threads_add_to(struct stuck_threads *stuck, struct scan *scan);
void stuck_threads_finish(struct stuck_threads *stuck, struct stack_namer *namer,
                          const struct stack_table *table);

// Whether any thread of the process that was stuck would have been found.
bool stuck_threads_cover(const struct stuck_threads *stuck, process_id process);

void stuck_threads_deinit(struct stuck_threads *stuck);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(stuck_threads, stuck_threads_deinit)

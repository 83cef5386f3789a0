// Threads of a .NET process that stay in one wait. One that began before we came has no event.
//
// A look by the runtime's sampler gives the stacks, and the kernel's count of each thread's CPU
// time tells for how long they hold. So the runtime is suspended only for a moment.
#pragma once

#include "record/output/recording.h"
#include "record/pace.h"

// Zeroed but for the first group, it is ready.
struct still_threads {
    struct recording *recording;
    struct live_process *process;

    GHashTable *by_tid;
    int64_t first_ns, counted_ns; // of the first count, and of the last
    int64_t looked_ns;            // 0 unless a look is still to be reported
    struct pace pace;
};

void still_threads_deinit(struct still_threads *still);

void still_threads_expect_look(struct still_threads *still);

// Takes what a look saw of a thread. `stack` is empty if it was in managed code.
void still_threads_see(struct still_threads *still, struct place place, struct bytes stack);

// Call often. It reports a look once it has held for long enough, and threads that have moved
// since.
void still_threads_follow(struct still_threads *still);

// Reports for the last time. Without a new look, that is what held at the last count.
void still_threads_finish(struct still_threads *still);

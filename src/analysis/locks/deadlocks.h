// Threads that wait for each other's locks in a cycle when the recording ends.
#pragma once

#include "analysis/locks/wait_log.h"

// A shorter wait may be an instant of ordinary contention, seen with an owner that has since let
// go. A killed runtime also loses about 100 ms of events.
enum {
    STUCK_AFTER_MS = 250
};

struct blocked_thread {
    const struct wait *wait;
    uint64_t owner_tid; // by the latest evidence; 0 if there is none
    bool is_doubtful;   // since that evidence the lock was let go, and taken by a thread that told
                        // nothing
    uint32_t cycle;     // NO_ID if it is in none
};

// Cycles come first and whole: each of their threads waits for the next, and the last for the
// first.
struct deadlocks {
    VECTOR(struct blocked_thread) threads; // all that have waited STUCK_AFTER_MS for a lock
    uint32_t cycle_count;
};

// The log is finished, and outlives the result. The caller frees the vector.
struct deadlocks deadlocks_find(const struct wait_log *log, const struct stack_table *table);

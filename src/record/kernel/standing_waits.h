// The waits that threads were already in when we met them, which no record begins.
//
// /proc gives a blocked thread's state and stack without stopping it. They count only if the
// thread's first switch shows that it did not run meanwhile.
#pragma once

#include "record/kernel/blocked_stack.h"
#include "record/kernel/scheduler.h"

// Zeroed but for `scheduler`, it is ready. It does nothing unless that has switches.
struct standing_waits {
    struct scheduler *scheduler;
    VECTOR(struct standing_wait) waits;
    struct kernel_frames kernel;
};

void standing_waits_deinit(struct standing_waits *waits);

// For a thread of which nothing is known since the place's time.
void standing_waits_add(struct standing_waits *waits, struct place place, bool is_runnable);

// Takes each switch, before the scheduler does.
void standing_waits_switch(struct standing_waits *waits, struct place place, enum entry_kind kind);

// Call it when all records up to this time have been handled.
void standing_waits_advance(struct standing_waits *waits, int64_t until_ns);

// Unwinds the stacks of the waits up to this time, by which runtimes have listed their methods.
void standing_waits_settle(struct standing_waits *waits, int64_t until_ns);

// Accounts for the CPU time that threads use between their last sample and their exit.
//
// Each thread's timer starts from zero, so one that runs for less than an interval is never
// sampled: a script of short commands would seem to cost a tenth of what it does. The kernel still
// counts all the time, and what the samples lack of that is shared among the threads that have
// exited, as "EXITED (not sampled)" samples.
#pragma once

#include "record/kernel/cpu_samples.h"

struct exited_thread {
    struct place place;
    int64_t most_ns; // that it can have used unsampled
};

// Zeroed but for the first three, it is ready.
struct exit_time {
    struct cpu_samples *samples;
    int64_t interval_ns;
    uint32_t cpu_count;
    VECTOR(struct exited_thread) exited;
    double carried_ns; // less than an interval, on its way to the next thread
};

void exit_time_deinit(struct exit_time *time);

void exit_time_note(struct exit_time *time, struct place exit, int64_t lifetime_ns);

// Shares out up to `unsampled_ns` among the threads noted since the last call.
void exit_time_settle(struct exit_time *time, int64_t unsampled_ns);

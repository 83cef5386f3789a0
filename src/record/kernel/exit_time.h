// Accounts for the CPU time that threads use between their last sample and their exit.
//
// Each thread has its own timers, so one that lives for less than an interval may never be sampled.
// The kernel reports how long it ran, and what its samples leave of that becomes
// "EXITED (not sampled)" samples. Threads can inherit each other's timers at a switch, so no more
// is added than the whole recording lacks.
#pragma once

#include "record/kernel/cpu_samples.h"

struct exited_thread {
    struct place place;
    int64_t unsampled_ns;
};

// Zeroed but for `samples` and `interval_ns`, it is ready.
struct exit_time {
    struct cpu_samples *samples;
    int64_t interval_ns;
    VECTOR(struct exited_thread) exited; // oldest first
    double carried_ns;                   // owed, but less than a sample
    double share; // of what threads seem to owe, the part that the recording lacks
};

void exit_time_deinit(struct exit_time *time);

void exit_time_note(struct exit_time *time, struct place exit, uint64_t sample_count);

// The kernel's count for one CPU, which follows the thread's exit.
void exit_time_count(struct exit_time *time, uint32_t tid, int64_t cpu_ns);

// Takes what the whole recording lacks.
void exit_time_limit(struct exit_time *time, int64_t unsampled_ns);

// Adds the samples of the threads that had exited by `until_ns`.
void exit_time_settle(struct exit_time *time, int64_t until_ns);

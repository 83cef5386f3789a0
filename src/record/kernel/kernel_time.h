// Accounts for CPU time in the kernel when we may not sample it.
//
// The kernel then drops each tick that finds a thread in kernel code, which would inflate every
// other share. Context switches still tell how long a thread ran, and each interval of that which
// no sample stands for becomes a "KERNEL (not sampled)" sample. A thread has a timer for each CPU,
// so the time is counted by CPU too.
#pragma once

#include "record/kernel/cpu_samples.h"

// Zeroed but for `samples` and `interval_ns`, it is ready.
struct kernel_time {
    struct cpu_samples *samples;
    int64_t interval_ns;
    VECTOR(struct place) running; // by CPU, with the time counted so far; or without a process
};

void kernel_time_deinit(struct kernel_time *time);

void kernel_time_switch_in(struct kernel_time *time, struct place place);
void kernel_time_switch_out(struct kernel_time *time, uint32_t cpu, int64_t time_ns);
void kernel_time_sampled(struct kernel_time *time, struct place place);

// Counts up to this time for the threads that are running, which may be in one long system call.
void kernel_time_advance(struct kernel_time *time, int64_t time_ns);

// For when records were lost, and what ran is unknown.
void kernel_time_forget(struct kernel_time *time);

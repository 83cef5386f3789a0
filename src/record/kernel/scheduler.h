// Puts context switches and wake-ups on the timeline, for thread time.
#pragma once

#include "record/kernel/perf_sampler.h"
#include "record/kernel/unwinder.h"

// It does nothing unless the abilities have switches.
struct scheduler {
    struct unwinder *unwinder;
    struct sampling_abilities abilities;
    int64_t clock_shift_ns;
    bool has_kernel_tids; // we are in the first PID namespace
    struct id_map tid_by_kernel_tid;
};

void scheduler_init(struct scheduler *scheduler, struct unwinder *unwinder,
                    const struct perf_sampler *sampler);
void scheduler_deinit(struct scheduler *scheduler);

// For a thread that was there before its first record, and for any that ends.
void scheduler_adopt(struct scheduler *scheduler, struct live_thread *thread);
void scheduler_forget(struct scheduler *scheduler, const struct live_thread *thread);

void scheduler_note(struct scheduler *scheduler, struct place place, enum entry_kind kind);

// A sample from RING_SWITCHES, RING_WAKES or RING_TIMERS.
void scheduler_switch_sample(struct scheduler *scheduler, struct place place,
                             const struct perf_record *sample);
void scheduler_wake_sample(struct scheduler *scheduler, struct place place,
                           const struct perf_record *sample);
void scheduler_timer_sample(struct scheduler *scheduler, struct place place,
                            const struct perf_record *sample);

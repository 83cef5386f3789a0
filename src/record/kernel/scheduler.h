// Puts context switches and wake-ups on the timeline, for thread time.
#pragma once

#include "record/kernel/ring_set.h"
#include "record/kernel/unwinder.h"

// Zeroed but for `unwinder` and `abilities`, it is ready. It does nothing unless those have
// switches.
struct scheduler {
    struct unwinder *unwinder;
    struct sampling_abilities abilities;
    struct id_map tid_by_kernel_tid; // they differ within a PID namespace
};

void scheduler_deinit(struct scheduler *scheduler);

void scheduler_note(struct scheduler *scheduler, struct place place, enum entry_kind kind);

// A sample from RING_SWITCHES, RING_WAKES or RING_TIMERS.
void scheduler_switch_sample(struct scheduler *scheduler, struct place place,
                             const struct perf_record *sample);
void scheduler_wake_sample(struct scheduler *scheduler, struct place place,
                           const struct perf_record *sample);
void scheduler_timer_sample(struct scheduler *scheduler, struct place place,
                            const struct perf_record *sample);

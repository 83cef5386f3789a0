// What to record, and for how long.
#pragma once

#include "record/profile.h"

#include <stdint.h>

enum sampler_choice {
    SAMPLER_AUTO, // the kernel's, or the runtime's where that is denied
    SAMPLER_KERNEL,
    SAMPLER_RUNTIME,
    SAMPLER_NONE,
};

// Each list of texts is as typed, and ends with NULL.
struct record_options {
    const struct profile *profile;
    const char *const *providers, *const *counters, *const *kernel_events;
    bool has_thread_time;
    enum sampler_choice sampler;
    int64_t interval_ns;
    int64_t buffer_mb; // in each runtime, for its events; 0 for the default

    int64_t segment_bytes;
    int64_t ring_bytes;   // 0 to keep everything
    bool is_ring_assumed; // so it may be made smaller
    int64_t duration_ns;  // or 0

    const char *const *triggers; // that stop it
    const char *trigger_process; // or NULL
    int64_t decay_ns, delay_ns;
};

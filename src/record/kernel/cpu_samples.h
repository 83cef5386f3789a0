// Makes `cpu` events, and counts them.
#pragma once

#include "record/kernel/unwinder.h"
#include "record/output/recording.h"

struct cpu_samples {
    struct unwinder *unwinder;
    struct recorded_type *type;
    byte_buffer payload;
    uint64_t count;
};

void cpu_samples_init(struct cpu_samples *samples, struct unwinder *unwinder,
                      struct segment *segment, int64_t interval_ns);

// Call it once the unwinder has settled.
void cpu_samples_deinit(struct cpu_samples *samples);

void cpu_samples_add(struct cpu_samples *samples, struct place place,
                     const struct perf_record *record);

// A sample whose only frame says why it has no stack.
void cpu_samples_add_label(struct cpu_samples *samples, struct place place,
                           enum label_address label);

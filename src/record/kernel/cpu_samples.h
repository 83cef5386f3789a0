// Turns the kernel's samples into `cpu` events with whole stacks.
//
// A runtime reports a new method up to about 100 ms after it first runs. A sample that meets code
// not yet reported is kept as it came, and unwound again later.
#pragma once

#include "formats/perfdata/record.h"
#include "record/output/recording.h"

struct cpu_samples {
    struct recording *recording;
    struct recorded_type *type;
    byte_buffer payload;
    uint64_t count;
    size_t chain_limit;
    address_list frames;
    GQueue deferred; // oldest first
    size_t deferred_bytes;
};

void cpu_samples_init(struct cpu_samples *samples, struct recording *recording,
                      int64_t interval_ns);
void cpu_samples_deinit(struct cpu_samples *samples);

void cpu_samples_add(struct cpu_samples *samples, struct place place,
                     const struct perf_record *record);

// A sample whose only frame says why it has no stack.
void cpu_samples_add_label(struct cpu_samples *samples, struct place place,
                           enum label_address label);

// Tries the deferred samples again, and waits no longer for those up to `until_ns`.
void cpu_samples_settle(struct cpu_samples *samples, int64_t until_ns);

// Everything that a recording gets from the kernel: processes, threads, mappings and CPU samples.
#pragma once

#include "record/kernel/perf_sampler.h"
#include "record/output/recording.h"
#include "record/probes/probes.h"
#include "record/target/process_table.h"

struct kernel_source_settings {
    struct perf_sampler *sampler; // taken over; the rest must outlive the source
    const struct scope *scope;
    int64_t interval_ns;
    struct probes *probes;
    struct process_table *processes;
    struct recording *recording;
};

struct kernel_source *kernel_source_new(struct kernel_source_settings settings);
void kernel_source_free(struct kernel_source *source);

// Handles what the sampler has gathered, or with `up_to_now` all that has happened.
void kernel_source_read(struct kernel_source *source, bool up_to_now);

// Reads all that has happened, and puts every sample up to this time on the recording's timeline.
void kernel_source_settle(struct kernel_source *source, int64_t until_ns);

// Ends sampling, and reads the last of it.
void kernel_source_stop(struct kernel_source *source);

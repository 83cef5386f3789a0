// Makes PageFault events. A minor fault is sampled twice, with its stack and without, so that a
// burst costs stacks long before it costs totals. The two come one after the other on one CPU.
#pragma once

#include "record/probes/probe_list.h"
#include "record/probes/probe_output.h"

// Zeroed but for `output`, it is ready.
struct page_faults {
    struct probe_output *output;
    VECTOR(struct half_fault) halves; // by CPU
};

// Writes what is left.
void page_faults_deinit(struct page_faults *faults);

// Takes the samples of the ROLE_..._FAULT probes.
void page_faults_take(struct page_faults *faults, enum probe_role role, struct place place,
                      const struct perf_record *sample);

// The samples have reached this time.
void page_faults_advance(struct page_faults *faults, int64_t time_ns);

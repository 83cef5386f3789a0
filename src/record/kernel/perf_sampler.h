// CPU samples of a process and its descendants, from perf_event, and what the scheduler does to
// them.
//
// A thread of its own empties the rings, so that no sample is lost while the recorder reads a large
// library's symbols. Everything else here belongs to the thread that opened the sampler.
#pragma once

#include "record/kernel/ring_set.h"

struct perf_sampler;

// Sampling begins when `pid` next calls exec.
bool perf_sampler_open(uint32_t pid, int64_t interval_ns, bool wants_switches,
                       struct perf_sampler **sampler, GError **error);
void perf_sampler_free(struct perf_sampler *sampler);

struct sampling_abilities perf_sampler_abilities(const struct perf_sampler *sampler);

// All the CPU time that the processes have used, sampled or not.
int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler);

// Readable when there are records to take.
int perf_sampler_fd(const struct perf_sampler *sampler);

void perf_sampler_stop(struct perf_sampler *sampler);

typedef void perf_record_handler(void *state, const struct perf_record *record, uint32_t cpu,
                                 enum ring_kind kind);

// Hands over records in time order, and gives the time up to which it has. That is this moment if
// `up_to_now`, and otherwise whenever the rings were last emptied.
int64_t perf_sampler_take(struct perf_sampler *sampler, bool up_to_now,
                          perf_record_handler *handler, void *state);

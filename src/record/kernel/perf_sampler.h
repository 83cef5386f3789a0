// CPU samples of a process and its descendants, from perf_event: one event and ring for each CPU.
//
// A thread of its own empties the rings, so that no sample is lost while the recorder reads a large
// library's symbols. Everything else here belongs to the thread that opened the sampler.
#pragma once

#include "base/error.h"
#include "formats/perfdata/record.h"

struct perf_sampler;

// Sampling begins when `pid` next calls exec. Kernel code is sampled if that is allowed; if not,
// context switches are reported instead.
bool perf_sampler_open(uint32_t pid, int64_t interval_ns, struct perf_sampler **sampler,
                       GError **error);
void perf_sampler_free(struct perf_sampler *sampler);

bool perf_sampler_sees_kernel(const struct perf_sampler *sampler);

// All the CPU time that the processes have used, sampled or not.
int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler);

// Readable when there are records to take.
int perf_sampler_fd(const struct perf_sampler *sampler);

void perf_sampler_stop(struct perf_sampler *sampler);

typedef void perf_record_handler(void *state, const struct perf_record *record, uint32_t cpu);

// Hands over records in time order, and gives the time up to which it has. That is this moment if
// `up_to_now`, and otherwise whenever the rings were last emptied.
int64_t perf_sampler_take(struct perf_sampler *sampler, bool up_to_now,
                          perf_record_handler *handler, void *state);

// CPU samples of a scope's processes, what the scheduler does to them, and probes' samples, from
// perf_event.
//
// A thread of its own empties the rings, so that no sample is lost while the recorder reads a large
// library's symbols. Everything else here belongs to the thread that opened the sampler.
#pragma once

#include "record/kernel/ring_set.h"

struct perf_sampler;

// Opens as much as this user is allowed. On failure, `is_denied` tells that perf_event cannot be
// had at all; if not, the error has its remedy.
bool perf_sampler_open(const struct sampling_wish *wish, struct perf_sampler **sampler,
                       bool *is_denied, GError **error);
void perf_sampler_free(struct perf_sampler *sampler);

struct sampling_abilities perf_sampler_abilities(const struct perf_sampler *sampler);

// How many descendants were left out at the start, since we may not record them.
unsigned perf_sampler_hidden_count(const struct perf_sampler *sampler);

// What a time of the kernel's lacks to be on our clock, in a time namespace.
int64_t perf_sampler_clock_shift_ns(const struct perf_sampler *sampler);

// Drops the records up to now, and gives that time.
int64_t perf_sampler_begin(struct perf_sampler *sampler);

// All the CPU time that the processes have used since then, sampled or not.
int64_t perf_sampler_cpu_ns(const struct perf_sampler *sampler);

// Readable when there are records to take.
int perf_sampler_fd(const struct perf_sampler *sampler);

// Drops the records after now, and gives that time.
int64_t perf_sampler_stop(struct perf_sampler *sampler);

// Whether a ring was full at the stop. What it had dropped is counted as one record.
bool perf_sampler_has_untold_losses(const struct perf_sampler *sampler);

typedef void perf_record_handler(void *state, const struct perf_record *record,
                                 const struct perf_ring *ring);

// Hands over records in time order, and gives the time up to which it has. That is this moment if
// `up_to_now`, and otherwise whenever the rings were last emptied.
int64_t perf_sampler_take(struct perf_sampler *sampler, bool up_to_now,
                          perf_record_handler *handler, void *state);

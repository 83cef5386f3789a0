// Turning the runtime sampler's wall-clock samples into an estimate of CPU time.
#pragma once

#include "analysis/cpu/runtime_sampler.h"

// Drops the samples of threads that are known to be waiting, charges the frames in which the
// runtime stops a thread to their caller, and shares out `cpu_count` CPUs (0 if unknown) where more
// threads than that were left at one time. Uses up the sampler's contexts.
void cpu_estimate_apply(struct stack_source *source, struct runtime_sampler *sampler,
                        uint32_t cpu_count);

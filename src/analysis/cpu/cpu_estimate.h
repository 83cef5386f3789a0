// Turning the runtime sampler's wall-clock samples into an estimate of CPU time.
#pragma once

#include "model/stack_source.h"

// Drops the samples of threads that are known to be waiting, and charges the frames in which the
// runtime stops a thread to their caller. `is_external` is by sample.
void cpu_estimate_apply(struct stack_source *source, const bool *is_external);

// Opens the best CPU sampler that this user may have, and says what a lesser one costs.
#pragma once

#include "record/kernel/perf_sampler.h"
#include "record/probes/probes.h"
#include "record/record_options.h"

struct samplers {
    struct perf_sampler *kernel; // or NULL
    bool takes_samples;          // of CPU time; if not, it is there for its probes
    bool uses_runtime;           // instead, or beside it for the stacks of waits
    char *shortfall;             // sentences for the user, or NULL; free it with g_free
};

bool samplers_choose(const struct record_options *options, const struct scope *scope,
                     const struct probes *probes, struct samplers *chosen, GError **error);

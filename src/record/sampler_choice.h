// Opens the best CPU sampler that this user may have, and says what a lesser one costs.
#pragma once

#include "record/kernel/perf_sampler.h"
#include "record/record.h"

struct samplers {
    struct perf_sampler *kernel; // or NULL
    bool uses_runtime;           // instead, or beside it for the stacks of waits
    char *shortfall;             // sentences for the user, or NULL; free it with g_free
};

bool samplers_choose(const struct record_options *options, uint32_t pid, struct samplers *chosen,
                     GError **error);

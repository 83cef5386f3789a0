// Opens the best CPU sampler that this user may have, and says what a lesser one costs.
#pragma once

#include "record/kernel/perf_sampler.h"
#include "record/record.h"

// `sampler` stays NULL if the runtime's is to be used. `shortfall` is a sentence for the user, or
// NULL; free it with g_free.
bool sampler_choose(const struct record_options *options, uint32_t pid,
                    struct perf_sampler **sampler, char **shortfall, GError **error);

#include "analysis/sources.h"

#include "analysis/cpu/cpu_sources.h"

const struct source_kind source_kinds[] = {
    {"cpu", "CPU time; an estimate if only the runtime's sampler ran", cpu_source_build},
    {"samples", "every sample as it was taken, each counting 1", samples_source_build},
    {"thread-time", "wall-clock time of each thread, waiting included", thread_time_source_build},
    {0},
};

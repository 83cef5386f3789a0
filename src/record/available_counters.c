#include "record/available_counters.h"

#include "record/probes/counters.h"

void available_counters_each(void (*take)(const char *name, uint64_t period), GError **lack)
{
    bool has_hardware = false;
    const struct probe *counter;
    for (size_t i = 0; (counter = counter_get(i)); i++) {
        if (!probe_check(counter, counter->name, *lack ? NULL : lack))
            continue;
        take(counter->name, counter->period);
        has_hardware |= counter->type != PERF_TYPE_SOFTWARE;
    }
    if (has_hardware)
        g_clear_error(lack);
}

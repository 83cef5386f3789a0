// When to repeat a look at /proc whose cost grows with the number of processes or threads: as often
// as wished, but within 1/200 of one processor. Zeroed, it is due.
#pragma once

#include "record/clock.h"

#include <stdbool.h>

struct pace {
    int64_t due_ns, began_cpu_ns;
};

static inline int64_t pace_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * NS_PER_SECOND + used.tv_nsec;
}

// If true, do the work and call pace_end.
static inline bool pace_begin(struct pace *pace)
{
    if (clock_now_ns() < pace->due_ns)
        return false;
    pace->began_cpu_ns = pace_cpu_ns();
    return true;
}

static inline void pace_end(struct pace *pace, int64_t period_ns)
{
    int64_t affordable_ns = 200 * (pace_cpu_ns() - pace->began_cpu_ns);
    pace->due_ns = clock_now_ns() + (affordable_ns > period_ns ? affordable_ns : period_ns);
}

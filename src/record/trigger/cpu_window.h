// CPU use over the last half second. Zeroed, it has no readings.
#pragma once

#include "record/clock.h"

#include <math.h>
#include <stddef.h>

// Long enough that the kernel's ticks of 10 ms are 2% of it.
#define CPU_WINDOW_NS (NS_PER_SECOND / 2)

enum {
    CPU_WINDOW_READINGS = 8
};

struct cpu_window {
    struct {
        int64_t time_ns, used_ns;
    } readings[CPU_WINDOW_READINGS];
    size_t count; // ever; the newest is at count - 1, modulo their number
};

// -1 if there is no such clock.
static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * NS_PER_SECOND + time.tv_nsec : -1;
}

// Takes the CPU time used since the reading before. They are at least 80 ms apart.
static inline void cpu_window_add(struct cpu_window *window, int64_t time_ns, int64_t used_ns)
{
    size_t at = window->count++ % CPU_WINDOW_READINGS;
    window->readings[at].time_ns = time_ns;
    window->readings[at].used_ns = used_ns;
}

// 100 is one core. NaN until the readings span the window.
static inline double cpu_window_percent(const struct cpu_window *window)
{
    int64_t used_ns = 0,
            end_ns = window->readings[(window->count - 1) % CPU_WINDOW_READINGS].time_ns;
    for (size_t back = 1; back < window->count && back < CPU_WINDOW_READINGS; back++) {
        used_ns += window->readings[(window->count - back) % CPU_WINDOW_READINGS].used_ns;
        int64_t span_ns =
            end_ns - window->readings[(window->count - back - 1) % CPU_WINDOW_READINGS].time_ns;
        if (span_ns >= CPU_WINDOW_NS)
            return 100 * (double)used_ns / (double)span_ns;
    }
    return NAN;
}

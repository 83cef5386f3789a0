// CPU use over the last half second. Zeroed, it has no readings.
#pragma once

#include "record/clock.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    CPU_WINDOW_READINGS = 8
};

// The recorder can lose the CPU in the middle of a reading, so its time is known only to lie
// between two.
struct cpu_reading {
    int64_t earliest_ns, latest_ns;
    int64_t used_ns; // since the reading before
};

struct cpu_window {
    struct cpu_reading readings[CPU_WINDOW_READINGS];
    size_t count; // ever; the newest is at count - 1, modulo their number
};

// They are at least 80 ms apart.
void cpu_window_add(struct cpu_window *window, struct cpu_reading reading);

// The least that it can have been, or the most; 100 is one core. NaN until there are enough
// readings.
double cpu_window_percent(const struct cpu_window *window, bool wants_most);

// The time, during a check that began at `check_ns`.
int64_t reading_time_ns(int64_t check_ns);

// -1 if there is no such clock.
int64_t clock_read_ns(clockid_t clock);

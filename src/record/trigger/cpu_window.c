#include "record/trigger/cpu_window.h"

#include <math.h>

// Long enough that the kernel's ticks of 10 ms are 2% of it.
#define WINDOW_NS (NS_PER_SECOND / 2)

void cpu_window_add(struct cpu_window *window, struct cpu_reading reading)
{
    window->readings[window->count++ % CPU_WINDOW_READINGS] = reading;
}

static const struct cpu_reading *reading_at(const struct cpu_window *window, size_t back)
{
    return &window->readings[(window->count - 1 - back) % CPU_WINDOW_READINGS];
}

double cpu_window_percent(const struct cpu_window *window, bool wants_most)
{
    int64_t used_ns = 0;
    for (size_t back = 1; back < window->count && back < CPU_WINDOW_READINGS; back++) {
        const struct cpu_reading *first = reading_at(window, back), *last = reading_at(window, 0);
        used_ns += reading_at(window, back - 1)->used_ns;
        int64_t shortest_ns = last->earliest_ns - first->latest_ns;
        if (shortest_ns >= WINDOW_NS)
            return 100 * (double)used_ns /
                   (double)(wants_most ? shortest_ns : last->latest_ns - first->earliest_ns);
    }
    return NAN;
}

int64_t reading_time_ns(int64_t check_ns)
{
    int64_t now_ns = clock_now_ns();
    return now_ns > check_ns ? now_ns : check_ns;
}

int64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * NS_PER_SECOND + time.tv_nsec : -1;
}

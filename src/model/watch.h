// Lets other threads follow a piece of work on a trace, and stop it.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

// Zeroed, it is ready. Any thread may use it.
struct watch {
    _Atomic float progress;  // of the scan under way, from 0 to 1
    _Atomic int64_t stop_us; // the monotonic time from which the work is unwanted, or 0
    atomic_int dependants;   // others who wait for what it builds, so that it goes on
};

// Fails once the work should stop. `watch` may be NULL.
static inline bool watch_check(struct watch *watch, GError **error)
{
    bool is_unwanted = watch && watch->stop_us != 0 && watch->dependants == 0 &&
                       g_get_monotonic_time() >= watch->stop_us;
    return !is_unwanted || fail_with(error, "cancelled");
}

// Windows' performance counters, as CATEGORY:COUNTER:INSTANCE, and what measures the same here.
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct counter_match {
    const char *trigger;  // NULL if the text had no condition
    const char *provider; // of the EventCounter that has its values, or NULL
    bool is_of_process;
    const char *process; // that the instance names; NULL for any
    const char *caveat;  // how its meaning differs, or NULL
};

// `text` ends in >N or <N, which must hold for `seconds`. The results are in the arena.
bool counter_trigger_match(struct arena *arena, const char *text, const char *seconds,
                           struct counter_match *match, GError **error);

// `text` may end in @SECONDS.
bool counter_monitor_match(struct arena *arena, const char *text, struct counter_match *match,
                           GError **error);

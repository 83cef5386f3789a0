// The counters of --kernel-events that this user can sample on this machine.
#pragma once

#include <glib.h>
#include <stdint.h>

// Calls `take` for each, with its default period. If none is the processor's, `lack` says why.
void available_counters_each(void (*take)(const char *name, uint64_t period), GError **lack);

// Compares what we know with /proc, for what the kernel's records do not tell: what was there at
// the start, what enters or leaves a cgroup, and exits whose records were lost.
#pragma once

#include "record/kernel/tasks.h"

// Call it at the start and then now and again, with all records up to this time handled.
void census_take(struct tasks *tasks, int64_t time_ns, bool is_first);

// The lines of GcStats that scripts search for, such as "Gen2 Pause Time Mean: 12.345 ms".
#pragma once

#include "query/result.h"

#include <stdio.h>

// `answer` is the gc view's. Each line comes exactly once, whatever the trace holds.
void gc_figures_print(const struct result *answer, FILE *out);

// The table that is in a summary under this name, or NULL.
const struct result *summary_part(const struct result *answer, const char *name);

// The two tables of the `counters` view: a row for each series, or for each point.
#pragma once

#include "query/counters_report.h"

void counters_show_series(const struct counters *self, struct result *table);

// Gives the first `top` points, or all if it is 0: streamed, unless they were kept. The counters
// are the result's state.
void counters_show_points(struct counters *self, size_t top, struct result *result);

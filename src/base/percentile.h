// Percentiles by nearest rank, so that each is one of the values.
#pragma once

#include <stddef.h>
#include <stdint.h>

// There is at least one value. It reorders them, in time that grows in step with their number.
int64_t percentile_select(int64_t *values, size_t count, unsigned percent);

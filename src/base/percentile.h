// Percentiles by nearest rank, so that each is one of the values.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Gives one for each of the percents. There is at least one value. It reorders them, in time that
// grows in step with their number.
void percentiles_select(int64_t *values, size_t count, const unsigned *percents,
                        size_t percent_count, int64_t *found);

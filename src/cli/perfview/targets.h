// Which processes a line of PerfView's records.
#pragma once

#include "cli/perfview/translation.h"

void target_translate(struct translation *self);

// Makes targets of a provider's @ProcessIDFilter and @ProcessNameFilter, and gives the rest of it.
const char *process_filters_take(struct translation *self, const char *spec);

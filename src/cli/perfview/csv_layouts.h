// The columns of PerfView's CSV files, filled from the rows of our views.
#pragma once

#include "cli/perfview/verbs.h"
#include "query/result.h"

// The rows of one process, or with a NULL `pid` all, under PerfView's headings for the action.
// The answer must outlive the table.
struct result *csv_table_new(enum verb_action action, const struct result *answer,
                             const uint64_t *pid);

// The files of PerfView's user commands, beside the trace and under the names that it gives them.
#pragma once

#include "cli/perfview/verbs.h"
#include "query/result.h"

// `path` is the trace's. Says on stderr what it wrote.
bool report_files_write(enum verb_action action, const struct result *answer, const char *path,
                        GError **error);

// Printing a result for a person. Nothing from a trace or an argument is written in a form that a
// terminal would act on. A failed write is left for the caller to find with ferror.
#pragma once

#include "cli/terminal.h"
#include "query/result.h"

// Fails only if rows are streamed and the trace cannot be read. Streamed rows come before the
// summary and the quality.
bool print_text(struct result *result, const char *path, struct terminal terminal, GError **error);

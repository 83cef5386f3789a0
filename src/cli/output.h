// Printing a result. Nothing from a trace or an argument is written in a form that a terminal or a
// spreadsheet would act on. A failed write is left for the caller to find with ferror.
#pragma once

#include "cli/terminal.h"
#include "query/result.h"

// These fail only if rows are streamed and the trace cannot be read. Streamed rows come before the
// summary and the quality.
bool print_text(struct result *result, const char *path, struct terminal terminal, GError **error);
bool print_json(struct result *result, FILE *out, GError **error);
bool print_csv(struct result *result, FILE *out, GError **error);

// Sentences on what limits the answer: first the warnings, then the notes. `warning_count` may be
// NULL.
GPtrArray *quality_remarks(const struct quality *quality, unsigned *warning_count);

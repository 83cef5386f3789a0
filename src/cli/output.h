// Printing a result. Nothing from a trace or an argument is written in a form that a terminal or a
// spreadsheet would act on. A failed write is left for the caller to find with ferror.
#pragma once

#include "cli/terminal.h"
#include "query/result.h"

void print_text(const struct result *result, const char *path, struct terminal terminal);
void print_json(const struct result *result, FILE *out);
void print_csv(const struct result *result, FILE *out);

// Sentences on what limits the answer: first the warnings, then the notes. `warning_count` may be
// NULL.
GPtrArray *quality_remarks(const struct quality *quality, unsigned *warning_count);

// A result as JSON or CSV, a row at a time. Nothing from a trace or an argument is written in a
// form that a terminal or a spreadsheet would act on. A failed write is left for the caller to find
// with ferror.
#pragma once

#include "query/result.h"

#include <stdio.h>

// These fail only if rows are streamed and the trace cannot be read. Streamed rows come before the
// summary and the quality.
bool print_json(struct result *result, FILE *out, GError **error);
bool print_csv(struct result *result, FILE *out, GError **error);

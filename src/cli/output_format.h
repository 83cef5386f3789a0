// The option --format, and printing a result as it says.
#pragma once

#include "query/query.h"

#include <stdio.h>

enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV
};

extern const struct parameter format_parameters[];

// `path` is what the result is about, for its title.
bool print_result(struct result *answer, const char *path, enum output_format format, FILE *out,
                  GError **error);

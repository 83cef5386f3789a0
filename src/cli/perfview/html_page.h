// A result as a page that stands alone, runs nothing and fetches nothing.
#pragma once

#include "query/result.h"

#include <stdio.h>

// Its rows are not streamed. A failed write is left for the caller to find with ferror.
void html_page_print(const struct result *result, const char *path, FILE *out);

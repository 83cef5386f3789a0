// Some rows and columns of a table, as a table of its own.
#pragma once

#include "query/result.h"

struct excerpt_bounds {
    size_t offset, limit;       // of rows; either may pass the end
    const char *const *columns; // their names, ending with NULL; or NULL for all
};

// It has only columns and rows, which it reads from `whole` as they are asked for.
struct result *excerpt_new(const struct result *whole, struct excerpt_bounds bounds);

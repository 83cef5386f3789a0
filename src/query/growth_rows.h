// What grew, as the columns and rows of a result.
#pragma once

#include "query/common.h"
#include "query/growth.h"

enum growth_kind {
    GROWTH_TYPES,
    GROWTH_PATHS,
    GROWTH_RETAINED,
};

// Gives the result an empty growth, which it frees.
struct growth *result_hold_growth(struct result *result, enum growth_kind kind,
                                  size_t snapshot_count);

// Lists the rows that changed, in the query's order.
bool result_show_growth(struct result *result, const struct query *query, GError **error);

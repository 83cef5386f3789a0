// What views share: the meaning of the common parameters, and a source's word on its quality.
#pragma once

#include "analysis/stacks/time_range.h"
#include "query/query.h"

// The most rows to give, or 0 for all. `brief_count` is the default of a brief query.
size_t query_top(const struct query *query, size_t brief_count);

// For the parameters of a view that calls query_arrange_rows.
#define SORT_PARAMETERS                                                                            \
    {"sort", PARAMETER_TEXT, "COLUMN", "Order the rows by this column, as JSON and CSV name it"},  \
    {                                                                                              \
        "reverse", PARAMETER_FLAG, NULL, "Reverse that order"                                      \
    }

// Applies sort, reverse and top to the `row_count` rows of a list. `order` is the default column.
bool query_arrange_rows(const struct query *query, struct result *result, const char *order,
                        size_t brief_count, GError **error);

struct time_range query_range(const struct query *query);

// A flag for each thread of a catalogued trace, in the result's arena; or NULL if the query names
// no process and no thread.
bool query_threads(const struct query *query, const struct trace *trace, struct result *result,
                   const bool **selected, GError **error);

// Adds the facts process, thread, from_ms and to_ms, for those that the query sets.
void result_add_selection(struct result *result, const struct query *query);

void result_describe_source(struct result *result, const struct stack_source *source);

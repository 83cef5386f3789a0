// What views share: the meaning of the common parameters, and a source's word on its quality.
#pragma once

#include "analysis/stacks/time_range.h"
#include "query/query.h"

// The most rows to give, or 0 for all. `brief_count` is the default of a brief query.
size_t query_top(const struct query *query, size_t brief_count);

struct time_range query_range(const struct query *query);

// A flag for each thread of a catalogued trace, in the result's arena; or NULL if the query names
// no process and no thread.
bool query_threads(const struct query *query, const struct trace *trace, struct result *result,
                   const bool **selected, GError **error);

// Adds the facts process, thread, from_ms and to_ms, for those that the query sets.
void result_add_selection(struct result *result, const struct query *query);

void result_describe_source(struct result *result, const struct stack_source *source);

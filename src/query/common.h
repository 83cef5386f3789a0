// What views share: the meaning of the common parameters, and a source's word on its quality.
#pragma once

#include "analysis/stacks/time_range.h"
#include "query/query.h"

// Gives a thing from the query's memo, which the result holds from then on; NULL on failure.
const void *query_recall(const struct query *query, const struct memo_kind *kind, const char *key,
                         const void *input, struct trace *trace, struct result *result,
                         GError **error);

// The query's arguments of these names, which end with NULL, as a key for the memo; the whole
// question if `names` is NULL. The caller frees it.
char *query_key(const struct query *query, const char *const *names);

// The most rows to give, or 0 for all. `brief_count` is the default of a brief query.
size_t query_top(const struct query *query, size_t brief_count);

// For the parameters of a view that calls query_arrange_rows.
#define SORT_PARAMETERS                                                                            \
    {"sort", PARAMETER_TEXT, "COLUMN", "Order by this column: its title or JSON name"},            \
    {                                                                                              \
        "reverse", PARAMETER_FLAG, NULL, "Reverse that order"                                      \
    }

#define ACTIVITY_PARAMETER                                                                         \
    {                                                                                              \
        "activity", PARAMETER_TEXT, "NAME", "Take these Start and Stop events as the requests"     \
    }

// Orders a part of a summary by a column. A person gets only the top of it.
void query_arrange_part(const struct query *query, struct result *part, const char *order,
                        size_t brief_count);

// The column that `sort` names, or else the column `order`.
bool query_sort_column(const struct query *query, const struct result *result, const char *order,
                       size_t *column, GError **error);

// Applies sort, reverse and top to the `row_count` rows of a list. `order` is the default column.
bool query_arrange_rows(const struct query *query, struct result *result, const char *order,
                        size_t brief_count, GError **error);

struct time_range query_range(const struct query *query);

// A flag for each thread of a catalogued trace, in the result's arena; or NULL if the query names
// no process and no thread.
bool query_threads(const struct query *query, const struct trace *trace, struct result *result,
                   const bool **selected, GError **error);

// False if the selected threads are all of processes whose runtime, if any, was not recorded. Their
// lack of its events then shows nothing.
bool threads_have_runtime(const struct trace *trace, const bool *selected);

extern const char *const NO_RUNTIME;

// The time range and the threads of a query, together.
struct selection {
    struct time_range range;
    const bool *threads;   // NULL for all
    const bool *processes; // those with any such thread
    bool has_runtime;
};

bool query_selection(const struct query *query, const struct trace *trace, struct result *result,
                     struct selection *selection, GError **error);

static inline bool selection_touches(const struct selection *selection, thread_id thread,
                                     int64_t start_ns, int64_t end_ns)
{
    return (!selection->threads || selection->threads[thread]) &&
           time_range_touches(selection->range, (double)start_ns, (double)end_ns);
}

// Adds the facts process and thread, for those that the query sets.
void result_add_thread_selection(struct result *result, const struct query *query);

// The same, and from_ms and to_ms.
void result_add_selection(struct result *result, const struct query *query);

// Unless `is_recorded`, their values are NOT_RECORDED.
void result_add_facts(struct result *result, const struct fact *facts, size_t count,
                      bool is_recorded);

// The metric in the range, for each thread. The caller frees it.
double *source_sum_by_thread(const struct stack_source *source, size_t thread_count,
                             struct time_range range);

void result_describe_source(struct result *result, const struct stack_source *source);

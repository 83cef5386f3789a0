// Which stack source a query asks for, and with what options.
#pragma once

#include "analysis/sources.h"
#include "query/events_selection.h"
#include "query/heap_supply.h"

struct choice source_choice(size_t index);

#define PRIORITY_PARAMETER                                                                         \
    {                                                                                              \
        "priority", PARAMETER_TEXT, "RULES", "Prefer these holders in a heap: PAT->NUMBER"         \
    }

// Each of these implies its source.
#define SOURCE_PARAMETERS                                                                          \
    {"lock", PARAMETER_TEXT, "ID", "Only the contention for this lock"},                           \
        {"request", PARAMETER_COUNT, "N", "Only the time of the request with this number"},        \
        {"counter", PARAMETER_TEXT, "NAME", "Which recorded counter, such as cycles"},             \
        ACTIVITY_PARAMETER, EVENT_PARAMETERS, PRIORITY_PARAMETER, SNAPSHOT_PARAMETER

const struct source_kind *source_kind_built_by(source_builder *build);

const struct source_kind *query_source(const struct query *query);

bool query_check_source(const struct query *query, GError **error);

// Tells the query's source of this kind from any other, in a memo. The caller frees it.
char *query_source_key(const struct query *query, const struct source_kind *kind);

// The source of this kind, with the options that the query sets, from the query's memo. The result
// holds it, and the trace is then catalogued. NULL on failure.
const struct stack_source *query_recall_source(const struct query *query,
                                               const struct source_kind *kind, struct trace *trace,
                                               struct result *result, GError **error);

// The same for a kind that needs a heap, if the caller has recalled that: the query's, or NULL.
const struct stack_source *query_recall_heap_source(const struct query *query,
                                                    const struct source_kind *kind,
                                                    const struct heap_graph *heap,
                                                    struct trace *trace, struct result *result,
                                                    GError **error);

// Adds a fact for each option that the query sets.
void result_add_source_selection(struct result *result, const struct query *query);

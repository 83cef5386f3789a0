// Which stack source a query asks for, and with what options.
#pragma once

#include "analysis/sources.h"
#include "query/events_selection.h"

struct choice source_choice(size_t index);

// Each of these implies its source.
#define SOURCE_PARAMETERS                                                                          \
    {"lock", PARAMETER_TEXT, "ID", "Only the contention for this lock"},                           \
        {"request", PARAMETER_COUNT, "N", "Only the time of the request with this number"},        \
        ACTIVITY_PARAMETER, EVENT_PARAMETERS

const struct source_kind *query_source(const struct query *query);

bool query_check_source(const struct query *query, GError **error);

// The query passed that check.
bool query_build_source(const struct query *query, struct trace *trace, struct result *result,
                        struct stack_source **source, GError **error);

// Adds a fact for each option that the query sets.
void result_add_source_selection(struct result *result, const struct query *query);

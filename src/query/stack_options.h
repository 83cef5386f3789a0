// What the options of `stacks` ask of the stack engine.
#pragma once

#include "analysis/stacks/view.h"
#include "query/common.h"

extern const struct parameter stack_parameters[];

// The options that decide the name rules. Ends with NULL.
extern const char *const stack_pattern_options[];

// Compiles those. NULL on failure.
struct stack_filter *query_stack_filter(const struct query *query, GError **error);

enum stack_view_kind query_stack_view(const struct query *query);

const char *stack_view_name(enum stack_view_kind kind);
const char *stack_view_title(enum stack_view_kind kind);

// The order and the limits.
struct stack_view_options query_view_options(const struct query *query);

// Refuses bad patterns, and options that the view has no use for.
bool query_check_stack_options(const struct query *query, GError **error);

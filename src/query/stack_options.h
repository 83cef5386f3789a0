// What the options of `stacks` ask of the stack engine.
#pragma once

#include "analysis/stacks/view.h"
#include "query/common.h"

extern const struct parameter stack_parameters[];

struct choice stack_view_choice(size_t index);
struct choice preset_choice(size_t index);

// clang-format off
#define PATTERN_PARAMETERS                                                                         \
    {"preset", PARAMETER_CHOICE, "PRESET", "Ready-made groups", preset_choice, true},              \
    {"group", PARAMETER_TEXT, "RULES", "Rename frames: PAT->NAME or PAT=>NAME", NULL, true},       \
    {"fold", PARAMETER_TEXT, "PATTERNS", "Charge these frames to their callers", NULL, true},      \
    {"include", PARAMETER_TEXT, "PATTERNS", "Keep stacks that match all of these", NULL, true},    \
    {"exclude", PARAMETER_TEXT, "PATTERNS", "Drop stacks that match any of these", NULL, true}

#define ROW_PARAMETERS                                                                             \
    {"fold-percent", PARAMETER_PERCENT, "P", "Fold the names that cost under P%"},                 \
    {"drill", PARAMETER_TEXT, "SPEC", "Keep the samples of a row of another view", NULL, true},    \
    {"min-percent", PARAMETER_PERCENT, "P", "Hide, but still count, rows under P%"},               \
    {"open", PARAMETER_TEXT, "LIST", "Open only these nodes: hot, all, ID, ID*, -ID"},             \
    {"zoom", PARAMETER_TEXT, "ID", "Only this node's ancestors and subtree"},                      \
    {"find", PARAMETER_TEXT, "PATTERNS", "Mark the rows that match any of these"},                 \
    {"patterns", PARAMETER_FLAG, NULL, "Add each row's patterns to JSON and CSV"}
// clang-format on

// The names of PATTERN_PARAMETERS, which decide the name rules. Ends with NULL.
extern const char *const stack_pattern_options[];

bool query_has_patterns(const struct query *query);

// Compiles those. NULL on failure.
struct stack_filter *query_stack_filter(const struct query *query, GError **error);

enum stack_view_kind query_stack_view(const struct query *query);

const char *stack_view_name(enum stack_view_kind kind);
const char *stack_view_title(enum stack_view_kind kind);

// The order and the limits.
struct stack_view_options query_view_options(const struct query *query);

// Refuses bad patterns, and options that the view has no use for.
bool query_check_stack_options(const struct query *query, GError **error);

// A view of the stack engine, as the columns and rows of a result.
#pragma once

#include "analysis/stacks/view.h"
#include "query/result.h"

// Owns all that it points to but the source.
struct stack_answer {
    struct stack_filter *filter;
    const struct stack_source *source;
    bool has_runtime;              // among the selected processes
    struct stack_profile *profile; // NULL if the source was not recorded
    struct stack_view_options options;
    struct stack_view view;
};

// Gives the result an empty answer, which it frees.
struct stack_answer *result_hold_stack_answer(struct result *result);

// Sets the columns and rows from the answer that the result holds.
void result_show_stack_answer(struct result *result);

enum column_type column_type_of_unit(enum metric_unit unit);

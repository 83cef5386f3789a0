// A view of the stack engine, as the columns and rows of a result.
#pragma once

#include "analysis/stacks/name_patterns.h"
#include "analysis/stacks/view.h"
#include "query/query.h"

// The result holds the source, the profile and a draft that is not its own.
struct stack_answer {
    const struct stack_source *source;
    const struct stack_profile *profile; // NULL if the source was not recorded
    struct draft_plan plan;
    struct draft *own_draft;
    struct stack_view view;
    bool *found_labels; // or NULL

    // Made as rows are read. Each is NULL if it has no column.
    when_text *whens; // by row
    node_text *nodes; // by row
    struct name_patterns *patterns;
    size_t rows_charted_together;
};

// Gives the result an empty answer, which it frees.
struct stack_answer *result_hold_stack_answer(struct result *result);

// Sets the columns and rows from the answer that the result holds.
void result_show_stack_answer(struct result *result, const struct query *query);

enum column_type column_type_of_unit(enum metric_unit unit);

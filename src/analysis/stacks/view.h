// The five views of a profile, with the columns that PerfView gives them: see docs/stacks.md.
#pragma once

#include "analysis/stacks/profile.h"

enum stack_view_kind {
    VIEW_BY_NAME,
    VIEW_TREE,
    VIEW_CALLERS,
    VIEW_CALLEES,
    VIEW_CALLER_CALLEE,
};

enum stack_order {
    ORDER_EXCLUSIVE,
    ORDER_INCLUSIVE,
    ORDER_EXCLUSIVE_COUNT,
    ORDER_INCLUSIVE_COUNT,
    ORDER_FOLD,
    ORDER_FIRST,
    ORDER_LAST,
    ORDER_NAME,
};

struct stack_view_options {
    enum stack_view_kind kind;
    label_id focus;         // of the three views that have one
    enum stack_order order; // of a list, or of siblings in a tree

    // At most this many rows, or 0 for all: the first of a list, the heaviest of a tree, and that
    // many on each side of Caller-Callee.
    size_t top;

    // Hides rows whose inclusive metric is below this share of the focus's, or else of the total.
    // In the Call Tree and Callees, the hot path shows for as long as it carries its weight.
    double min_percent;

    bool omits_when;
};

enum row_role {
    ROLE_CALLER,
    ROLE_FOCUS,
    ROLE_CALLEE,
};

enum {
    WHEN_BUCKETS = 32
};

struct stack_row {
    label_id label;
    enum row_role role; // in Caller-Callee
    struct totals inclusive;
    struct amount exclusive, folded;
    char when[WHEN_BUCKETS + 1];

    // In a tree.
    uint32_t depth;
    uint32_t parent; // the index of an earlier row, or NO_ID
    uint32_t hidden_children;
    double hidden_metric; // inclusive, of those children
};

// Rows in the order they are shown; a tree is flattened depth first.
struct stack_view {
    struct stack_row *rows;
    size_t row_count;
    size_t hidden_count; // rows of a list that `top` and `min_percent` left out
};

static inline bool stack_view_is_tree(enum stack_view_kind kind)
{
    return kind != VIEW_BY_NAME && kind != VIEW_CALLER_CALLEE;
}

static inline bool stack_view_has_focus(enum stack_view_kind kind)
{
    return kind != VIEW_BY_NAME && kind != VIEW_TREE;
}

// Joins the profile if the view needs that. Fails only for a Callers tree too large to hold.
bool stack_view_init(struct stack_view *view, struct stack_profile *profile,
                     const struct stack_view_options *options, GError **error);
void stack_view_deinit(struct stack_view *view);

// The views of a profile, with the columns that PerfView gives them: see docs/stacks.md.
#pragma once

#include "analysis/stacks/outline.h"

enum stack_view_kind {
    VIEW_BY_NAME,
    VIEW_TREE,
    VIEW_INVERTED,
    VIEW_CALLERS,
    VIEW_CALLEES,
    VIEW_CALLER_CALLEE,
};

enum stack_order {
    ORDER_EXCLUSIVE,
    ORDER_INCLUSIVE,
    ORDER_EXCLUSIVE_COUNT,
    ORDER_INCLUSIVE_COUNT,
    ORDER_AVERAGE,
    ORDER_FOLD,
    ORDER_FOLD_COUNT,
    ORDER_FIRST,
    ORDER_LAST,
    ORDER_NAME,
};

struct stack_view_options {
    enum stack_order order; // of a list, or of siblings in a tree
    bool is_reversed;

    // At most this many rows, or 0 for all: the first of a list, the heaviest of a tree, and that
    // many on each side of Caller-Callee.
    size_t top;

    // Hides rows whose inclusive metric is below this share of the top of the tree, of the node
    // zoomed to, of the focus, or else of the total.
    double min_percent;

    // The rest are for trees.
    bool shows_hot_path;           // whatever `min_percent` says, while it carries its weight
    const node_id *zoom;           // only this node's ancestors and subtree; or NULL
    const struct outline *outline; // or NULL
    const bool *found_labels;      // an outline opens the way to these; or NULL

    struct watch *watch; // may be NULL
};

enum row_role {
    ROLE_CALLER,
    ROLE_FOCUS,
    ROLE_CALLEE,
};

static inline const char *row_role_name(enum row_role role)
{
    return role == ROLE_CALLER ? "caller" : role == ROLE_FOCUS ? "focus" : "callee";
}

enum {
    WHEN_BUCKETS = 32
};

struct stack_row {
    label_id label;
    enum row_role role; // in Caller-Callee
    struct totals inclusive;
    struct amount exclusive, folded;

    // In a tree.
    node_id node;
    uint32_t depth;
    uint32_t parent; // the index of an earlier row, or NO_ID
    uint32_t hidden_children;
    double hidden_metric; // inclusive, of those children
};

// A row of the draft, where it is shown.
struct placed_row {
    node_id node;
    double hidden_metric;
    uint32_t row, depth, parent, hidden_children;
};

// Rows in the order they are shown; a tree is flattened depth first.
struct stack_view {
    const struct draft *draft;
    VECTOR(struct placed_row) rows;
    size_t hidden_count; // rows of a list that `top` and `min_percent` left out
    bool lacks_zoom;     // there is no such node, so this is the whole tree
};

static inline bool stack_view_is_tree(enum stack_view_kind kind)
{
    return kind != VIEW_BY_NAME && kind != VIEW_CALLER_CALLEE;
}

// Whether a row's children are its callers.
static inline bool stack_view_is_upward(enum stack_view_kind kind)
{
    return kind == VIEW_INVERTED || kind == VIEW_CALLERS;
}

static inline bool stack_view_has_focus(enum stack_view_kind kind)
{
    return kind == VIEW_CALLERS || kind == VIEW_CALLEES || kind == VIEW_CALLER_CALLEE;
}

struct draft_plan {
    enum stack_view_kind kind;
    label_id focus;     // of the three views that have one
    bool keeps_charges; // for drill_mark_sites of a row's own samples
};

// Whether the view needs a joined profile, which this one is not.
bool draft_needs_join(const struct stack_profile *profile, struct draft_plan plan);

// A draft is every row that a view could show, in no order. An upward one grows as views are made
// of it, and any other is immutable. The profile must outlive it.
typedef struct draft draft;

struct draft *draft_new(const struct stack_profile *profile, struct draft_plan plan);
void draft_free(struct draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(draft, draft_free)

// An upward draft is shared by growing the rows that any view of it needs, and copying it for each.
void draft_grow_top(struct draft *draft);
struct draft *draft_copy(const struct draft *draft);

size_t draft_size(const struct draft *draft);

// The draft must outlive the view. Fails if the watch stops it, or for a tree too large to hold.
// Call stack_view_deinit even then.
bool stack_view_init(struct stack_view *view, struct draft *draft,
                     const struct stack_view_options *options, GError **error);
void stack_view_deinit(struct stack_view *view);

struct stack_row stack_view_row(const struct stack_view *view, size_t index);
label_id stack_view_label(const struct stack_view *view, size_t index);

typedef char when_text[WHEN_BUCKETS + 1];

// Fills in When for `count` rows from `first_row` on. It reads every sample, however few the rows.
void stack_view_chart(const struct stack_view *view, size_t first_row, size_t count,
                      when_text *texts);

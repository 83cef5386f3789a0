// The inside of a draft, and the steps that make views of it. Private to the engine.
#pragma once

#include "analysis/stacks/ledger.h"
#include "analysis/stacks/view.h"

struct own_cost {
    struct amount exclusive, folded;
};

struct charge {
    row_id row;
    site_id site;
};

enum {
    NOT_GROWN = 0 // as a first child, since the top is nobody's child
};

struct row_links {
    row_id first_child, next_sibling;
};

struct draft {
    const struct stack_profile *profile;
    enum stack_view_kind kind;
    label_id focus;

    // Row 0 is the top of a tree, and the focus of Caller-Callee, where `parent` holds the role.
    path_forest rows;
    struct id_map row_by_parent_and_label; // while it is being filled
    VECTOR(struct own_cost) own_costs;     // by row, up to the last that has any
    VECTOR(struct totals) inclusive;       // by row

    bool keeps_charges;
    VECTOR(struct charge) charges;

    struct ledger ledger; // of a list

    // Of a tree.
    VECTOR(struct row_links) links; // by row
    row_id *row_of_group;           // the deepest that it counts in, or NO_ID
    struct climb *climb;            // if it is upward
};

// Into an empty vector, with room to spare.
#define COPY_TO_GROW(to, from)                                                                     \
    ((to)->items = vector_grow(NULL, &(to)->capacity, 2 * (from)->count, vector_item_size(to)),    \
     (to)->count = (from)->count,                                                                  \
     (from)->count > 0                                                                             \
         ? (void)memcpy((to)->items, (from)->items, (from)->count * vector_item_size(to))          \
         : (void)0)

static inline row_id draft_row(struct draft *draft, row_id parent, label_id label)
{
    return path_forest_child(&draft->rows, &draft->row_by_parent_and_label, parent, label);
}

// Notes that a fraction of the group's samples end at the row.
static inline void draft_charge(struct draft *draft, row_id row, const struct sample_group *group,
                                uint32_t divisor)
{
    g_assert(row < draft->rows.count);
    vector_extend_to(&draft->own_costs, draft->rows.count);
    struct own_cost *cost = &draft->own_costs.items[row];
    amount_add(&cost->exclusive, group->totals->amount, 1.0 / divisor);
    if (group->is_folded)
        amount_add(&cost->folded, group->totals->amount, 1.0 / divisor);
    if (draft->keeps_charges)
        vector_push(&draft->charges, (struct charge){row, group->site});
}

static inline struct own_cost draft_own_cost(const struct draft *draft, row_id row)
{
    return row < draft->own_costs.count ? draft->own_costs.items[row] : (struct own_cost){0};
}

static inline double draft_weight(const struct draft *draft, row_id row)
{
    return fabs(draft->inclusive.items[row].amount.metric);
}

static inline const struct label *draft_label(const struct draft *draft, row_id row)
{
    return &draft->profile->rules->labels.items[draft->rows.items[row].label];
}

// These add the rows and their own costs, and where each group counts. The focus is not in a split
// profile's roots.
void draft_callees(struct draft *draft);
void draft_caller_callee(struct draft *draft);

// An upward tree starts as its top alone, and a row gets its children when they are asked for.
void climb_start(struct draft *draft);
void climb_grow(struct draft *draft, row_id row);
struct climb *climb_copy(const struct draft *draft);
void climb_free(struct climb *climb);

// Brings `row_of_group` up to date.
void climb_settle(struct draft *draft);

// Whether any stack of a row that has not grown goes on to one of these paths, as
// stack_profile_paths_through gives them.
bool climb_leads_to(const struct draft *draft, row_id row, const bool *paths);

// Looks for a node among the rows that have yet to grow. `nodes` are the ids of those that have.
bool climb_locate(struct draft *draft, const node_id *nodes, node_id node, struct watch *watch,
                  row_id *found, GError **error);

static inline row_id draft_first_child(struct draft *draft, row_id row)
{
    if (draft->links.items[row].first_child == NOT_GROWN)
        climb_grow(draft, row);
    return draft->links.items[row].first_child;
}

#define FOR_EACH_CHILD(child, draft, row)                                                          \
    for (row_id child = draft_first_child(draft, row); (child) != NO_ID;                           \
         (child) = (draft)->links.items[child].next_sibling)

// Gives the row of a tree that has this id, or NO_ID.
bool draft_locate(struct draft *draft, node_id node, struct watch *watch, row_id *found,
                  GError **error);

// Compact, so that sorting seldom looks further.
struct sort_item {
    double key; // ascending
    uint32_t section;
    row_id row;
};

typedef VECTOR(struct sort_item) sort_items;

// The items need only their rows.
void draft_sort(const struct draft *draft, const struct stack_view_options *options,
                sort_items *items);

// These choose the rows to show and put them in order.
void view_arrange_list(struct stack_view *view, const struct stack_view_options *options);
bool view_arrange_tree(struct stack_view *view, struct draft *draft,
                       const struct stack_view_options *options, GError **error);

// A view while it is being made: every row that it could show, in no order. Private to the engine.
#pragma once

#include "analysis/stacks/ledger.h"
#include "analysis/stacks/view.h"

struct own_cost {
    struct amount exclusive, folded;
};

struct draft {
    const struct stack_profile *profile;
    const struct stack_view_options *options;

    // Row 0 is the top of a tree, and the focus of Caller-Callee, where `parent` holds the role.
    path_forest rows;
    struct id_map row_by_parent_and_label;
    VECTOR(struct own_cost) own_costs; // by row
    struct ledger ledger;
    struct totals *inclusive; // by row

    VECTOR(row_id) shown;
};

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
    amount_add(&cost->exclusive, group->totals.amount, 1.0 / divisor);
    if (group->is_folded)
        amount_add(&cost->folded, group->totals.amount, 1.0 / divisor);
}

// These add the rows, their own costs and the ledger's entries. The nodes of a tree's ledger are
// its rows, so only Caller-Callee adds nodes. The focus is not in a split profile's roots.
bool draft_callers(struct draft *draft, GError **error);
void draft_callees(struct draft *draft);
void draft_caller_callee(struct draft *draft);

// These choose the rows to show and put them in order. A list gives the number that it left out.
size_t draft_arrange_list(struct draft *draft);
void draft_arrange_tree(struct draft *draft);

// Fills in When. `position` gives each row's place in the view, or NO_ID.
void draft_chart_time(const struct draft *draft, const uint32_t *position, struct stack_view *view);

// Drill Into: which samples belong to a row of a view.
#pragma once

#include "analysis/stacks/view.h"

struct drill_target {
    node_id node; // in a tree

    label_id label; // in a list
    unsigned roles; // in Caller-Callee: a bit for each enum row_role

    bool is_own; // only its exclusive samples, for which the draft must have kept its charges
};

// Sets the flag of each site that counts in the row, even if only in part, and gives the row's
// label, or NO_ID if the view has no such row. No view has been made of an upward draft.
bool drill_mark_sites(struct draft *draft, const struct drill_target *target, struct watch *watch,
                      bool *sites, label_id *label, GError **error);

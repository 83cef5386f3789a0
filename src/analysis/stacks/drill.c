#include "analysis/stacks/drill.h"

#include "analysis/stacks/draft.h"

static void mark_in_tree(struct draft *draft, bool *is_target, bool *sites)
{
    const struct stack_profile *profile = draft->profile;
    if (draft->climb)
        climb_settle(draft);
    for (row_id row = 1; row < draft->rows.count; row++) {
        row_id parent = draft->rows.items[row].parent;
        is_target[row] |= parent != NO_ID && is_target[parent];
    }
    for (size_t i = 0; i < profile->groups.count; i++) {
        row_id row = draft->row_of_group[i];
        sites[profile->groups.items[i].site] |= row != NO_ID && is_target[row];
    }
}

static void mark_in_list(const struct draft *draft, const bool *is_target, bool *sites)
{
    const struct ledger *ledger = &draft->ledger;
    g_autofree bool *counts = g_new(bool, ledger->node_count);
    for (uint32_t i = 0; i < ledger->node_count; i++) {
        struct path_node node = ledger->nodes[i];
        counts[i] = (node.label != NO_ID && is_target[node.label]) ||
                    (node.parent != NO_ID && counts[node.parent]);
    }
    for (size_t i = 0; i < ledger->entries.count; i++) {
        struct ledger_entry entry = ledger->entries.items[i];
        sites[draft->profile->groups.items[entry.group].site] |= counts[entry.node];
    }
}

static bool is_listed_as(const struct draft *draft, row_id row, const struct drill_target *target)
{
    struct path_node node = draft->rows.items[row];
    return node.label == target->label &&
           (draft->kind == VIEW_BY_NAME || target->roles & 1U << node.parent);
}

bool drill_mark_sites(struct draft *draft, const struct drill_target *target, struct watch *watch,
                      bool *sites, label_id *label, GError **error)
{
    bool is_tree = stack_view_is_tree(draft->kind);
    row_id located = NO_ID;
    if (is_tree && !draft_locate(draft, target->node, watch, &located, error))
        return false;
    g_autofree bool *is_target = g_new0(bool, draft->rows.count);
    *label = NO_ID;
    for (row_id row = 0; row < draft->rows.count; row++) {
        is_target[row] = is_tree ? row == located : is_listed_as(draft, row, target);
        if (is_target[row])
            *label = draft->rows.items[row].label;
    }
    if (target->is_own) {
        for (size_t i = 0; i < draft->charges.count; i++)
            sites[draft->charges.items[i].site] |= is_target[draft->charges.items[i].row];
    } else if (is_tree) {
        mark_in_tree(draft, is_target, sites);
    } else {
        mark_in_list(draft, is_target, sites);
    }
    return true;
}

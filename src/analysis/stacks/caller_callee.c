// Caller-Callee: a sample that holds the focus n times gives 1/n to the caller and to the callee of
// each occurrence. The ledger has nodes for just those, so recursion costs no more than its depth.
#include "analysis/stacks/draft.h"

enum {
    FOCUS_ROW = 0
};

// What a path holds, from its top down to one node.
struct path_summary {
    uint32_t ledger_node; // the innermost, or NO_ID
    uint32_t occurrences;
    bool starts_with_focus; // right under the junction, where the caller differs by thread
};

static struct path_summary summarise(struct draft *draft, struct path_summary above,
                                     struct path_node node)
{
    label_id focus = draft->focus;
    label_id caller = node.parent == NO_ID ? NO_ID : draft->profile->paths.items[node.parent].label;
    struct ledger *ledger = &draft->ledger;
    struct path_summary path = above;
    if (caller == focus)
        path.ledger_node =
            ledger_add_node(ledger, path.ledger_node, draft_row(draft, ROLE_CALLEE, node.label));
    if (node.label != focus)
        return path;
    if (caller != NO_ID)
        path.ledger_node =
            ledger_add_node(ledger, path.ledger_node, draft_row(draft, ROLE_CALLER, caller));
    path.ledger_node = ledger_add_node(ledger, path.ledger_node, FOCUS_ROW);
    path.occurrences++;
    path.starts_with_focus |= node.parent == PATH_JUNCTION;
    return path;
}

static void enter_group(struct draft *draft, size_t index, struct path_summary path)
{
    const struct sample_group *group = &draft->profile->groups.items[index];
    const struct path_node *paths = draft->profile->paths.items;
    struct ledger *ledger = &draft->ledger;
    ledger_enter(ledger, path.ledger_node, index, path.occurrences);
    if (path.starts_with_focus) {
        row_id thread = draft_row(draft, ROLE_CALLER, paths[group->root].label);
        ledger_enter(ledger, ledger_add_node(ledger, NO_ID, thread), index, path.occurrences);
    }

    struct path_node leaf = paths[group->path];
    path_id parent = leaf.parent == PATH_JUNCTION ? group->root : leaf.parent;
    label_id caller = parent == NO_ID ? NO_ID : paths[parent].label;
    label_id focus = draft->focus;
    if (leaf.label == focus)
        draft_charge(draft, FOCUS_ROW, group, path.occurrences);
    if (leaf.label == focus && caller != NO_ID)
        draft_charge(draft, draft_row(draft, ROLE_CALLER, caller), group, path.occurrences);
    if (caller == focus)
        draft_charge(draft, draft_row(draft, ROLE_CALLEE, leaf.label), group, path.occurrences);
}

void draft_caller_callee(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    draft_row(draft, ROLE_FOCUS, draft->focus);
    g_autofree struct path_summary *summaries = g_new(struct path_summary, profile->paths.count);
    for (path_id path = 0; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        struct path_summary above = {.ledger_node = NO_ID};
        summaries[path] =
            summarise(draft, node.parent == NO_ID ? above : summaries[node.parent], node);
    }
    for (size_t i = 0; i < profile->groups.count; i++) {
        struct path_summary path = summaries[profile->groups.items[i].path];
        if (path.occurrences > 0)
            enter_group(draft, i, path);
    }
}

// The Callees tree: what happens below the innermost occurrence of the focus in each stack.
#include "analysis/stacks/draft.h"

static bool *find_used_paths(const struct stack_profile *profile)
{
    bool *is_used = g_new0(bool, profile->paths.count);
    for (size_t i = 0; i < profile->groups.count; i++)
        is_used[profile->groups.items[i].path] = true;
    for (size_t path = profile->paths.count - 1; path > PATH_JUNCTION; path--)
        is_used[profile->paths.items[path].parent] |= is_used[path];
    return is_used;
}

void draft_callees(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    label_id focus = draft->focus;
    row_id top = draft_row(draft, NO_ID, focus);

    // A callee that only leads back to the focus keeps an empty row, which shows the recursion.
    g_autofree bool *is_used = find_used_paths(profile);
    g_autofree row_id *row_of_path = g_new(row_id, profile->paths.count);
    for (path_id path = 0; path < profile->paths.count; path++) {
        struct path_node node = profile->paths.items[path];
        row_id above = node.parent == NO_ID ? NO_ID : row_of_path[node.parent];
        if (node.label == focus)
            row_of_path[path] = top;
        else if (above != NO_ID && is_used[path])
            row_of_path[path] = draft_row(draft, above, node.label);
        else
            row_of_path[path] = NO_ID;
    }
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        row_id row = row_of_path[group->path];
        draft->row_of_group[i] = row;
        if (row != NO_ID)
            draft_charge(draft, row, group, 1);
    }
}

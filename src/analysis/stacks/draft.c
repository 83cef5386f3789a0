#include "analysis/stacks/draft.h"

static void draft_by_name(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    for (label_id label = 0; label < profile->rules->labels.count; label++)
        vector_push(&draft->rows, (struct path_node){NO_ID, label});
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        draft_charge(draft, profile->paths.items[group->path].label, group, 1);
    }
    ledger_init_by_name(&draft->ledger, profile);
}

static void take_name_totals(struct draft *draft)
{
    const struct stack_source *source = draft->profile->source;
    draft->own_costs.count = 0;
    vector_extend_to(&draft->own_costs, draft->rows.count);
    for (row_id row = 0; row < draft->rows.count; row++)
        draft->inclusive.items[row] = NO_TOTALS;
    for (name_id name = 0; name < source->name_totals.count; name++) {
        const struct name_totals *totals = &source->name_totals.items[name];
        row_id row = draft->profile->rules->by_name[name].label;
        amount_add(&draft->own_costs.items[row].exclusive, totals->exclusive, 1);
        if (totals->inclusive.count > 0)
            totals_add(&draft->inclusive.items[row], &(struct totals){totals->inclusive}, 1);
    }
}

static void fill_list(struct draft *draft)
{
    if (draft->kind == VIEW_BY_NAME) {
        draft_by_name(draft);
    } else {
        draft_caller_callee(draft);
        ledger_seal(&draft->ledger, &draft->ledger.own_nodes, draft->rows.count);
    }
    draft->inclusive.items = ledger_sum(&draft->ledger, draft->profile);
    draft->inclusive.count = draft->inclusive.capacity = draft->rows.count;
    if (draft->profile->source->name_totals.count > 0)
        take_name_totals(draft);
}

static void draft_tree(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    vector_reserve(&draft->rows, profile->paths.count);
    for (path_id path = 0; path < profile->paths.count; path++)
        vector_push(&draft->rows, profile->paths.items[path]);
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        draft_charge(draft, group->path, group, 1);
        draft->row_of_group[i] = group->path;
    }
}

// Rows that no sample passes through are left unlinked, but for those that Callees has on purpose.
static void sum_and_link(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    vector_reserve(&draft->inclusive, draft->rows.count);
    vector_reserve(&draft->links, draft->rows.count);
    for (row_id row = 0; row < draft->rows.count; row++) {
        vector_push(&draft->inclusive, NO_TOTALS);
        vector_push(&draft->links, (struct row_links){NO_ID, NO_ID});
    }
    struct totals *inclusive = draft->inclusive.items;
    for (size_t i = 0; i < profile->groups.count; i++) {
        if (draft->row_of_group[i] != NO_ID)
            totals_add(&inclusive[draft->row_of_group[i]], profile->groups.items[i].totals, 1);
    }
    for (row_id row = (row_id)draft->rows.count; row-- > 1;) {
        if (draft->kind != VIEW_CALLEES && totals_are_empty(&inclusive[row]))
            continue;
        row_id parent = draft->rows.items[row].parent;
        totals_add(&inclusive[parent], &inclusive[row], 1);
        draft->links.items[row].next_sibling = draft->links.items[parent].first_child;
        draft->links.items[parent].first_child = row;
    }
}

static void fill_tree(struct draft *draft)
{
    draft->row_of_group = g_new(row_id, draft->profile->groups.count);
    if (stack_view_is_upward(draft->kind)) {
        climb_start(draft);
        return;
    }
    if (draft->kind == VIEW_TREE)
        draft_tree(draft);
    else
        draft_callees(draft);
    sum_and_link(draft);
}

bool draft_needs_join(const struct stack_profile *profile, struct draft_plan plan)
{
    return !profile->is_joined &&
           (plan.kind == VIEW_TREE ||
            (stack_view_has_focus(plan.kind) && profile->label_sides[plan.focus] & SIDE_ROOT));
}

struct draft *draft_new(const struct stack_profile *profile, struct draft_plan plan)
{
    g_assert(!draft_needs_join(profile, plan));
    struct draft *made = g_new(struct draft, 1);
    *made = (struct draft){profile, plan.kind, plan.focus, .keeps_charges = plan.keeps_charges};
    if (stack_view_is_tree(plan.kind))
        fill_tree(made);
    else
        fill_list(made);
    id_map_deinit(&made->row_by_parent_and_label);
    return made;
}

void draft_grow_top(struct draft *draft)
{
    FOR_EACH_CHILD (child, draft, 0)
        draft_first_child(draft, child);
}

struct draft *draft_copy(const struct draft *draft)
{
    struct draft *copy = g_new(struct draft, 1);
    *copy = (struct draft){draft->profile, draft->kind, draft->focus};
    COPY_TO_GROW(&copy->rows, &draft->rows);
    COPY_TO_GROW(&copy->own_costs, &draft->own_costs);
    COPY_TO_GROW(&copy->inclusive, &draft->inclusive);
    COPY_TO_GROW(&copy->links, &draft->links);
    copy->row_of_group = g_new(row_id, draft->profile->groups.count);
    copy->climb = climb_copy(draft);
    return copy;
}

void draft_free(struct draft *draft)
{
    if (!draft)
        return;
    vector_deinit(&draft->rows);
    vector_deinit(&draft->own_costs);
    vector_deinit(&draft->inclusive);
    vector_deinit(&draft->charges);
    ledger_deinit(&draft->ledger);
    vector_deinit(&draft->links);
    g_free(draft->row_of_group);
    climb_free(draft->climb);
    g_free(draft);
}

size_t draft_size(const struct draft *draft)
{
    size_t row_bytes = sizeof(struct path_node) + sizeof(struct totals) + sizeof(struct row_links);
    return draft->rows.count * row_bytes + draft->own_costs.count * sizeof(struct own_cost) +
           3 * stack_profile_size(draft->profile);
}

bool draft_locate(struct draft *draft, node_id node, struct watch *watch, row_id *found,
                  GError **error)
{
    *found = NO_ID;
    g_autofree node_id *nodes = g_new(node_id, draft->rows.count);
    for (row_id row = 0; row < draft->rows.count && *found == NO_ID; row++) {
        row_id parent = draft->rows.items[row].parent;
        if (row > 0 && parent == NO_ID)
            continue;
        nodes[row] = node_id_below(row > 0 ? nodes[parent] : ABOVE_TOP, draft_label(draft, row));
        if (nodes[row] == node &&
            (draft->kind == VIEW_CALLEES || !totals_are_empty(&draft->inclusive.items[row])))
            *found = row;
    }
    return !draft->climb || climb_locate(draft, nodes, node, watch, found, error);
}

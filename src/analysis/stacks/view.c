#include "analysis/stacks/view.h"

#include "analysis/stacks/draft.h"

static void draft_deinit(struct draft *draft)
{
    vector_deinit(&draft->rows);
    id_map_deinit(&draft->row_by_parent_and_label);
    vector_deinit(&draft->own_costs);
    ledger_deinit(&draft->ledger);
    g_free(draft->inclusive);
    vector_deinit(&draft->shown);
}

static void draft_by_name(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    for (label_id label = 0; label < profile->rules.labels.count; label++)
        vector_push(&draft->rows, (struct path_node){NO_ID, label});
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        draft_charge(draft, profile->paths.items[group->path].label, group, 1);
    }
    ledger_init_by_name(&draft->ledger, profile);
}

static void draft_tree(struct draft *draft)
{
    const struct stack_profile *profile = draft->profile;
    for (path_id path = 0; path < profile->paths.count; path++)
        vector_push(&draft->rows, profile->paths.items[path]);
    for (size_t i = 0; i < profile->groups.count; i++) {
        const struct sample_group *group = &profile->groups.items[i];
        draft_charge(draft, group->path, group, 1);
        ledger_enter(&draft->ledger, group->path, i, 1);
    }
}

static bool draft_fill(struct draft *draft, GError **error)
{
    enum stack_view_kind kind = draft->options->kind;
    if (kind == VIEW_BY_NAME)
        draft_by_name(draft);
    else if (kind == VIEW_TREE)
        draft_tree(draft);
    else if (kind == VIEW_CALLEES)
        draft_callees(draft);
    else if (kind == VIEW_CALLER_CALLEE)
        draft_caller_callee(draft);
    else if (!draft_callers(draft, error))
        return false;

    struct ledger *ledger = &draft->ledger;
    for (row_id row = 0; stack_view_is_tree(kind) && row < draft->rows.count; row++)
        ledger_add_node(ledger, draft->rows.items[row].parent, row);
    if (kind != VIEW_BY_NAME)
        ledger_seal(ledger, &ledger->own_nodes, draft->rows.count);
    vector_extend_to(&draft->own_costs, draft->rows.count);
    draft->inclusive = ledger_sum(ledger, draft->profile);
    return true;
}

static void link_tree(const struct draft *draft, const uint32_t *position, struct stack_row *rows)
{
    for (row_id row = 1; row < draft->rows.count; row++) {
        row_id parent_row = draft->rows.items[row].parent;
        if (parent_row == NO_ID || position[parent_row] == NO_ID)
            continue;
        struct stack_row *parent = &rows[position[parent_row]];
        if (position[row] != NO_ID) {
            rows[position[row]].parent = position[parent_row];
            rows[position[row]].depth = parent->depth + 1;
        } else if (!totals_are_empty(&draft->inclusive[row])) {
            parent->hidden_children++;
            parent->hidden_metric += draft->inclusive[row].amount.metric;
        }
    }
}

static void copy_shown_rows(const struct draft *draft, struct stack_view *view)
{
    enum stack_view_kind kind = draft->options->kind;
    g_autofree uint32_t *position = g_new(uint32_t, draft->rows.count);
    memset(position, 0xff, draft->rows.count * sizeof *position);
    view->row_count = draft->shown.count;
    view->rows = g_new(struct stack_row, view->row_count);
    for (uint32_t i = 0; i < draft->shown.count; i++) {
        row_id row = draft->shown.items[i];
        position[row] = i;
        view->rows[i] = (struct stack_row){
            .label = draft->rows.items[row].label,
            .role = kind == VIEW_CALLER_CALLEE ? draft->rows.items[row].parent : ROLE_FOCUS,
            .inclusive = draft->inclusive[row],
            .exclusive = draft->own_costs.items[row].exclusive,
            .folded = draft->own_costs.items[row].folded,
            .parent = NO_ID,
        };
    }
    if (stack_view_is_tree(kind))
        link_tree(draft, position, view->rows);
    if (!draft->options->omits_when)
        draft_chart_time(draft, position, view);
}

bool stack_view_init(struct stack_view *view, struct stack_profile *profile,
                     const struct stack_view_options *options, GError **error)
{
    *view = (struct stack_view){0};
    if (options->kind == VIEW_TREE ||
        (stack_view_has_focus(options->kind) && profile->label_sides[options->focus] & SIDE_ROOT))
        stack_profile_join(profile);

    struct draft draft = {.profile = profile, .options = options};
    bool is_filled = draft_fill(&draft, error);
    if (is_filled && !totals_are_empty(&profile->totals)) {
        if (stack_view_is_tree(options->kind))
            draft_arrange_tree(&draft);
        else
            view->hidden_count = draft_arrange_list(&draft);
        copy_shown_rows(&draft, view);
    }
    draft_deinit(&draft);
    return is_filled;
}

void stack_view_deinit(struct stack_view *view)
{
    g_free(view->rows);
}

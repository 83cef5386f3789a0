#include "analysis/stacks/view.h"

#include "analysis/stacks/draft.h"

bool stack_view_init(struct stack_view *view, struct draft *draft,
                     const struct stack_view_options *options, GError **error)
{
    *view = (struct stack_view){draft};
    if (totals_are_empty(&draft->profile->totals))
        return true;
    if (stack_view_is_tree(draft->kind))
        return view_arrange_tree(view, draft, options, error);
    view_arrange_list(view, options);
    return true;
}

void stack_view_deinit(struct stack_view *view)
{
    vector_deinit(&view->rows);
}

struct stack_row stack_view_row(const struct stack_view *view, size_t index)
{
    const struct draft *draft = view->draft;
    const struct placed_row *placed = &view->rows.items[index];
    struct path_node node = draft->rows.items[placed->row];
    struct own_cost own = draft_own_cost(draft, placed->row);
    return (struct stack_row){
        .label = node.label,
        .role = draft->kind == VIEW_CALLER_CALLEE ? node.parent : ROLE_FOCUS,
        .inclusive = draft->inclusive.items[placed->row],
        .exclusive = own.exclusive,
        .folded = own.folded,
        .node = placed->node,
        .depth = placed->depth,
        .parent = placed->parent,
        .hidden_children = placed->hidden_children,
        .hidden_metric = placed->hidden_metric,
    };
}

label_id stack_view_label(const struct stack_view *view, size_t index)
{
    return view->draft->rows.items[view->rows.items[index].row].label;
}

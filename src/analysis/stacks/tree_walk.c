// Lays a tree out depth first. It looks only at the rows that are shown and at their children.
#include "analysis/stacks/landmarks.h"

enum {
    ROW_LIMIT = 20 * 1000 * 1000
};

// A row that will be shown.
struct visit {
    row_id row;
    uint32_t parent; // an index of the view
    struct outline_state state;
};

struct tree_walk {
    struct stack_view *view;
    struct draft *draft;
    const struct stack_view_options *options;
    struct landmarks landmarks;
    bool is_above_zoom;
    VECTOR(struct visit) waiting; // the next one last
    sort_items children;
};

static bool is_shown(const struct tree_walk *walk, row_id row)
{
    const struct landmarks *landmarks = &walk->landmarks;
    if (walk->is_above_zoom)
        return landmarks_have(landmarks, row, LANDMARK_ZOOM);
    if (walk->options->top > 0)
        return landmarks_have(landmarks, row, LANDMARK_HEAVY);
    return draft_weight(walk->draft, row) >= landmarks->least ||
           (walk->options->shows_hot_path && landmarks_have(landmarks, row, LANDMARK_HOT));
}

static bool is_open(const struct tree_walk *walk, node_id node, struct visit *visit)
{
    const struct landmarks *landmarks = &walk->landmarks;
    if (!walk->options->outline)
        return true;
    bool is_open_by_default = visit->row == landmarks->zoom ||
                              landmarks_have(landmarks, visit->row, LANDMARK_ABOVE_FOUND);
    return outline_opens(walk->options->outline, node,
                         landmarks_have(landmarks, visit->row, LANDMARK_HOT), is_open_by_default,
                         &visit->state) ||
           walk->is_above_zoom;
}

static void place_row(struct tree_walk *walk, struct visit visit)
{
    struct draft *draft = walk->draft;
    struct stack_view *view = walk->view;
    struct placed_row placed = {ABOVE_TOP, .row = visit.row, .parent = visit.parent};
    if (visit.parent != NO_ID) {
        placed.node = view->rows.items[visit.parent].node;
        placed.depth = view->rows.items[visit.parent].depth + 1;
    }
    placed.node = node_id_below(placed.node, draft_label(draft, visit.row));
    walk->is_above_zoom &= visit.row != walk->landmarks.zoom;
    bool shows_children = is_open(walk, placed.node, &visit);
    sort_items *children = &walk->children;
    children->count = 0;
    FOR_EACH_CHILD (child, draft, visit.row) {
        const struct totals *totals = &draft->inclusive.items[child];
        if (shows_children && is_shown(walk, child)) {
            vector_push(children, (struct sort_item){.row = child});
        } else if (!shows_children || !totals_are_empty(totals)) {
            placed.hidden_children++;
            placed.hidden_metric += totals->amount.metric;
        }
    }
    draft_sort(draft, walk->options, children);
    if (children->count + placed.hidden_children > 1)
        visit.state.chain = 0;
    for (size_t i = children->count; i-- > 0;)
        vector_push(&walk->waiting, (struct visit){children->items[i].row,
                                                   (uint32_t)view->rows.count, visit.state});
    vector_push(&view->rows, placed);
}

static bool place_rows(struct tree_walk *walk, GError **error)
{
    vector_push(&walk->waiting, (struct visit){0, NO_ID});
    while (walk->waiting.count > 0) {
        place_row(walk, walk->waiting.items[--walk->waiting.count]);
        if (walk->draft->climb && walk->draft->rows.count > ROW_LIMIT)
            return fail_with(error, "the tree has over %d rows; hide small ones with --min-percent",
                             ROW_LIMIT);
        if (!watch_check(walk->options->watch, error))
            return false;
    }
    if (walk->draft->climb)
        climb_settle(walk->draft);
    return true;
}

bool view_arrange_tree(struct stack_view *view, struct draft *draft,
                       const struct stack_view_options *options, GError **error)
{
    row_id zoom = 0;
    if (options->zoom && !draft_locate(draft, *options->zoom, options->watch, &zoom, error))
        return false;
    view->lacks_zoom = zoom == NO_ID;
    struct tree_walk walk = {view, draft, options, .is_above_zoom = true};
    bool is_done =
        landmarks_init(&walk.landmarks, draft, view->lacks_zoom ? 0 : zoom, options, error) &&
        place_rows(&walk, error);
    landmarks_deinit(&walk.landmarks);
    vector_deinit(&walk.waiting);
    vector_deinit(&walk.children);
    return is_done;
}

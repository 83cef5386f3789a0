#include "analysis/stacks/landmarks.h"

enum {
    OUTLINE_HOT_PERCENT = 10,
    MATCHES_OPENED = 200,
    SEARCH_ROW_LIMIT = 1000 * 1000, // that an upward tree grows to in search of matches
};

static void mark(struct landmarks *landmarks, row_id row, enum landmark landmark)
{
    uint32_t *marks = id_map_place(&landmarks->by_row, row);
    *marks = (*marks == NO_ID ? 0 : *marks) | landmark;
}

static void mark_upwards(struct landmarks *landmarks, const struct draft *draft, row_id row,
                         enum landmark landmark)
{
    for (; row != NO_ID && !landmarks_have(landmarks, row, landmark);
         row = draft->rows.items[row].parent)
        mark(landmarks, row, landmark);
}

// Of equal weights, that which has the earlier sample and then the earlier name, as rows are
// sorted.
static bool is_heavier(const struct draft *draft, row_id a, row_id b)
{
    const struct totals *totals = draft->inclusive.items;
    return (compare_values(draft_weight(draft, b), draft_weight(draft, a))
                ?: compare_values(totals[a].first_ns, totals[b].first_ns)
                ?: strcmp(draft_label(draft, a)->text, draft_label(draft, b)->text)) < 0;
}

// Where the path has become lighter than `least`, it is followed until half of that is left.
static void mark_hot_path(struct landmarks *landmarks, struct draft *draft, double least)
{
    double cutoff = 0;
    for (row_id row = landmarks->zoom, heaviest = NO_ID;; row = heaviest, heaviest = NO_ID) {
        mark(landmarks, row, LANDMARK_HOT);
        if (cutoff == 0 && draft_weight(draft, row) < least)
            cutoff = draft_weight(draft, row) / 2;
        FOR_EACH_CHILD (child, draft, row) {
            if (draft_weight(draft, child) > 0 &&
                (heaviest == NO_ID || is_heavier(draft, child, heaviest)))
                heaviest = child;
        }
        if (heaviest == NO_ID || draft_weight(draft, heaviest) < cutoff)
            return;
    }
}

// A binary heap, with the heaviest row first.
typedef VECTOR(row_id) row_heap;

static void heap_push(row_heap *heap, const struct draft *draft, row_id row)
{
    size_t at = heap->count;
    vector_push(heap, row);
    for (; at > 0 && is_heavier(draft, row, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = row;
}

static row_id heap_pop(row_heap *heap, const struct draft *draft)
{
    row_id *rows = heap->items, first = rows[0], last = rows[--heap->count];
    size_t at = 0;
    for (size_t below = 1; below < heap->count; at = below, below = 2 * at + 1) {
        below += below + 1 < heap->count && is_heavier(draft, rows[below + 1], rows[below]);
        if (!is_heavier(draft, rows[below], last))
            break;
        rows[at] = rows[below];
    }
    rows[at] = last;
    return first;
}

// A row can be taken only after its parent, so the heaviest are connected.
static void mark_heaviest(struct landmarks *landmarks, struct draft *draft, size_t count)
{
    row_heap heap = {0};
    for (heap_push(&heap, draft, landmarks->zoom); heap.count > 0 && count > 0; count--) {
        row_id row = heap_pop(&heap, draft);
        mark(landmarks, row, LANDMARK_HEAVY);
        FOR_EACH_CHILD (child, draft, row) {
            if (draft_weight(draft, child) >= landmarks->least)
                heap_push(&heap, draft, child);
        }
    }
    vector_deinit(&heap);
}

// For each row of a tree that is whole, whether one below it has any of these labels.
static bool *find_rows_above(const struct draft *draft, const bool *labels)
{
    bool *is_above = g_new0(bool, draft->rows.count);
    for (row_id row = (row_id)draft->rows.count; row-- > 1;) {
        struct path_node node = draft->rows.items[row];
        if (node.parent != NO_ID && (is_above[row] || labels[node.label]))
            is_above[node.parent] = true;
    }
    return is_above;
}

static bool mark_matches(struct landmarks *landmarks, struct draft *draft,
                         const struct stack_view_options *options, GError **error)
{
    const bool *labels = options->found_labels;
    g_autofree bool *leads = draft->climb ? stack_profile_paths_through(draft->profile, labels)
                                          : find_rows_above(draft, labels);
    size_t row_limit = draft->rows.count + SEARCH_ROW_LIMIT, count = 0;
    row_heap heap = {0};
    heap_push(&heap, draft, landmarks->zoom);
    bool is_wanted = true;
    while (heap.count > 0 && count < MATCHES_OPENED && draft->rows.count < row_limit &&
           (is_wanted = watch_check(options->watch, error))) {
        row_id row = heap_pop(&heap, draft);
        struct path_node node = draft->rows.items[row];
        if (row != landmarks->zoom && labels[node.label]) {
            mark_upwards(landmarks, draft, node.parent, LANDMARK_ABOVE_FOUND);
            count++;
        } else if (!draft->climb ? leads[row]
                                 : draft->links.items[row].first_child != NOT_GROWN ||
                                       climb_leads_to(draft, row, leads)) {
            FOR_EACH_CHILD (child, draft, row)
                heap_push(&heap, draft, child);
        }
    }
    vector_deinit(&heap);
    return is_wanted;
}

bool landmarks_init(struct landmarks *landmarks, struct draft *draft, row_id zoom,
                    const struct stack_view_options *options, GError **error)
{
    double whole = draft_weight(draft, zoom);
    *landmarks = (struct landmarks){zoom, whole * options->min_percent / 100};
    if (zoom != 0)
        mark_upwards(landmarks, draft, zoom, LANDMARK_ZOOM);
    if (options->outline && options->outline->hot)
        mark_hot_path(landmarks, draft, whole * OUTLINE_HOT_PERCENT / 100);
    else if (options->shows_hot_path)
        mark_hot_path(landmarks, draft, landmarks->least);
    if (options->top > 0)
        mark_heaviest(landmarks, draft, options->top);
    return !options->outline || !options->found_labels ||
           mark_matches(landmarks, draft, options, error);
}

void landmarks_deinit(struct landmarks *landmarks)
{
    id_map_deinit(&landmarks->by_row);
}

// Which rows of a view are shown, and in what order.
#include "analysis/stacks/draft.h"

// Compact, so that sorting seldom looks further.
struct sort_item {
    double key; // ascending
    uint32_t section;
    row_id row;
};

typedef VECTOR(struct sort_item) sort_items;

static double weight_of(const struct draft *draft, row_id row)
{
    return fabs(draft->inclusive[row].amount.metric);
}

static struct sort_item sort_item_of(const struct draft *draft, row_id row)
{
    const struct totals *inclusive = &draft->inclusive[row];
    const struct own_cost *own = &draft->own_costs.items[row];
    const double keys[] = {
        [ORDER_EXCLUSIVE] = -fabs(own->exclusive.metric),
        [ORDER_INCLUSIVE] = -fabs(inclusive->amount.metric),
        [ORDER_EXCLUSIVE_COUNT] = -fabs(own->exclusive.count),
        [ORDER_INCLUSIVE_COUNT] = -fabs(inclusive->amount.count),
        [ORDER_FOLD] = -fabs(own->folded.metric),
        [ORDER_FIRST] = inclusive->first_ns,
        [ORDER_LAST] = -inclusive->last_ns,
        [ORDER_NAME] = 0,
    };
    return (struct sort_item){keys[draft->options->order], draft->rows.items[row].parent, row};
}

static int compare_rows(const void *left, const void *right, void *state)
{
    const struct sort_item *a = left, *b = right;
    const struct draft *draft = state;
    int order = compare_values(a->section, b->section) ?: compare_values(a->key, b->key);
    if (order == 0 && draft->options->order != ORDER_NAME)
        order = compare_values(weight_of(draft, b->row), weight_of(draft, a->row))
                    ?: compare_values(draft->inclusive[a->row].first_ns,
                                      draft->inclusive[b->row].first_ns);
    const struct label *labels = draft->profile->rules.labels.items;
    return order
               ?: strcmp(labels[draft->rows.items[a->row].label].text,
                         labels[draft->rows.items[b->row].label].text);
}

static void sort_rows(struct draft *draft, sort_items *items)
{
    if (items->count > 1)
        qsort_r(items->items, items->count, sizeof *items->items, compare_rows, draft);
}

static double least_weight(const struct draft *draft)
{
    double whole = stack_view_has_focus(draft->options->kind)
                       ? weight_of(draft, 0)
                       : fabs(draft->profile->totals.amount.metric);
    return whole * draft->options->min_percent / 100;
}

// By Name has no use for ROOT, unless samples end there.
static bool is_listed(const struct draft *draft, row_id row)
{
    struct amount exclusive = draft->own_costs.items[row].exclusive;
    if (draft->options->kind == VIEW_BY_NAME && row == LABEL_ROOT)
        return exclusive.metric != 0 || exclusive.count != 0;
    return !totals_are_empty(&draft->inclusive[row]);
}

size_t draft_arrange_list(struct draft *draft)
{
    size_t top = draft->options->top ?: SIZE_MAX;
    double least = least_weight(draft);
    size_t listed_count = 0;
    sort_items items = {0};
    for (row_id row = 0; row < draft->rows.count; row++) {
        if (!is_listed(draft, row))
            continue;
        listed_count++;
        if (weight_of(draft, row) >= least)
            vector_push(&items, sort_item_of(draft, row));
    }
    sort_rows(draft, &items);
    for (size_t i = 0, section_start = 0; i < items.count; i++) {
        if (items.items[i].section != items.items[section_start].section)
            section_start = i;
        if (i - section_start < top)
            vector_push(&draft->shown, items.items[i].row);
    }
    vector_deinit(&items);
    return listed_count - draft->shown.count;
}

// Where the path has become lighter than `least`, it is followed until half of that is left.
static bool *find_hot_path(const struct draft *draft, double least)
{
    g_autofree row_id *heaviest_child = g_new0(row_id, draft->rows.count);
    for (row_id row = 1; row < draft->rows.count; row++) {
        row_id parent = draft->rows.items[row].parent;
        if (parent != NO_ID && weight_of(draft, row) > 0 &&
            (heaviest_child[parent] == 0 ||
             weight_of(draft, row) > weight_of(draft, heaviest_child[parent])))
            heaviest_child[parent] = row;
    }
    bool *is_hot = g_new0(bool, draft->rows.count);
    double cutoff = 0;
    for (row_id row = heaviest_child[0]; row != 0 && weight_of(draft, row) >= cutoff;
         row = heaviest_child[row]) {
        is_hot[row] = true;
        if (cutoff == 0 && weight_of(draft, row) < least)
            cutoff = weight_of(draft, row) / 2;
    }
    return is_hot;
}

static int compare_keys_then_rows(const void *left, const void *right)
{
    const struct sort_item *a = left, *b = right;
    return compare_values(a->key, b->key) ?: compare_values(a->row, b->row);
}

// The rows to show below the top. None is ranked above its parent, so the heaviest are connected.
static sort_items choose_branches(const struct draft *draft)
{
    const struct stack_view_options *options = draft->options;
    double least = least_weight(draft);
    g_autofree bool *is_hot = find_hot_path(draft, least);
    g_autofree double *rank = g_new0(double, draft->rows.count); // negative if hidden
    sort_items chosen = {0};
    rank[0] = INFINITY;
    for (row_id row = 1; row < draft->rows.count; row++) {
        row_id parent = draft->rows.items[row].parent;
        bool exists = options->kind == VIEW_CALLEES || !totals_are_empty(&draft->inclusive[row]);
        bool matters =
            weight_of(draft, row) >= least || (is_hot[row] && options->kind != VIEW_CALLERS);
        rank[row] = exists && matters ? fmin(weight_of(draft, row), rank[parent]) : -1;
        if (rank[row] >= 0)
            vector_push(&chosen, (struct sort_item){.key = -rank[row], .row = row});
    }
    if (options->top > 0 && chosen.count >= options->top) {
        vector_sort(&chosen, compare_keys_then_rows);
        chosen.count = options->top - 1;
    }
    return chosen;
}

void draft_arrange_tree(struct draft *draft)
{
    sort_items items = choose_branches(draft);
    for (size_t i = 0; i < items.count; i++)
        items.items[i] = sort_item_of(draft, items.items[i].row);
    sort_rows(draft, &items);

    // Siblings now lie together. Taking them last first from a stack visits them in order.
    g_autofree uint32_t *children_end = g_new0(uint32_t, draft->rows.count);
    for (uint32_t i = 0; i < items.count; i++)
        children_end[items.items[i].section] = i + 1;
    VECTOR(row_id) waiting = {0};
    vector_push(&waiting, 0);
    while (waiting.count > 0) {
        row_id row = waiting.items[--waiting.count];
        vector_push(&draft->shown, row);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): without items, every end is 0
        for (uint32_t i = children_end[row]; i > 0 && items.items[i - 1].section == row; i--)
            vector_push(&waiting, items.items[i - 1].row);
    }
    vector_deinit(&waiting);
    vector_deinit(&items);
}

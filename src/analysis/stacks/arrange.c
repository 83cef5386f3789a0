// The order of rows, and which rows of a list are shown.
#include "analysis/stacks/draft.h"

struct sorting {
    const struct draft *draft;
    const struct stack_view_options *options;
};

static double key_of(const struct draft *draft, enum stack_order order, row_id row)
{
    const struct totals *inclusive = &draft->inclusive.items[row];
    struct amount amount = inclusive->amount;
    struct own_cost own = draft_own_cost(draft, row);
    const double keys[] = {
        [ORDER_EXCLUSIVE] = -fabs(own.exclusive.metric),
        [ORDER_INCLUSIVE] = -fabs(amount.metric),
        [ORDER_EXCLUSIVE_COUNT] = -fabs(own.exclusive.count),
        [ORDER_INCLUSIVE_COUNT] = -fabs(amount.count),
        [ORDER_AVERAGE] = amount.count != 0 ? -fabs(amount.metric / amount.count) : 0,
        [ORDER_FOLD] = -fabs(own.folded.metric),
        [ORDER_FOLD_COUNT] = -fabs(own.folded.count),
        [ORDER_FIRST] = inclusive->first_ns,
        [ORDER_LAST] = -inclusive->last_ns,
        [ORDER_NAME] = 0,
    };
    return keys[order];
}

static int compare_rows(const void *left, const void *right, void *state)
{
    const struct sort_item *a = left, *b = right;
    const struct sorting *sorting = state;
    const struct draft *draft = sorting->draft;
    int order = compare_values(a->key, b->key);
    if (order == 0 && sorting->options->order != ORDER_NAME)
        order = compare_values(draft_weight(draft, b->row), draft_weight(draft, a->row))
                    ?: compare_values(draft->inclusive.items[a->row].first_ns,
                                      draft->inclusive.items[b->row].first_ns);
    if (order == 0)
        order = strcmp(draft_label(draft, a->row)->text, draft_label(draft, b->row)->text);
    return compare_values(a->section, b->section)
               ?: (sorting->options->is_reversed ? -order : order);
}

void draft_sort(const struct draft *draft, const struct stack_view_options *options,
                sort_items *items)
{
    if (items->count < 2)
        return;
    for (size_t i = 0; i < items->count; i++) {
        row_id row = items->items[i].row;
        items->items[i] = (struct sort_item){key_of(draft, options->order, row),
                                             draft->rows.items[row].parent, row};
    }
    qsort_r(items->items, items->count, sizeof *items->items, compare_rows,
            &(struct sorting){draft, options});
}

// By Name has no use for ROOT, unless samples end there.
static bool is_listed(const struct draft *draft, row_id row)
{
    struct amount exclusive = draft_own_cost(draft, row).exclusive;
    if (draft->kind == VIEW_BY_NAME && row == LABEL_ROOT)
        return exclusive.metric != 0 || exclusive.count != 0;
    return !totals_are_empty(&draft->inclusive.items[row]);
}

void view_arrange_list(struct stack_view *view, const struct stack_view_options *options)
{
    const struct draft *draft = view->draft;
    size_t top = options->top ?: SIZE_MAX;
    double whole = draft->kind == VIEW_BY_NAME ? fabs(draft->profile->totals.amount.metric)
                                               : draft_weight(draft, 0);
    double least = whole * options->min_percent / 100;
    size_t listed_count = 0;
    sort_items items = {0};
    for (row_id row = 0; row < draft->rows.count; row++) {
        if (!is_listed(draft, row))
            continue;
        listed_count++;
        if (draft_weight(draft, row) >= least)
            vector_push(&items, (struct sort_item){.row = row});
    }
    draft_sort(draft, options, &items);
    for (size_t i = 0, section_start = 0; i < items.count; i++) {
        if (items.items[i].section != items.items[section_start].section)
            section_start = i;
        if (i - section_start < top)
            vector_push(&view->rows,
                        (struct placed_row){.row = items.items[i].row, .parent = NO_ID});
    }
    vector_deinit(&items);
    view->hidden_count = listed_count - view->rows.count;
}

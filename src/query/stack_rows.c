#include "query/stack_rows.h"

enum stack_column {
    NAME,
    EXCLUSIVE_PERCENT,
    EXCLUSIVE,
    EXCLUSIVE_COUNT,
    INCLUSIVE_PERCENT,
    INCLUSIVE,
    INCLUSIVE_COUNT,
    AVERAGE,
    FOLD,
    FOLD_COUNT,
    FIRST,
    LAST,
    WHEN,
    COMMON_COLUMN_COUNT,
};

struct stack_column_kind {
    const char *name, *title;
    enum column_type type;
    bool is_metric;           // so its type is the source's unit
    unsigned rank, tree_rank; // By Name is about exclusive cost, and the other views inclusive
};

static const struct stack_column_kind column_kinds[] = {
    [NAME] = {"name", "Name", COLUMN_FRAME},
    [EXCLUSIVE_PERCENT] = {"exclusive_percent", "Exc %", COLUMN_PERCENT, false, 0, 2},
    [EXCLUSIVE] = {"exclusive", "Exc", 0, true, 1, 5},
    [EXCLUSIVE_COUNT] = {"exclusive_count", "Exc Ct", COLUMN_COUNT, false, 6, 6},
    [INCLUSIVE_PERCENT] = {"inclusive_percent", "Inc %", COLUMN_PERCENT},
    [INCLUSIVE] = {"inclusive", "Inc", 0, true, 3, 1},
    [INCLUSIVE_COUNT] = {"inclusive_count", "Inc Ct", COLUMN_COUNT, false, 6, 6},
    [AVERAGE] = {"inclusive_average", "Inc Avg", 0, true, 9, 9},
    [FOLD] = {"fold", "Fold", 0, true, 2, 3},
    [FOLD_COUNT] = {"fold_count", "Fold Ct", COLUMN_COUNT, false, 8, 8},
    [FIRST] = {"first_ms", "First", COLUMN_MS, false, 7, 7},
    [LAST] = {"last_ms", "Last", COLUMN_MS, false, 7, 7},
    [WHEN] = {"when", "When", COLUMN_CHART, false, 4, 4},
};

static const struct column tree_columns[] = {
    {"depth", NULL, COLUMN_ID},
    {"parent", NULL, COLUMN_ID},
    {"hidden_children", NULL, COLUMN_COUNT},
    {"hidden_percent", NULL, COLUMN_PERCENT},
};

static const struct column role_column = {"role", "Role", COLUMN_SECTION};

static void read_row(const void *state, size_t index, struct value *values)
{
    static const char *const roles[] = {"caller", "focus", "callee"};
    const struct stack_answer *answer = state;
    const struct stack_row *row = &answer->view.rows[index];
    struct amount inclusive = row->inclusive.amount;
    double whole = fabs(answer->profile->totals.amount.metric);
    values[NAME] = text_value(answer->profile->rules.labels.items[row->label].text);
    values[EXCLUSIVE_PERCENT] = number_value(100 * row->exclusive.metric / whole);
    values[EXCLUSIVE] = number_value(row->exclusive.metric);
    values[EXCLUSIVE_COUNT] = number_value(row->exclusive.count);
    values[INCLUSIVE_PERCENT] = number_value(100 * inclusive.metric / whole);
    values[INCLUSIVE] = number_value(inclusive.metric);
    values[INCLUSIVE_COUNT] = number_value(inclusive.count);
    values[AVERAGE] = number_value(inclusive.metric / inclusive.count);
    values[FOLD] = number_value(row->folded.metric);
    values[FOLD_COUNT] = number_value(row->folded.count);
    values[FIRST] = number_value(row->inclusive.first_ns / NS_PER_MS);
    values[LAST] = number_value(row->inclusive.last_ns / NS_PER_MS);
    values[WHEN] = text_value(row->when);

    values += COMMON_COLUMN_COUNT;
    if (stack_view_is_tree(answer->options.kind)) {
        *values++ = integer_value(row->depth);
        *values++ = row->parent == NO_ID ? UNDEFINED : integer_value(row->parent);
        *values++ = integer_value(row->hidden_children);
        *values = number_value(100 * row->hidden_metric / whole);
    } else if (answer->options.kind == VIEW_CALLER_CALLEE) {
        *values = text_value(roles[row->role]);
    }
}

static void free_answer(void *state)
{
    struct stack_answer *answer = state;
    stack_view_deinit(&answer->view);
    stack_profile_free(answer->profile);
    stack_filter_free(answer->filter);
}

struct stack_answer *result_hold_stack_answer(struct result *result)
{
    result->state = arena_new(&result->arena, struct stack_answer, 1);
    result->free_state = free_answer;
    return result->state;
}

enum column_type column_type_of_unit(enum metric_unit unit)
{
    return unit == UNIT_MS ? COLUMN_MS : unit == UNIT_BYTES ? COLUMN_BYTES : COLUMN_COUNT;
}

// Whether a column tells a reader anything that the others do not.
static bool is_worth_reading(const struct stack_answer *answer, enum stack_column column)
{
    bool is_folding = answer->filter->folds.count > 0 || answer->filter->fold_percent > 0;
    bool is_counting = answer->source->unit == UNIT_COUNT;
    bool is_callers = answer->options.kind == VIEW_CALLERS;
    switch (column) {
    case EXCLUSIVE_PERCENT:
    case EXCLUSIVE:
        return !is_callers;
    case EXCLUSIVE_COUNT:
        return !is_callers && !is_counting;
    case INCLUSIVE_COUNT:
    case AVERAGE:
        return !is_counting;
    case FOLD:
        return !is_callers && is_folding;
    case FOLD_COUNT:
        return !is_callers && is_folding && !is_counting;
    default:
        return true;
    }
}

void result_show_stack_answer(struct result *result)
{
    const struct stack_answer *answer = result->state;
    enum stack_view_kind view = answer->options.kind;
    enum metric_unit unit = answer->source->unit;
    for (enum stack_column i = 0; i < COMMON_COLUMN_COUNT; i++) {
        const struct stack_column_kind *kind = &column_kinds[i];
        struct column column = {
            .name = kind->name,
            .title = is_worth_reading(answer, i) ? kind->title : NULL,
            .type = kind->is_metric ? column_type_of_unit(unit) : kind->type,
            .rank = view == VIEW_BY_NAME ? kind->rank : kind->tree_rank,
        };
        if (column.title && kind->is_metric && unit == UNIT_MS)
            column.title = arena_printf(&result->arena, "%s ms", column.title);
        result_add_columns(result, &column, 1);
    }
    if (stack_view_is_tree(view)) {
        result->shape = SHAPE_TREE;
        result_add_columns(result, tree_columns, G_N_ELEMENTS(tree_columns));
    } else if (view == VIEW_CALLER_CALLEE) {
        result_add_columns(result, &role_column, 1);
    }
    result->main_column = NAME;
    result->read_row = read_row;
    result->row_count = answer->view.row_count;
    result->hidden_count = answer->view.hidden_count;
}

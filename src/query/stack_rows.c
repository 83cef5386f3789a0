#include "query/stack_rows.h"

enum {
    PAGED_CHART_ROWS = 4096
};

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
    KIND,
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
    [KIND] = {"kind", NULL, COLUMN_TEXT},
};

static const struct column tree_columns[] = {
    {"node", NULL, COLUMN_TEXT},
    {"depth", NULL, COLUMN_ID},
    {"parent", NULL, COLUMN_ID},
    {"hidden_children", NULL, COLUMN_COUNT},
    {"hidden_percent", NULL, COLUMN_PERCENT},
};

static const struct column role_column = {"role", "Role", COLUMN_SECTION};

static const struct column found_column = {"found", "Found", COLUMN_FIELD};

static const struct column pattern_columns[] = {
    {"pattern", NULL, COLUMN_TEXT},
    {"group_rule", NULL, COLUMN_TEXT},
    {"entry_rule", NULL, COLUMN_TEXT},
    {"ungroup_rule", NULL, COLUMN_TEXT},
};

static const char *kind_of(const struct label *label)
{
    static const char *const names[] = {
        [FRAME_LABEL] = "label",   [FRAME_PROCESS] = "process", [FRAME_THREAD] = "thread",
        [FRAME_BROKEN] = "broken", [FRAME_MANAGED] = "managed", [FRAME_NATIVE] = "native",
        [FRAME_KERNEL] = "kernel",
    };
    return label->is_gc ? "gc" : names[label->is_mixed ? FRAME_LABEL : label->kind];
}

static struct value when_of(const struct stack_answer *answer, size_t index)
{
    if (!answer->whens)
        return UNDEFINED;
    if (answer->whens[index][0] == '\0') {
        size_t first = index - index % answer->rows_charted_together;
        size_t count = MIN(answer->rows_charted_together, answer->view.rows.count - first);
        stack_view_chart(&answer->view, first, count, answer->whens + first);
    }
    return text_value(answer->whens[index]);
}

static void read_patterns(const struct label_patterns *made, struct value *values)
{
    const char *texts[] = {made->pattern, made->group_rule, made->entry_rule, made->ungroup_rule};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        values[i] = texts[i] ? text_value(texts[i]) : UNDEFINED;
}

static void read_row(const void *state, size_t index, struct value *values)
{
    const struct stack_answer *answer = state;
    const struct stack_row row = stack_view_row(&answer->view, index);
    const struct label *label = &answer->profile->rules->labels.items[row.label];
    struct amount inclusive = row.inclusive.amount;
    double whole = fabs(answer->profile->totals.amount.metric);
    values[NAME] = text_value(label->text);
    values[EXCLUSIVE_PERCENT] = number_value(100 * row.exclusive.metric / whole);
    values[EXCLUSIVE] = number_value(row.exclusive.metric);
    values[EXCLUSIVE_COUNT] = number_value(row.exclusive.count);
    values[INCLUSIVE_PERCENT] = number_value(100 * inclusive.metric / whole);
    values[INCLUSIVE] = number_value(inclusive.metric);
    values[INCLUSIVE_COUNT] = number_value(inclusive.count);
    values[AVERAGE] = number_value(inclusive.metric / inclusive.count);
    values[FOLD] = number_value(row.folded.metric);
    values[FOLD_COUNT] = number_value(row.folded.count);
    values += FIRST;
    if (!answer->source->is_timeless) {
        *values++ = number_value(row.inclusive.first_ns / NS_PER_MS);
        *values++ = number_value(row.inclusive.last_ns / NS_PER_MS);
        *values++ = when_of(answer, index);
    }
    *values++ = text_value(kind_of(label));
    if (stack_view_is_tree(answer->plan.kind)) {
        node_id_spell(row.node, answer->nodes[index]);
        *values++ = text_value(answer->nodes[index]);
        *values++ = integer_value(row.depth);
        *values++ = row.parent == NO_ID ? UNDEFINED : integer_value(row.parent);
        *values++ = integer_value(row.hidden_children);
        *values++ = number_value(100 * row.hidden_metric / whole);
    } else if (answer->plan.kind == VIEW_CALLER_CALLEE) {
        *values++ = text_value(row_role_name(row.role));
    }
    if (answer->found_labels)
        *values++ = (struct value){VALUE_BOOLEAN, .integer = answer->found_labels[row.label]};
    if (answer->patterns)
        read_patterns(name_patterns_of(answer->patterns, row.label), values);
}

static void free_answer(void *state)
{
    struct stack_answer *answer = state;
    stack_view_deinit(&answer->view);
    draft_free(answer->own_draft);
    g_free(answer->whens);
    g_free(answer->nodes);
    name_patterns_free(answer->patterns);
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
static bool is_worth_reading(const struct stack_answer *answer, const struct query *query,
                             enum stack_column column)
{
    bool is_folding = query_text(query, "fold") || query_number(query, "fold-percent", 0) > 0;
    bool is_counting = answer->source->unit == UNIT_COUNT;
    bool is_upward = stack_view_is_upward(answer->plan.kind);
    switch (column) {
    case EXCLUSIVE_PERCENT:
    case EXCLUSIVE:
        return !is_upward;
    case EXCLUSIVE_COUNT:
        return !is_upward && !is_counting;
    case INCLUSIVE_COUNT:
    case AVERAGE:
        return !is_counting;
    case FOLD:
        return !is_upward && is_folding;
    case FOLD_COUNT:
        return !is_upward && is_folding && !is_counting;
    case WHEN:
        return !query_text(query, "no-when");
    default:
        return true;
    }
}

// Memory that is zeroed costs nothing until a row is read.
static void prepare_rows(struct result *result, const struct query *query)
{
    struct stack_answer *answer = result->state;
    size_t count = answer->view.rows.count;
    if (!query_text(query, "no-when") && !answer->source->is_timeless)
        answer->whens = g_new0(when_text, count);
    if (stack_view_is_tree(answer->plan.kind))
        answer->nodes = g_new0(node_text, count);
    if (query_text(query, "patterns") && count > 0)
        answer->patterns = name_patterns_new(&answer->source->table, answer->profile->rules);
    answer->rows_charted_together = query->is_paged ? PAGED_CHART_ROWS : count;
    result->state_bytes =
        count * (sizeof(struct placed_row) + sizeof(when_text) + sizeof(node_text)) +
        (answer->own_draft ? draft_size(answer->own_draft) : 0);
    result->read_row = read_row;
    result->row_count = count;
    result->hidden_count = answer->view.hidden_count;
}

void result_show_stack_answer(struct result *result, const struct query *query)
{
    const struct stack_answer *answer = result->state;
    enum stack_view_kind view = answer->plan.kind;
    enum metric_unit unit = answer->source->unit;
    for (enum stack_column i = 0; i < COMMON_COLUMN_COUNT; i++) {
        if (answer->source->is_timeless && i >= FIRST && i <= WHEN)
            continue;
        const struct stack_column_kind *kind = &column_kinds[i];
        struct column column = {
            .name = kind->name,
            .title = is_worth_reading(answer, query, i) ? kind->title : NULL,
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
    if (query_text(query, "find"))
        result_add_columns(result, &found_column, 1);
    if (query_text(query, "patterns"))
        result_add_columns(result, pattern_columns, G_N_ELEMENTS(pattern_columns));
    result->main_column = NAME;
    prepare_rows(result, query);
}

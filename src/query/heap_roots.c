// `heap --view roots`: the shortest paths from the roots to a type's objects, or to one object.
#include "analysis/heap/heap_tree.h"
#include "query/heap_holding.h"
#include "query/heap_path_values.h"

enum {
    BRIEF_PATHS = 5
};

enum root_column {
    COUNT,
    BYTES,
    LENGTH,
    ROOT,
    OBJECT,
    PATH,
    TEXT,
    COLUMN_TOTAL,
};

// A path may be millions long and there may be thousands, so one is spelled when it is first read.
struct root_rows {
    const struct heap_graph *graph;
    const struct type_names *names;
    struct shortest_paths paths;
    group_list groups;
    heap_node_id target; // if the paths lead back from it, and each group's `farthest` is a root
    bool is_sorting;

    GMutex lock;
    struct value **spelled; // by group: the columns from ROOT on, or NULL
    struct arena arena;
};

static void rows_free(void *state)
{
    struct root_rows *rows = state;
    shortest_paths_deinit(&rows->paths);
    vector_deinit(&rows->groups);
    g_mutex_clear(&rows->lock);
    arena_deinit(&rows->arena);
    g_free(rows);
}

static step_list steps_of(const struct root_rows *rows, const struct path_group *group)
{
    if (group->farthest == NO_ID)
        return (step_list){0};
    node_list path = rows->target != NO_ID ? shortest_path_back(&rows->paths, group->farthest)
                                           : shortest_path_out(&rows->paths, group->farthest);
    step_list steps = path_fold(&path, rows->graph, rows->names);
    vector_deinit(&path);
    return steps;
}

static struct value *spell(struct root_rows *rows, const struct path_group *group)
{
    struct value *values = arena_new(&rows->arena, struct value, COLUMN_TOTAL);
    if (group->farthest == NO_ID) {
        values[ROOT] = values[TEXT] = text_value(NOT_REACHABLE);
        values[OBJECT] = UNDEFINED;
        values[PATH] = list_value(&rows->arena, 0);
        return values;
    }
    step_list steps = steps_of(rows, group);
    values[ROOT] = text_value(type_names_text(rows->names, steps.items[0].name));
    values[OBJECT] = integer_value(rows->target != NO_ID ? rows->target : group->farthest);
    values[PATH] = path_steps_value(&steps, rows->names, &rows->arena);
    values[TEXT] = text_value(path_text(&steps, rows->names, &rows->arena));
    vector_deinit(&steps);
    return values;
}

static void read_row(const void *state, size_t row, struct value *values)
{
    struct root_rows *rows = (struct root_rows *)state;
    const struct path_group *group = &rows->groups.items[row];
    if (!rows->is_sorting) {
        g_mutex_lock(&rows->lock);
        rows->spelled[row] = rows->spelled[row] ?: spell(rows, group);
        memcpy(values, rows->spelled[row], COLUMN_TOTAL * sizeof *values);
        g_mutex_unlock(&rows->lock);
    }
    values[COUNT] = number_value(group->amount.count);
    values[BYTES] = number_value(group->amount.metric);
    values[LENGTH] = group->farthest == NO_ID ? UNDEFINED : integer_value(group->length);
}

static bool find_for_type(const struct heap_question *question, const struct heap_holds *holds,
                          struct root_rows *rows, GError **error)
{
    const bool *is_chosen = NULL;
    if (!heap_question_types(question, &is_chosen, error))
        return false;
    rows->paths = shortest_paths_from_roots(rows->graph, holds, false);
    rows->groups = paths_merge(&rows->paths, rows->graph, rows->names, is_chosen);
    return true;
}

static bool find_for_object(const struct heap_question *question, const struct heap_holds *holds,
                            struct root_rows *rows, GError **error)
{
    const struct holder_index *index = NULL;
    if (!heap_question_object(question, &rows->target, error) ||
        !(index = heap_recall_holders(question, holds, error)))
        return false;
    result_add_fact(question->result, "id", "Object", COLUMN_ID, integer_value(rows->target));
    result_add_fact(question->result, "name", "Type", COLUMN_FRAME,
                    text_value(heap_question_name(question, rows->target)));
    node_list roots = {0};
    rows->paths =
        shortest_paths_to(&(node_list){&rows->target, 1}, rows->graph, holds, index, &roots);
    result_add_fact(question->result, "roots", "Roots", COLUMN_COUNT, integer_value(roots.count));
    g_autofree uint32_t *lengths = g_new0(uint32_t, heap_node_count(rows->graph));
    for (uint32_t i = 1; i < rows->paths.count; i++)
        lengths[rows->paths.order[i]] = lengths[rows->paths.steps[rows->paths.order[i]]] + 1;
    struct amount amount = heap_node_amount(rows->graph, rows->target);
    for (size_t i = 0; i < roots.count; i++)
        vector_push(&rows->groups,
                    (struct path_group){amount, roots.items[i], lengths[roots.items[i]]});
    if (roots.count == 0)
        vector_push(&rows->groups, (struct path_group){amount, NO_ID});
    vector_deinit(&roots);
    return true;
}

static const char *title_of(const struct root_rows *rows, const struct path_group *group,
                            struct arena *arena)
{
    const char *length = count_text(group->length, arena), *unit = group->length == 1 ? "" : "s";
    if (rows->target != NO_ID)
        return group->farthest == NO_ID ? "No root holds it"
                                        : arena_printf(arena, "%s reference%s away", length, unit);
    const char *count = count_text(group->amount.count, arena);
    return arena_printf(arena, "%s object%s, %s bytes of own size", count,
                        strcmp(count, "1") == 0 ? "" : "s",
                        count_text(group->amount.metric, arena));
}

// A person gets a table for each path in place of the rows.
static void show(const struct root_rows *rows, struct result *result)
{
    struct result *last = NULL;
    for (size_t row = 0; row < result->row_count; row++) {
        const struct path_group *group = &rows->groups.items[result->order[row]];
        const char *title = title_of(rows, group, &result->arena);
        step_list steps = steps_of(rows, group);
        last = path_show(result, title, &steps, rows->names, SIZE_MAX);
        vector_deinit(&steps);
    }
    if (last && result->hidden_count > 0)
        last->closing = arena_printf(&result->arena, "%s more not shown; --top 0 lists all.",
                                     count_text((double)result->hidden_count, &result->arena));
    result->row_count = 0;
}

static bool answer(const struct heap_question *question, GError **error)
{
    static const struct column columns[COLUMN_TOTAL] = {
        {"count", "Objects", COLUMN_COUNT},
        {"bytes", "Bytes", COLUMN_BYTES},
        {"length", "References", COLUMN_COUNT},
        {"root", NULL, COLUMN_FRAME},
        {"object", NULL, COLUMN_ID},
        {"path", NULL, COLUMN_TEXT},
        {"text", "Path", COLUMN_TEXT},
    };
    const struct query *query = question->query;
    struct result *result = question->result;
    struct root_rows *rows = g_new(struct root_rows, 1);
    *rows = (struct root_rows){question->graph, &question->census->names, .target = NO_ID};
    g_mutex_init(&rows->lock);
    result->state = rows;
    result->free_state = rows_free;
    const struct heap_holds *holds = heap_recall_holds(question, error);
    if (!holds || !(query_text(query, "type") ? find_for_type : find_for_object)(question, holds,
                                                                                 rows, error))
        return false;
    result->state_bytes = 2 * sizeof(heap_node_id) * heap_node_count(rows->graph);
    rows->spelled = arena_new(&rows->arena, struct value *, rows->groups.count);
    result_add_columns(result, columns, COLUMN_TOTAL);
    result->main_column = TEXT;
    result->read_row = read_row;
    result->row_count = rows->groups.count;

    size_t column = 0;
    if (!query_sort_column(query, result, "bytes", &column, error))
        return false;
    rows->is_sorting = column < ROOT;
    result_sort(result, column, query_text(query, "reverse"));
    rows->is_sorting = false;
    result_set_row_count(result, result->row_count, query_top(query, BRIEF_PATHS));
    if (query->is_brief)
        show(rows, result);
    return true;
}

static bool check(const struct query *query, GError **error)
{
    if (!query_text(query, "type") == !query_text(query, "object"))
        return fail_usage(error, "--view roots needs either --type or --object");
    return heap_check_object(query, error);
}

const struct heap_table heap_roots_table = {
    {"roots", "shortest paths from roots to a --type or an --object"},
    "Paths from roots",
    (const char *const[]){"type", "object", SORT_OPTIONS, NULL},
    HEAP_ALL_PARTS,
    check,
    answer,
};

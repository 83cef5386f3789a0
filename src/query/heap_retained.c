// `heap --view retained`: what each type and each root keeps alive.
#include "analysis/heap/retention.h"
#include "query/heap_holding.h"
#include "query/stack_options.h"
#include "query/stacks_view.h"

enum {
    BRIEF_ROWS = 25
};

static const char *const MEANING =
    "Retained is what freeing one of a row's objects would release, added up over all of them "
    "with no byte counted twice. Rows overlap.";

static void add_together(const struct heap_question *question, const bool *is_chosen,
                         const struct heap_holds *holds, const struct dominator_tree *tree)
{
    double bytes =
        retention_together(is_chosen, &question->census->names, question->graph, holds, tree);
    result_add_fact(question->result, "retained_together_bytes", "Freeing them all releases",
                    COLUMN_BYTES, number_value(bytes));
}

static void add_row(const struct heap_question *question, const char *name, double retained,
                    struct amount own)
{
    result_add_row(question->result, text_value(name),
                   number_value(100 * retained / question->census->whole.metric),
                   number_value(retained), number_value(own.metric), number_value(own.count));
}

// By name: whether it only sorts other roots, as "[static vars]" does. Nobody can free that.
static bool *groups_of_roots(const struct heap_question *question, const struct heap_holds *holds)
{
    const struct heap_graph *graph = question->graph;
    const struct type_names *names = &question->census->names;
    bool *is_group = g_new0(bool, type_names_count(names));
    for (size_t i = 0; i < holds->roots.count; i++) {
        heap_node_id root = holds->roots.items[i];
        bool has_only_roots = heap_node_type(graph, root)->role == HEAP_ROOTS;
        HEAP_EACH_EDGE (edge, graph, root)
            has_only_roots &= bit_set_has(holds->root_set, graph->edges.items[edge]);
        is_group[type_name_of_node(names, graph, root)] |= has_only_roots;
    }
    return is_group;
}

static bool add_plain_rows(const struct heap_question *question, const struct heap_holds *holds,
                           const bool *is_group, GError **error)
{
    const bool *is_chosen = NULL;
    const struct dominator_tree *tree = NULL;
    if (!heap_question_types(question, &is_chosen, error) ||
        !(tree = heap_recall_dominators(question, holds, error)))
        return false;
    const struct heap_census *census = question->census;
    heap_add_unreachable(question, tree);
    if (is_chosen)
        add_together(question, is_chosen, holds, tree);

    g_autofree struct retention *rows = g_new0(struct retention, type_names_count(&census->names));
    heap_place first = heap_node_amount(question->graph, question->graph->top).count == 0;
    retention_add(rows, &census->names, question->graph, tree, first, tree->count);
    // Equal rows keep this order, so a field comes before the object in it.
    for (int has_objects = 0; has_objects < 2; has_objects++) {
        for (type_name_id name = 0; name < type_names_count(&census->names); name++) {
            struct amount own = census->by_name[name];
            bool is_listed = is_chosen
                                 ? is_chosen[name] && rows[name].counted_end > 0
                                 : own.count > 0 || (rows[name].retained > 0 && !is_group[name]);
            if (is_listed && (own.count > 0) == has_objects)
                add_row(question, type_names_text(&census->names, name), rows[name].retained, own);
        }
    }
    return true;
}

// They are those of `stacks --source retained`, by name.
static bool add_patterned_rows(const struct heap_question *question, const bool *is_group,
                               GError **error)
{
    static const char *const kept[] = {PATTERN_OPTIONS, "process", "snapshot", NULL};
    g_autoptr(query) asked = query_new(&stacks_view);
    asked->memo = question->query->memo;
    query_set(asked, "source", "retained", NULL);
    for (size_t i = 0; i < question->query->arguments.count; i++) {
        const struct argument *argument = &question->query->arguments.items[i];
        if (g_strv_contains(kept, argument->parameter->name))
            query_set(asked, argument->parameter->name, argument->text, NULL);
    }
    g_autoptr(result) names = result_new();
    if (!stacks_answer_heap(asked, question->trace, question->graph, names, error))
        return false;
    result_add_note(question->result, dominator_tree_caveat(question->graph));
    g_autofree struct value *values = g_new(struct value, names->columns.count);
    for (size_t row = 0; row < names->row_count; row++) {
        result_read_row(names, row, values);
        const char *name = values[result_column(names, "name")].text;
        struct amount own = {values[result_column(names, "exclusive")].number,
                             values[result_column(names, "exclusive_count")].number};
        type_name_id type = intern_find(&question->census->names.texts, bytes_of_text(name));
        double retained = values[result_column(names, "inclusive")].number;
        bool is_listed_root =
            retained > 0 && (type == NO_ID ? strcmp(name, "ROOT") != 0 : !is_group[type]);
        if (own.count > 0 || is_listed_root)
            add_row(question, arena_text(&question->result->arena, name), retained, own);
    }
    return true;
}

static bool answer(const struct heap_question *question, GError **error)
{
    static const struct column columns[] = {
        {"name", "Type or root", COLUMN_FRAME},       {"retained_percent", "%", COLUMN_PERCENT},
        {"retained_bytes", "Retained", COLUMN_BYTES}, {"bytes", "Own bytes", COLUMN_BYTES, 1},
        {"count", "Objects", COLUMN_COUNT, 1},
    };
    struct result *result = question->result;
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "name");
    if (question->query->is_brief)
        result_add_note(result, MEANING);
    const struct heap_holds *holds = heap_recall_holds(question, error);
    if (!holds)
        return false;
    g_autofree bool *is_group = groups_of_roots(question, holds);
    bool is_listed = query_has_patterns(question->query)
                         ? add_patterned_rows(question, is_group, error)
                         : add_plain_rows(question, holds, is_group, error);
    return is_listed &&
           query_arrange_rows(question->query, result, "retained_bytes", BRIEF_ROWS, error);
}

static bool check(const struct query *query, GError **error)
{
    return !query_text(query, "type") || !query_has_patterns(query) ||
           fail_usage(error, "--view retained takes --type or the pattern options, not both");
}

const struct heap_table heap_retained_table = {
    {"retained", "what each type and root alone keeps alive"},
    "Retained memory",
    (const char *const[]){"type", PATTERN_OPTIONS, SORT_OPTIONS, NULL},
    HEAP_EDGES,
    check,
    answer,
};

// `heap --view retained`: what each type and each root keeps alive.
#include "analysis/heap/retention.h"
#include "query/heap_holding.h"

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

static bool answer(const struct heap_question *question, GError **error)
{
    static const struct column columns[] = {
        {"name", "Type or root", COLUMN_FRAME},       {"retained_percent", "%", COLUMN_PERCENT},
        {"retained_bytes", "Retained", COLUMN_BYTES}, {"bytes", "Own bytes", COLUMN_BYTES, 1},
        {"count", "Objects", COLUMN_COUNT, 1},
    };
    const bool *is_chosen = NULL;
    const struct heap_holds *holds = NULL;
    const struct dominator_tree *tree = NULL;
    if (!heap_question_types(question, &is_chosen, error) ||
        !(holds = heap_recall_holds(question, error)) ||
        !(tree = heap_recall_dominators(question, holds, error)))
        return false;
    struct result *result = question->result;
    const struct heap_census *census = question->census;
    heap_add_unreachable(question, tree);
    if (is_chosen)
        add_together(question, is_chosen, holds, tree);
    if (question->query->is_brief)
        result_add_note(result, MEANING);

    g_autofree struct retention *rows = g_new0(struct retention, type_names_count(&census->names));
    heap_place first = heap_node_amount(question->graph, question->graph->top).count == 0;
    retention_add(rows, &census->names, question->graph, tree, first, tree->count);
    result_add_columns(result, columns, G_N_ELEMENTS(columns));
    result->main_column = result_column(result, "name");
    for (type_name_id name = 0; name < type_names_count(&census->names); name++) {
        struct amount own = census->by_name[name];
        if (is_chosen ? !is_chosen[name] || rows[name].counted_end == 0
                      : own.count == 0 && rows[name].retained == 0)
            continue;
        result_add_row(result, text_value(type_names_text(&census->names, name)),
                       number_value(100 * rows[name].retained / census->whole.metric),
                       number_value(rows[name].retained), number_value(own.metric),
                       number_value(own.count));
    }
    return query_arrange_rows(question->query, result, "retained_bytes", BRIEF_ROWS, error);
}

const struct heap_table heap_retained_table = {
    {"retained", "what each type and root alone keeps alive"},
    "Retained memory",
    (const char *const[]){"type", SORT_OPTIONS, NULL},
    HEAP_EDGES,
    .answer = answer,
};

#include "query/heap_patterns.h"

#include "analysis/heap/spanning_tree.h"
#include "query/source_choice.h"
#include "query/stack_options.h"

static char *tree_key(const struct query *query)
{
    g_autofree char *heap = query_heap_key(query);
    g_autofree char *priority = query_key(query, (const char *const[]){"priority", NULL});
    return g_strconcat(heap, priority, NULL);
}

static bool tree_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                       GError **error)
{
    const struct heap_question *question = input;
    struct heap_tree *tree = NULL;
    if (!spanning_tree_new(question->graph, query_text(question->query, "priority"), trace->watch,
                           &tree, error))
        return false;
    *value = tree;
    *size_bytes = heap_node_count(question->graph) * (sizeof *tree->parents + sizeof *tree->order);
    return true;
}

const struct heap_tree *heap_question_spanning_tree(const struct heap_question *question,
                                                    GError **error)
{
    static const struct memo_kind trees = {"spanning tree", tree_build,
                                           (GDestroyNotify)heap_tree_free};
    g_autofree char *key = tree_key(question->query);
    result_add_source_selection(question->result, question->query);
    return query_recall(question->query, &trees, key, question, question->trace, question->result,
                        error);
}

struct charges_order {
    const struct heap_question *question;
    const struct heap_tree *tree;
};

static bool charges_build(const void *input, struct trace *trace, void **value, size_t *size_bytes,
                          GError **error)
{
    const struct charges_order *order = input;
    const struct heap_graph *graph = order->question->graph;
    g_autoptr(stack_filter) filter = query_stack_filter(order->question->query, error);
    struct heap_charges *charges = NULL;
    if (!filter || !heap_charges_new(graph, order->tree, filter, trace->watch, &charges, error))
        return false;
    *value = charges;
    *size_bytes = heap_charges_size(charges, graph);
    return true;
}

const struct heap_charges *heap_question_charges(const struct heap_question *question,
                                                 const struct heap_tree *tree, GError **error)
{
    static const struct memo_kind kind = {"heap charges", charges_build,
                                          (GDestroyNotify)heap_charges_free};
    const struct query *query = question->query;
    g_autofree char *of_tree = tree_key(query);
    g_autofree char *patterns = query_key(query, stack_pattern_options);
    g_autofree char *key = g_strconcat(of_tree, patterns, NULL);
    return query_recall(query, &kind, key, &(struct charges_order){question, tree}, question->trace,
                        question->result, error);
}

void heap_note_patterns(const struct query *query, struct result *result)
{
    g_autofree char *patterns = query_key(query, stack_pattern_options);
    if (strstr(patterns, ".dll!") || strstr(patterns, "System."))
        result_add_note(result,
                        "Patterns see a type as --view paths names it, with no '.dll' and no "
                        "'System.': System.Private.CoreLib!List<String>.");
}

#include "query/heap_holding.h"

#include "query/heap_supply.h"

struct holding_input {
    const struct heap_graph *graph;
    const struct heap_holds *holds;
};

static const void *recall(const struct heap_question *question, const struct memo_kind *kind,
                          const struct heap_holds *holds, GError **error)
{
    g_autofree char *key = query_heap_key(question->query);
    return query_recall(question->query, kind, key, &(struct holding_input){question->graph, holds},
                        question->trace, question->result, error);
}

static bool holds_build(const void *input, struct trace *trace G_GNUC_UNUSED, void **value,
                        size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    const struct holding_input *from = input;
    *value = heap_holds_new(from->graph);
    *size_bytes = heap_holds_size(from->graph);
    return true;
}

const struct heap_holds *heap_recall_holds(const struct heap_question *question, GError **error)
{
    static const struct memo_kind kind = {"holds", holds_build, (GDestroyNotify)heap_holds_free};
    return recall(question, &kind, NULL, error);
}

static bool holders_build(const void *input, struct trace *trace G_GNUC_UNUSED, void **value,
                          size_t *size_bytes, GError **error G_GNUC_UNUSED)
{
    const struct holding_input *from = input;
    *value = holder_index_new(from->graph, from->holds);
    *size_bytes = holder_index_size(from->graph);
    return true;
}

const struct holder_index *heap_recall_holders(const struct heap_question *question,
                                               const struct heap_holds *holds, GError **error)
{
    static const struct memo_kind kind = {"holders", holders_build,
                                          (GDestroyNotify)holder_index_free};
    return recall(question, &kind, holds, error);
}

static bool dominators_build(const void *input, struct trace *trace, void **value,
                             size_t *size_bytes, GError **error)
{
    const struct holding_input *from = input;
    struct dominator_tree *tree = NULL;
    if (!dominator_tree_new(from->graph, from->holds, trace->watch, &tree, error))
        return false;
    *value = tree;
    *size_bytes = dominator_tree_size(tree);
    return true;
}

const struct dominator_tree *heap_recall_dominators(const struct heap_question *question,
                                                    const struct heap_holds *holds, GError **error)
{
    static const struct memo_kind kind = {"dominators", dominators_build,
                                          (GDestroyNotify)dominator_tree_free};
    result_add_note(question->result, dominator_tree_caveat(question->graph));
    return recall(question, &kind, holds, error);
}

void heap_add_unreachable(const struct heap_question *question, const struct dominator_tree *tree)
{
    double bytes = 0;
    for (heap_place place = tree->ends[0]; place < tree->count; place++)
        bytes += tree->retained[place];
    result_add_fact(question->result, "unreachable_bytes", bytes > 0 ? "Held by no root" : NULL,
                    COLUMN_BYTES, number_value(bytes));
}

static bool is_address(const char *text)
{
    return g_ascii_strncasecmp(text, "0x", 2) == 0;
}

static bool object_parse(const char *text, uint64_t *number, GError **error)
{
    return g_ascii_string_to_unsigned(is_address(text) ? text + 2 : text,
                                      is_address(text) ? 16 : 10, 0, UINT64_MAX, number, NULL) ||
           fail_usage(error, "--object takes an id or an address such as 0x7f3a10, not '%s'", text);
}

bool heap_check_object(const struct query *query, GError **error)
{
    uint64_t number = 0;
    return object_parse(query_text(query, "object") ?: "0", &number, error);
}

// A size may be rounded up or padded, so the object that starts nearest below the address is taken.
static heap_node_id node_at(const struct heap_graph *graph, uint64_t address)
{
    heap_node_id nearest = NO_ID;
    uint64_t least = UINT64_MAX;
    for (heap_node_id node = 0; node < graph->addresses.count; node++) {
        uint64_t start = graph->addresses.items[node];
        if (address - start < least && start != 0 &&
            address - start < MAX(heap_node_size(graph, node), 1)) {
            nearest = node;
            least = address - start;
        }
    }
    return nearest;
}

bool heap_question_object(const struct heap_question *question, heap_node_id *node, GError **error)
{
    const char *text = query_text(question->query, "object");
    const struct heap_graph *graph = question->graph;
    uint64_t number = graph->top;
    if (text && !object_parse(text, &number, error))
        return false;
    if (text && is_address(text))
        return (*node = node_at(graph, number)) != NO_ID ||
               fail_with(error, "the snapshot has no object at %s", text);
    *node = (heap_node_id)number;
    return number < heap_node_count(graph) ||
           fail_with(error, "the snapshot has no object %s; its ids end at %u", text,
                     heap_node_count(graph) - 1);
}

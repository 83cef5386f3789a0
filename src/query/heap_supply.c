#include "query/heap_supply.h"

static bool heap_build(const void *parts, struct trace *trace, void **value, size_t *size_bytes,
                       GError **error)
{
    struct heap_graph *graph = NULL;
    if (!trace_read_heap(trace, *(const unsigned *)parts, &graph, error))
        return false;
    *value = graph;
    *size_bytes = heap_graph_size(graph);
    return true;
}

char *query_heap_key(const struct query *query)
{
    return query_key(query, (const char *const[]){"snapshot", "process", NULL});
}

static void quality_fill(struct result *result, const struct heap_graph *graph)
{
    if (graph->partial_cause)
        result->quality.partial_cause = arena_text(&result->arena, graph->partial_cause);
    result->quality.is_estimated |= graph->is_sampled;
    if (graph->is_sampled)
        result_add_note(result, "The snapshot keeps only a sample of the objects, scaled by type. "
                                "The bytes of a type are exact; other figures are estimates.");
}

bool query_recall_heap(const struct query *query, struct trace *trace, unsigned parts,
                       struct result *result, const struct heap_graph **graph, GError **error)
{
    static const struct memo_kind heaps = {"heap", heap_build, (GDestroyNotify)heap_graph_free};
    *graph = NULL;
    if (!trace->is_heap_snapshot) {
        result->quality.not_recorded =
            "The trace holds no heap snapshot; `perfglass snapshot` takes one.";
        return trace_catalogue(trace, error);
    }
    parts = query->memo ? HEAP_ALL_PARTS : parts;
    g_autofree char *key = query_heap_key(query);
    *graph = query_recall(query, &heaps, key, &parts, trace, result, error);
    if (*graph)
        quality_fill(result, *graph);
    return *graph != NULL;
}

#include "analysis/heap/retained_source.h"

#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/dominators.h"
#include "analysis/heap/tree_source.h"
#include "base/large_array.h"

#include <string.h>

// The caller frees both arrays.
static bool find_tree(const struct heap_graph *graph, struct watch *watch, struct heap_tree *tree,
                      GError **error)
{
    g_autoptr(heap_holds) holds = heap_holds_new(graph);
    struct dominators found;
    if (!dominators_find(graph, holds, watch, &found, error))
        return false;
    uint32_t count = heap_node_count(graph);
    *tree = (struct heap_tree){large_array_new(heap_node_id, count),
                               g_renew(heap_node_id, found.nodes, count)};
    memset(tree->parents, 0xff, count * sizeof *tree->parents);
    for (uint32_t number = 1; number < found.count; number++)
        tree->parents[tree->order[number]] = tree->order[found.parents[number]];
    g_free(found.parents);
    for (heap_node_id node = 0; found.count < count; node++) {
        if (tree->parents[node] == NO_ID && node != graph->top)
            tree->order[found.count++] = node;
    }
    return true;
}

bool retained_source_build(struct trace *trace, const struct source_options *options,
                           struct stack_source **result, GError **error)
{
    struct heap_tree tree = {0};
    bool is_built = find_tree(options->heap, trace->watch, &tree, error) &&
                    heap_tree_source(options, &tree, trace->watch, result, error);
    g_free(tree.parents);
    g_free(tree.order);
    if (!is_built)
        return false;
    struct stack_source *source = *result;
    const char *caveat = dominator_tree_caveat(options->heap);
    source->clock = "retained";
    if (caveat)
        source->remark =
            source->remark ? arena_printf(&source->arena, "%s %s", caveat, source->remark) : caveat;
    return true;
}

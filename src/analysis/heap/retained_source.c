#include "analysis/heap/retained_source.h"

#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/dominators.h"
#include "analysis/heap/tree_source.h"
#include "base/large_array.h"

#include <string.h>

// As heap_tree.h has them; NULL on failure.
static heap_node_id *find_parents(const struct heap_graph *graph, struct watch *watch,
                                  GError **error)
{
    g_autoptr(heap_holds) holds = heap_holds_new(graph);
    struct dominators found;
    if (!dominators_find(graph, holds, watch, &found, error))
        return NULL;
    heap_node_id *parents = large_array_new(heap_node_id, heap_node_count(graph));
    memset(parents, 0xff, heap_node_count(graph) * sizeof *parents);
    for (uint32_t number = 1; number < found.count; number++)
        parents[found.nodes[number]] = found.nodes[found.parents[number]];
    g_free(found.nodes);
    g_free(found.parents);
    return parents;
}

bool retained_source_build(struct trace *trace, const struct source_options *options,
                           struct stack_source **result, GError **error)
{
    g_autofree heap_node_id *parents = find_parents(options->heap, trace->watch, error);
    if (!parents || !heap_tree_source(options, parents, trace->watch, result, error))
        return false;
    struct stack_source *source = *result;
    const char *caveat = dominator_tree_caveat(options->heap);
    source->clock = "retained";
    if (caveat)
        source->remark =
            source->remark ? arena_printf(&source->arena, "%s %s", caveat, source->remark) : caveat;
    return true;
}

#include "analysis/heap/dominators.h"

enum {
    NODES_PER_JUMP = 128,
    STEPS_PER_EDGE = 48, // which take about as long as the jump that a reference may cost
};

// Scattered references make a heap slow for the one method, and mostly shallow too, which suits the
// other.
bool dominators_find(const struct heap_graph *graph, const struct heap_holds *holds,
                     struct watch *watch, struct dominators *found, GError **error)
{
    *found = (struct dominators){0};
    return dominators_find_deep(graph, holds, heap_node_count(graph) / NODES_PER_JUMP, watch, found,
                                error) &&
           (found->nodes ||
            dominators_find_wide(graph, holds, (int64_t)graph->edges.count * STEPS_PER_EDGE, watch,
                                 found, error)) &&
           (found->nodes || dominators_find_deep(graph, holds, UINT32_MAX, watch, found, error));
}

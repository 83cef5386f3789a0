#include "analysis/heap/heap_tree.h"

#include "base/large_array.h"

enum {
    NODES_BETWEEN_CHECKS = 1 << 16,
    NODES_AHEAD = 16,
};

void heap_tree_free(struct heap_tree *tree)
{
    g_free(tree->parents);
    g_free(tree->order);
    g_free(tree);
}

uint32_t *heap_tree_descend(const struct heap_graph *graph, const struct heap_tree *tree,
                            const struct tree_descent *descent, struct watch *watch, GError **error)
{
    size_t count = heap_node_count(graph);
    g_autofree uint32_t *numbers = large_array_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        if (i % NODES_BETWEEN_CHECKS == 0 && !watch_check(watch, error))
            return NULL;
        if (i + 2 * (size_t)NODES_AHEAD < count) {
            heap_node_id near = tree->order[i + NODES_AHEAD];
            __builtin_prefetch(&tree->parents[tree->order[i + 2 * (size_t)NODES_AHEAD]]);
            __builtin_prefetch(&numbers[MIN(tree->parents[near], count)]);
            __builtin_prefetch(&numbers[near]);
            __builtin_prefetch(&graph->node_types.items[near]);
        }
        heap_node_id node = tree->order[i], parent = tree->parents[node];
        uint32_t above = parent != NO_ID      ? numbers[parent]
                         : node == graph->top ? descent->above_top
                                              : descent->not_reachable;
        numbers[node] = descent->step(descent->context, above, node);
    }
    return g_steal_pointer(&numbers);
}

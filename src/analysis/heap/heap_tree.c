#include "analysis/heap/heap_tree.h"

enum {
    NODES_BETWEEN_CHECKS = 1 << 16,
    NODES_AHEAD = 16,
};

struct walker {
    const struct heap_graph *graph;
    const heap_node_id *parents;
    const struct tree_descent *descent;
    uint32_t *numbers;
    VECTOR(heap_node_id) pending;
};

// Numbers a node, after those of its ancestors that have no number yet.
static bool reach(struct walker *walker, heap_node_id node)
{
    const struct tree_descent *descent = walker->descent;
    heap_node_id parent = walker->parents[node];
    for (; parent != NO_ID && walker->numbers[parent] == NO_ID; parent = walker->parents[node]) {
        vector_push(&walker->pending, node);
        node = parent;
    }
    uint32_t number = parent != NO_ID              ? walker->numbers[parent]
                      : node == walker->graph->top ? descent->above_top
                                                   : descent->not_reachable;
    for (;;) {
        number = walker->numbers[node] = descent->step(descent->context, number, node);
        if (number == NO_ID || walker->pending.count == 0)
            return number != NO_ID;
        node = walker->pending.items[--walker->pending.count];
    }
}

bool heap_tree_descend(const struct heap_graph *graph, const heap_node_id *parents,
                       const struct tree_descent *descent, struct watch *watch, uint32_t **result,
                       GError **error)
{
    uint32_t count = heap_node_count(graph);
    g_autofree uint32_t *numbers = g_new(uint32_t, count + 1);
    memset(numbers, 0xff, count * sizeof *numbers);
    struct walker walker = {graph, parents, descent, numbers};
    bool is_wanted = true, goes_on = true;
    for (heap_node_id node = 0; node < count && is_wanted && goes_on; node++) {
        if (node + NODES_AHEAD < count && parents[node + NODES_AHEAD] != NO_ID)
            __builtin_prefetch(&numbers[parents[node + NODES_AHEAD]]);
        is_wanted = node % NODES_BETWEEN_CHECKS != 0 || watch_check(watch, error);
        goes_on = numbers[node] != NO_ID || reach(&walker, node);
    }
    vector_deinit(&walker.pending);
    *result = is_wanted && goes_on ? g_steal_pointer(&numbers) : NULL;
    return is_wanted;
}

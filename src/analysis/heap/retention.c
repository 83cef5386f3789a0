#include "analysis/heap/retention.h"

enum {
    LOOKAHEAD = 32
};

void retention_add(struct retention *by_name, const struct type_names *names,
                   const struct heap_graph *graph, const struct dominator_tree *tree,
                   heap_place first, heap_place end)
{
    for (heap_place place = first; place < end; place++) {
        if (end - place > LOOKAHEAD)
            __builtin_prefetch(&graph->node_types.items[tree->nodes[place + LOOKAHEAD]]);
        struct retention *row = &by_name[type_name_of_node(names, graph, tree->nodes[place])];
        if (place >= row->counted_end) {
            row->retained += tree->retained[place];
            row->counted_end = tree->ends[place];
        }
    }
}

double retention_together(const bool *is_chosen, const struct type_names *names,
                          const struct heap_graph *graph, const struct heap_holds *holds,
                          const struct dominator_tree *tree)
{
    g_autofree uint64_t *reached = bit_set_new(tree->count);
    for (heap_node_id node = 0; node < tree->count; node++) {
        if (is_chosen[type_name_of_node(names, graph, node)])
            bit_set_add(reached, node); // which stops the spread there
    }
    heap_holds_spread(holds, graph, graph->top, reached);
    double bytes = 0;
    for (heap_node_id node = 0; node < tree->count; node++) {
        if (is_chosen[type_name_of_node(names, graph, node)] ||
            (!bit_set_has(reached, node) && dominator_tree_reaches(tree, node)))
            bytes += heap_node_amount(graph, node).metric;
    }
    return bytes;
}

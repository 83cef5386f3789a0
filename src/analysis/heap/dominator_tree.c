#include "analysis/heap/dominator_tree.h"

#include "analysis/heap/census.h"
#include "analysis/heap/dominators.h"
#include "base/large_array.h"

// Frees what was found.
static void place_reached(struct dominator_tree *tree, struct dominators *found)
{
    // At first how many nodes each dominates, and once it is placed the next free place below it.
    g_autofree uint32_t *spans = large_array_new(uint32_t, found->count);
    for (uint32_t number = found->count - 1; number > 0; number--)
        spans[found->parents[number]] += spans[number] + 1;
    tree->nodes = large_array_new(heap_node_id, tree->count);
    tree->ends = large_array_new(heap_place, tree->count);
    for (uint32_t number = 0; number < found->count; number++) {
        heap_place place = number > 0 ? spans[found->parents[number]] : 0;
        tree->nodes[place] = found->nodes[number];
        tree->ends[place] = spans[found->parents[number]] = place + spans[number] + 1;
        spans[number] = place + 1;
    }
    g_free(found->nodes);
    g_free(found->parents);
}

static void place_the_rest(struct dominator_tree *tree, heap_node_id top)
{
    heap_place next = tree->ends[0];
    tree->places = large_array_new(heap_place, tree->count);
    for (heap_place place = 0; place < next; place++)
        tree->places[tree->nodes[place]] = place;
    for (heap_node_id node = 0; next < tree->count; node++) {
        if (tree->places[node] != 0 || node == top)
            continue;
        tree->places[node] = next;
        tree->nodes[next] = node;
        tree->ends[next] = next + 1;
        next++;
    }
}

static void add_up(struct dominator_tree *tree, const struct heap_graph *graph)
{
    tree->retained = large_array_new(double, tree->count);
    for (heap_node_id node = 0; node < tree->count; node++)
        tree->retained[tree->places[node]] = heap_node_amount(graph, node).metric;
    for (heap_place place = tree->ends[0]; place-- > 0;) {
        double bytes = tree->retained[place];
        TREE_EACH_CHILD (child, tree, place)
            bytes += tree->retained[child];
        tree->retained[place] = bytes;
    }
}

bool dominator_tree_new(const struct heap_graph *graph, const struct heap_holds *holds,
                        struct watch *watch, struct dominator_tree **tree, GError **error)
{
    struct dominators found;
    if (!dominators_find(graph, holds, watch, &found, error))
        return false;
    *tree = g_new0(struct dominator_tree, 1);
    (*tree)->count = heap_node_count(graph);
    place_reached(*tree, &found);
    place_the_rest(*tree, graph->top);
    add_up(*tree, graph);
    return true;
}

void dominator_tree_free(struct dominator_tree *tree)
{
    if (!tree)
        return;
    g_free(tree->places);
    g_free(tree->nodes);
    g_free(tree->ends);
    g_free(tree->retained);
    g_free(tree);
}

size_t dominator_tree_size(const struct dominator_tree *tree)
{
    return tree->count * (3 * sizeof(uint32_t) + sizeof(double));
}

heap_place dominator_tree_parent(const struct dominator_tree *tree, heap_place place)
{
    for (heap_place earlier = place; earlier-- > 0;) {
        if (tree->ends[earlier] > place)
            return earlier;
    }
    return NO_ID;
}

struct heap_tree *dominator_tree_by_node(const struct dominator_tree *tree)
{
    struct heap_tree made = {large_array_new(heap_node_id, tree->count),
                             g_memdup2(tree->nodes, tree->count * sizeof *tree->nodes)};
    memset(made.parents, 0xff, tree->count * sizeof *made.parents);
    for (heap_place place = 0; place < tree->ends[0]; place++) {
        TREE_EACH_CHILD (child, tree, place)
            made.parents[tree->nodes[child]] = tree->nodes[place];
    }
    return g_memdup2(&made, sizeof made);
}

const char *dominator_tree_caveat(const struct heap_graph *graph)
{
    if (graph->is_sampled)
        return "Retained sizes are estimates: a sample lacks references, so what is shared may "
               "seem to have one holder.";
    return graph->partial_cause ? "A retained size may be too high or too low, since the missing "
                                  "references could hold the same objects or others."
                                : NULL;
}

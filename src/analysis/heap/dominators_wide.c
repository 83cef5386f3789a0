// Starts from the breadth-first tree, and moves the target of each reference up to its nearest
// common ancestor with the source, until nothing moves: the iterative method of Cooper, Harvey and
// Kennedy, "A simple, fast dominance algorithm" (2001).
//
// At every moment a node's dominators are among its ancestors, so a climb never passes one. Climbs
// may therefore overlap, and many are under way at once while their next nodes are fetched.
#include "analysis/heap/dominators.h"

#include "base/large_array.h"

#include <string.h>

enum {
    WATCH_MASK = 0xffff,
    LOOKAHEAD = 32,
    FAR_LOOKAHEAD = 64,
    CLIMBS = 128,
};

struct search {
    uint32_t count;
    heap_node_id *nodes;
    uint32_t *first_parents, *parents;
    struct cross_link *links;
    size_t link_count;

    struct climb {
        uint32_t lower, upper, target;
    } climbs[CLIMBS];
    size_t climb_count;
    int64_t steps_left;
    uint64_t *moved; // a bit set of numbers, in this round
};

// The targets of the links are still nodes.
static bool number_nodes(struct search *search, const struct heap_graph *graph,
                         const struct heap_holds *holds, struct watch *watch, GError **error)
{
    g_autofree uint64_t *seen = bit_set_new(heap_node_count(graph));
    heap_node_id *nodes = search->nodes;
    uint32_t count = 0;
    size_t link_count = 0;
    bit_set_add(seen, nodes[count++] = graph->top);
    for (uint32_t number = 0; number < count; number++) {
        if (count - number > FAR_LOOKAHEAD) {
            const uint32_t *end = &graph->edge_ends.items[nodes[number + FAR_LOOKAHEAD]];
            __builtin_prefetch(end);
            __builtin_prefetch(end - (end > graph->edge_ends.items));
            __builtin_prefetch(
                &graph->edges.items[heap_edges_start(graph, nodes[number + LOOKAHEAD])]);
            __builtin_prefetch(
                &graph->edges.items[heap_edges_end(graph, nodes[number + LOOKAHEAD])]);
        }
        HEAP_EACH_EDGE (edge, graph, nodes[number]) {
            if (!heap_edge_holds(holds, edge))
                continue;
            // Both are written, since a branch on which to keep could not be foreseen.
            heap_node_id target = nodes[count] = graph->edges.items[edge];
            search->first_parents[count] = number;
            search->links[link_count] = (struct cross_link){number, target};
            bool is_new = bit_set_add(seen, target);
            count += is_new;
            link_count += !is_new;
        }
        if ((number & WATCH_MASK) == 0 && !watch_check(watch, error))
            return false;
    }
    search->count = count;
    search->link_count = link_count;
    return true;
}

static void number_targets(struct search *search, uint32_t node_count)
{
    uint32_t *numbers = large_array_new(uint32_t, node_count);
    for (uint32_t number = 0; number < search->count; number++)
        numbers[search->nodes[number]] = number;
    for (size_t i = 0; i < search->link_count; i++)
        search->links[i].target = numbers[search->links[i].target];
    search->parents = memcpy(numbers, search->first_parents, search->count * sizeof *numbers);
}

// Takes each climb one step further, and ends those whose two ends have met.
static void advance(struct search *search)
{
    uint32_t *parents = search->parents;
    struct climb ended[CLIMBS];
    size_t kept = 0, ended_count = 0;
    for (size_t i = 0; i < search->climb_count; i++) {
        struct climb climb = search->climbs[i];
        uint32_t above = parents[climb.lower];
        climb = (struct climb){MAX(above, climb.upper), MIN(above, climb.upper), climb.target};
        __builtin_prefetch(&parents[climb.lower]);
        search->climbs[kept] = ended[ended_count] = climb;
        kept += climb.lower != climb.upper;
        ended_count += climb.lower == climb.upper;
    }
    search->steps_left -= (int64_t)search->climb_count;
    search->climb_count = kept;
    for (size_t i = 0; i < ended_count; i++) {
        if (ended[i].upper < parents[ended[i].target]) {
            parents[ended[i].target] = ended[i].upper;
            bit_set_add(search->moved, ended[i].target);
        }
    }
}

// False once the steps are too many.
static inline bool begin(struct search *search, uint32_t source, uint32_t target)
{
    uint32_t parent = search->parents[target];
    uint32_t from = source > parent ? search->parents[source] : source;
    search->climbs[search->climb_count] =
        (struct climb){MAX(from, parent), MIN(from, parent), target};
    search->climb_count += from != parent;
    while (search->climb_count == CLIMBS && search->steps_left >= 0)
        advance(search);
    return --search->steps_left >= 0;
}

static inline bool has_either(const uint64_t *set, uint32_t a, uint32_t b)
{
    return bit_set_has(set, a) + bit_set_has(set, b) > 0; // with one branch
}

// Of the edges that have an end in `unsettled`; or of the links, if that is NULL.
static bool go_over_edges(struct search *search, const uint64_t *unsettled)
{
    const struct cross_link *links = search->links;
    for (uint32_t number = 1; unsettled && number < search->count; number++) {
        uint32_t source = search->first_parents[number];
        if (has_either(unsettled, source, number) && !begin(search, source, number))
            return false;
    }
    for (size_t i = 0; i < search->link_count; i++) {
        if (unsettled && !has_either(unsettled, links[i].source, links[i].target))
            continue;
        if (i + FAR_LOOKAHEAD < search->link_count)
            __builtin_prefetch(&search->parents[links[i + FAR_LOOKAHEAD].target]);
        if (!begin(search, links[i].source, links[i].target))
            return false;
    }
    while (search->climb_count > 0 && search->steps_left >= 0)
        advance(search);
    search->steps_left -= (int64_t)(search->count + search->link_count) / 2;
    return search->climb_count == 0;
}

// Takes the nodes that moved, with all that are below them; NULL if there are none.
static uint64_t *take_unsettled(struct search *search)
{
    uint64_t *moved = search->moved;
    if (bit_set_count(moved, search->count) == 0)
        return NULL;
    for (size_t number = 1; number < search->count; number++) {
        if (bit_set_has(moved, search->parents[number]))
            bit_set_add(moved, number);
    }
    search->moved = bit_set_new(search->count);
    return moved;
}

static bool settle(struct search *search, struct watch *watch, struct dominators *found,
                   GError **error)
{
    g_autofree uint64_t *unsettled = NULL;
    do {
        if (!watch_check(watch, error))
            return false;
        if (!go_over_edges(search, unsettled))
            return true;
        g_free(unsettled);
    } while ((unsettled = take_unsettled(search)));
    *found = (struct dominators){search->count, g_steal_pointer(&search->nodes),
                                 g_steal_pointer(&search->parents)};
    return true;
}

bool dominators_find_wide(const struct heap_graph *graph, const struct heap_holds *holds,
                          int64_t most_steps, struct watch *watch, struct dominators *found,
                          GError **error)
{
    struct search search = {
        .nodes = large_array_new(heap_node_id, heap_node_count(graph)),
        .first_parents = large_array_new(uint32_t, heap_node_count(graph)),
        .links = large_array_new(struct cross_link, graph->edges.count),
        .steps_left = most_steps,
        .moved = bit_set_new(heap_node_count(graph)),
    };
    bool is_done = number_nodes(&search, graph, holds, watch, error);
    if (is_done) {
        number_targets(&search, heap_node_count(graph));
        is_done = settle(&search, watch, found, error);
    }
    g_free(search.nodes);
    g_free(search.first_parents);
    g_free(search.parents);
    g_free(search.links);
    g_free(search.moved);
    return is_done;
}

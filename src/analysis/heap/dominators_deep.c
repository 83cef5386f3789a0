// Semidominators as in Lengauer and Tarjan, "A fast algorithm for finding dominators in a
// flowgraph" (1979). Dominators follow from them as in SEMI-NCA (Georgiadis, 2005), but by a binary
// search where that climbs the tree, which takes quadratic time on a deep one.
//
// Nodes go by their numbers in depth-first order. Most of the time is spent waiting for memory, so
// the steps are laid out to know their next addresses early.
#include "analysis/heap/dominators.h"

#include "base/large_array.h"

enum {
    WATCH_MASK = 0xffff,
    LOOKAHEAD = 16,
    NEAR_NODES = 4096,
};

// A node that has been processed: the least semidominator from it up to, and without, `ancestor`.
struct climb {
    uint32_t ancestor, least;
};

struct search {
    const struct heap_graph *graph;
    const struct heap_holds *holds;
    struct watch *watch;
    int64_t jumps_left; // negative once it has given up
    uint32_t count;
    heap_node_id *nodes;
    uint32_t *parents; // in the depth-first tree
    struct cross_link *links;
    size_t link_count;
    uint32_t *sources; // of the links, by target
    uint32_t *semis;   // at first where a node's `sources` start; in the end its dominator
};

static bool may_go_on(const struct search *search, uint32_t step, GError **error)
{
    return (step & WATCH_MASK) != 0 || watch_check(search->watch, error);
}

// A node with references left to follow.
struct frame {
    uint32_t number, edge, end;
};

static inline struct frame frame_open(const struct heap_graph *graph, const uint32_t *numbers,
                                      heap_node_id node, uint32_t number)
{
    struct frame frame = {number, heap_edges_start(graph, node), heap_edges_end(graph, node)};
    for (uint32_t edge = frame.edge; edge < MIN(frame.end, frame.edge + LOOKAHEAD); edge++) {
        __builtin_prefetch(&numbers[graph->edges.items[edge]]);
        __builtin_prefetch(&graph->edge_ends.items[graph->edges.items[edge]]);
    }
    return frame;
}

static bool number_nodes(struct search *search, GError **error)
{
    const struct heap_graph *graph = search->graph;
    // 1 more than the number, and 0 until the node is met.
    g_autofree uint32_t *numbers = large_array_new(uint32_t, heap_node_count(graph));
    g_autofree struct frame *stack = large_array_new(struct frame, heap_node_count(graph));
    size_t depth = 0;
    search->nodes[0] = graph->top;
    numbers[graph->top] = search->count = 1;
    for (struct frame at = frame_open(graph, numbers, graph->top, 0);;) {
        if (at.edge == at.end) {
            if (depth == 0)
                return true;
            at = stack[--depth];
            if (depth >= LOOKAHEAD) {
                __builtin_prefetch(&graph->edges.items[stack[depth - LOOKAHEAD].edge]);
                __builtin_prefetch(&numbers[graph->edges.items[stack[depth - LOOKAHEAD / 2].edge]]);
            }
        }
        if (at.end - at.edge > LOOKAHEAD) {
            __builtin_prefetch(&numbers[graph->edges.items[at.edge + LOOKAHEAD]]);
            __builtin_prefetch(&graph->edge_ends.items[graph->edges.items[at.edge + LOOKAHEAD]]);
        }
        heap_node_id target = graph->edges.items[at.edge];
        if (!heap_edge_holds(search->holds, at.edge++))
            continue;
        if (numbers[target] != 0) {
            search->links[search->link_count++] =
                (struct cross_link){at.number, numbers[target] - 1};
            continue;
        }
        uint32_t number = search->count++;
        numbers[target] = number + 1;
        search->nodes[number] = target;
        search->parents[number] = at.number;
        bool is_foreseen = at.end - at.edge >= LOOKAHEAD;
        if (!is_foreseen && target - search->nodes[at.number] + NEAR_NODES > 2 * NEAR_NODES &&
            search->jumps_left-- == 0)
            return true;
        if (at.edge < at.end)
            stack[depth++] = at;
        at = frame_open(graph, numbers, target, number);
        if (!may_go_on(search, number, error))
            return false;
    }
}

static void sort_links(struct search *search)
{
    const struct cross_link *links = search->links;
    uint32_t *starts = search->semis = large_array_new(uint32_t, search->count);
    for (size_t i = 0; i < search->link_count; i++)
        starts[links[i].target]++;
    for (uint32_t number = 1; number < search->count; number++)
        starts[number] += starts[number - 1];
    search->sources = large_array_new(uint32_t, search->link_count);
    for (size_t i = 0; i < search->link_count; i++) {
        if (i + LOOKAHEAD < search->link_count)
            __builtin_prefetch(&starts[links[i + LOOKAHEAD].target]);
        search->sources[--starts[links[i].target]] = links[i].source;
    }
    g_clear_pointer(&search->links, g_free);
}

// The least semidominator from `number` up to the first node that is not above `limit`. Each node
// on the way is then made to point at that one. The way back down is kept in the ancestors.
static inline uint32_t least_on_path(struct climb *climbs, uint32_t number, uint32_t limit)
{
    uint32_t below = NO_ID;
    while (climbs[number].ancestor > limit) {
        uint32_t ancestor = climbs[number].ancestor;
        climbs[number].ancestor = below;
        below = number;
        number = ancestor;
    }
    struct climb top = climbs[number];
    while (below != NO_ID) {
        struct climb *climb = &climbs[below];
        below = climb->ancestor;
        top.least = MIN(top.least, climb->least);
        *climb = top;
    }
    return top.least;
}

static bool find_semidominators(struct search *search, GError **error)
{
    g_autofree struct climb *climbs = large_array_new(struct climb, search->count);
    const uint32_t *sources = search->sources;
    size_t next = search->link_count;
    for (uint32_t number = search->count - 1; number > 0; number--) {
        uint32_t semi = search->parents[number];
        while (next > search->semis[number]) {
            uint32_t source = sources[--next];
            if (next >= LOOKAHEAD) {
                __builtin_prefetch(&climbs[sources[next - LOOKAHEAD]]);
                __builtin_prefetch(&climbs[climbs[sources[next - LOOKAHEAD / 2]].ancestor]);
            }
            uint32_t least = source > number ? least_on_path(climbs, source, number) : source;
            semi = MIN(semi, least);
        }
        search->semis[number] = semi;
        climbs[number] = (struct climb){search->parents[number], semi};
        if (!may_go_on(search, number, error))
            return false;
    }
    search->semis[0] = 0;
    g_clear_pointer(&search->sources, g_free);
    return true;
}

// The last index up to `last` at which the rising `path` is at most `limit`. It starts with 0.
static uint32_t last_at_most(const uint32_t *path, uint32_t last, uint32_t limit)
{
    if (path[last] <= limit)
        return last;
    uint32_t first = 0;
    while (last - first > 1) {
        uint32_t middle = first + (last - first) / 2;
        if (path[middle] <= limit)
            first = middle;
        else
            last = middle;
    }
    return first;
}

// A node's dominator is the last of its parent and that one's dominators which does not come after
// its semidominator. `path` lists those. A node overwrites one entry, which is put back when the
// depth-first order leaves the node.
static void find_dominators(struct search *search)
{
    g_autofree uint32_t *path = large_array_new(uint32_t, search->count);
    g_autofree struct entry {
        uint32_t index, replaced;
    } *stack = large_array_new(struct entry, search->count);
    size_t depth = 0;
    for (uint32_t number = 1; number < search->count; number++) {
        for (; path[stack[depth].index] != search->parents[number]; depth--)
            path[stack[depth].index] = stack[depth].replaced;
        uint32_t index = last_at_most(path, stack[depth].index, search->semis[number]);
        search->semis[number] = path[index];
        stack[++depth] = (struct entry){index + 1, path[index + 1]};
        path[index + 1] = number;
    }
}

static bool finish(struct search *search, struct dominators *found, GError **error)
{
    sort_links(search);
    if (!find_semidominators(search, error))
        return false;
    find_dominators(search);
    *found = (struct dominators){search->count, g_steal_pointer(&search->nodes),
                                 g_steal_pointer(&search->semis)};
    return true;
}

bool dominators_find_deep(const struct heap_graph *graph, const struct heap_holds *holds,
                          uint32_t most_jumps, struct watch *watch, struct dominators *found,
                          GError **error)
{
    struct search search = {
        graph,
        holds,
        watch,
        most_jumps,
        .nodes = large_array_new(heap_node_id, heap_node_count(graph)),
        .parents = large_array_new(uint32_t, heap_node_count(graph)),
        .links = large_array_new(struct cross_link, graph->edges.count),
    };
    bool is_done =
        number_nodes(&search, error) && (search.jumps_left < 0 || finish(&search, found, error));
    g_free(search.nodes);
    g_free(search.parents);
    g_free(search.links);
    g_free(search.sources);
    g_free(search.semis);
    return is_done;
}

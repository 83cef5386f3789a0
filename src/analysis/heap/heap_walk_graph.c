// Turns the addresses that a walk gave into the nodes of its graph.
#include "analysis/heap/heap_walk_log.h"
#include "base/radix_sort.h"

enum {
    TARGETS_PER_CHECK = 8192 * ADDRESS_BATCH,
};

static const char *gap_cause(const struct heap_walk *walk, bool has_lost_events)
{
    if (walk->is_damaged)
        return "some of its events are damaged";
    if (walk->node_series.has_gap)
        return "events with objects were lost";
    if (walk->edge_series.has_gap)
        return "events with references were lost";
    if (walk->root_series.has_gap || walk->dependent_series.has_gap)
        return "events with roots were lost";
    if (has_lost_events)
        return "events were lost while it was recorded";
    if (!walk->state.has_ended)
        return "its end is missing";
    return walk->state.objects == 0 ? "it has no objects" : NULL;
}

// What can be wrong with a walk of which every event came.
static const char *flaw_cause(const struct heap_walk *walk, struct heap_graph *graph)
{
    if (walk->is_young)
        return "it is not of a full collection, so it may include dead objects";
    if (walk->state.unnamed_types > 0)
        return arena_printf(&graph->arena, "the runtime did not name %zu of %zu types",
                            walk->state.unnamed_types, graph->types.count);
    return NULL;
}

// Leaves only the references that came, and whose owners are known.
static void targets_trim(struct heap_walk *walk)
{
    walk->targets.count = MIN(walk->targets.count, walk->declared_edges);
    uint32_t *ends = walk->graph->edge_ends.items;
    for (size_t node = walk->state.objects; node > 0 && ends[node - 1] > walk->targets.count;
         node--)
        ends[node - 1] = (uint32_t)walk->targets.count;
}

// The edges take over the memory of the targets, which are twice their size. Those that lead to no
// known object all lead to the next node, and `has_undescribed` says whether there are any.
static bool targets_resolve(struct heap_walk *walk, struct address_index *index,
                            struct watch *watch, bool *has_undescribed, GError **error)
{
    struct heap_graph *graph = walk->graph;
    uint64_t *targets = walk->targets.items;
    size_t count = walk->targets.count;
    for (size_t first = 0; first < count; first += ADDRESS_BATCH) {
        if (first % TARGETS_PER_CHECK == 0 && !watch_check(watch, error))
            return false;
        heap_node_id nodes[ADDRESS_BATCH];
        size_t batch = MIN(count - first, ADDRESS_BATCH);
        address_index_find_each(index, &targets[first], batch, nodes);
        for (size_t i = 0; i < batch; i++) {
            *has_undescribed |= nodes[i] == NO_ID;
            nodes[i] = MIN(nodes[i], heap_node_count(graph));
        }
        memcpy((char *)targets + first * sizeof *nodes, nodes, batch * sizeof *nodes);
    }
    graph->edges.items = g_renew(heap_node_id, g_steal_pointer(&walk->targets.items), count);
    graph->edges.count = graph->edges.capacity = count;
    vector_deinit(&walk->targets);
    return true;
}

// A dependent handle keeps its value alive for as long as its key is, just as a field would.
static void dependents_insert(struct heap_walk *walk, struct address_index *index)
{
    g_autofree struct keyed_index *pairs = g_new(struct keyed_index, walk->dependents.count);
    size_t count = 0;
    for (size_t i = 0; i < walk->dependents.count; i++) {
        heap_node_id key = address_index_find(index, walk->dependents.items[i].key);
        heap_node_id value = address_index_find(index, walk->dependents.items[i].value);
        if (key != NO_ID && value != NO_ID)
            pairs[count++] = (struct keyed_index){key, value};
    }
    radix_sort(pairs, count);

    // From the last key back, the edges after it move up to make room.
    struct heap_graph *graph = walk->graph;
    size_t unmoved = graph->edges.count;
    vector_extend_to(&graph->edges, unmoved + count);
    heap_node_id *edges = graph->edges.items;
    for (heap_node_id node = heap_node_count(graph); count > 0; count--) {
        heap_node_id key = (heap_node_id)pairs[count - 1].key;
        size_t end = key < node ? graph->edge_ends.items[key] : unmoved;
        while (node > key)
            graph->edge_ends.items[--node] += (uint32_t)count;
        memmove(&edges[end + count], &edges[end], (unmoved - end) * sizeof *edges);
        edges[end + count - 1] = (heap_node_id)pairs[count - 1].index;
        unmoved = end;
    }
}

// Roots and frozen objects add no more nodes and edges than these.
static bool is_within_limits(const struct heap_walk *walk)
{
    uint64_t added = 2 * walk->roots.statics.count + walk->roots.roots.count + 64;
    return !walk->is_too_large && walk->state.objects + added <= HEAP_NODE_LIMIT &&
           walk->targets.count + walk->dependents.count + walk->state.objects + added <=
               HEAP_EDGE_LIMIT;
}

bool heap_walk_finish(struct heap_walk *walk, bool has_lost_events, struct watch *watch,
                      struct heap_graph **graph, GError **error)
{
    walk->is_closed = true;
    if (!walk->state.has_begun)
        return fail_with(error, "the runtime did not walk its heap");
    if (!is_within_limits(walk))
        return fail_with(error, "the heap has more than the %u objects or %u references that fit",
                         HEAP_NODE_LIMIT, HEAP_EDGE_LIMIT);
    struct heap_graph *made = walk->graph;
    const char *cause = gap_cause(walk, has_lost_events);
    if (!cause && walk->targets.count != walk->declared_edges) {
        // No loss explains it, so there is no telling from where on they are out of step.
        cause = "its references do not match its objects, and are left out";
        walk->targets.count = 0;
    }
    walk->state.unnamed_types = walk_types_name(&walk->types, walk->end_ns, made);
    made->partial_cause = cause ?: flaw_cause(walk, made);
    heap_graph_seal(made);

    g_auto(address_index) index = {0};
    address_index_init(&index, made);
    targets_trim(walk);
    bool has_undescribed = false;
    if (!targets_resolve(walk, &index, watch, &has_undescribed, error))
        return false;
    dependents_insert(walk, &index);
    if (has_undescribed) {
        heap_graph_add_node(made, heap_graph_add_type(made, "UNDEFINED", NULL), 0);
        vector_push(&made->addresses, 0);
    }
    walk_roots_add_nodes(&walk->roots, &index, !cause && made->regions.count > 0, made);
    *graph = g_steal_pointer(&walk->graph);
    return true;
}

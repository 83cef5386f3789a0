#include "analysis/heap/holds.h"

#include "analysis/heap/root_kinds.h"

#include <string.h>

enum {
    LOOKAHEAD = 8
};

void heap_holds_spread(const struct heap_holds *holds, const struct heap_graph *graph,
                       heap_node_id start, uint64_t *reached)
{
    if (!bit_set_add(reached, start))
        return;
    g_autofree heap_node_id *queue = g_new(heap_node_id, heap_node_count(graph));
    size_t count = 0;
    queue[count++] = start;
    for (size_t next = 0; next < count; next++) {
        if (next + 2 * (size_t)LOOKAHEAD < count) {
            __builtin_prefetch(&graph->edge_ends.items[queue[next + 2 * (size_t)LOOKAHEAD]]);
            __builtin_prefetch(
                &graph->edges.items[heap_edges_start(graph, queue[next + LOOKAHEAD])]);
        }
        HEAP_EACH_EDGE (edge, graph, queue[next]) {
            if (heap_edge_holds(holds, edge) && bit_set_add(reached, graph->edges.items[edge]))
                queue[count++] = graph->edges.items[edge];
        }
    }
}

// A node in brackets that has a size is a COM wrapper.
static bool is_root(const struct heap_graph *graph, heap_node_id node)
{
    enum heap_role role = heap_node_type(graph, node)->role;
    return role == HEAP_STATIC_FIELD || (role == HEAP_ROOTS && heap_node_size(graph, node) == 0);
}

static void find_roots(struct heap_holds *holds, const struct heap_graph *graph)
{
    bit_set_add(holds->root_set, graph->top);
    vector_push(&holds->roots, graph->top);
    for (size_t next = 0; next < holds->roots.count; next++) {
        bool is_weak = heap_root_kind(graph, holds->roots.items[next]) == ROOT_WEAK;
        HEAP_EACH_EDGE (edge, graph, holds->roots.items[next]) {
            heap_node_id target = graph->edges.items[edge];
            if (is_weak)
                bit_set_add(holds->idle_edges, edge);
            else if (is_root(graph, target) && bit_set_add(holds->root_set, target))
                vector_push(&holds->roots, target);
        }
    }
}

static bool is_object_array(const char *name)
{
    static const char array[] = "System.Object[]";
    return g_str_has_prefix(name, array) &&
           (name[sizeof array - 1] == '\0' || name[sizeof array - 1] == ' ');
}

struct statics_array {
    heap_node_id node;
    uint32_t matches; // different objects that both it and a static field refer to
};

typedef VECTOR(struct statics_array) array_list;

static int array_compare(const void *left, const void *right)
{
    const struct statics_array *a = left, *b = right;
    return compare_values(b->matches, a->matches) ?: compare_values(a->node, b->node);
}

// `met` is an empty bit set of nodes, and is left so.
static uint32_t count_matches(const struct heap_graph *graph, heap_node_id array,
                              const struct id_map *fields_by_target, uint64_t *met)
{
    uint32_t matches = 0;
    HEAP_EACH_EDGE (slot, graph, array) {
        heap_node_id target = graph->edges.items[slot];
        matches += id_map_get(fields_by_target, target) != NO_ID && bit_set_add(met, target);
    }
    HEAP_EACH_EDGE (slot, graph, array)
        bit_set_remove(met, graph->edges.items[slot]);
    return matches;
}

// The arrays that may be the runtime's, the likeliest first.
static array_list arrays_find(const struct heap_graph *graph, const node_list *roots,
                              const struct id_map *fields_by_target)
{
    g_autofree uint64_t *seen = bit_set_new(heap_node_count(graph));
    g_autofree uint64_t *met = bit_set_new(heap_node_count(graph));
    array_list arrays = {0};
    for (size_t i = 0; i < roots->count; i++) {
        if (heap_root_kind(graph, roots->items[i]) != ROOT_HANDLE)
            continue;
        HEAP_EACH_EDGE (edge, graph, roots->items[i]) {
            struct statics_array array = {graph->edges.items[edge]};
            if (!is_object_array(heap_node_type(graph, array.node)->name) ||
                !bit_set_add(seen, array.node))
                continue;
            array.matches = count_matches(graph, array.node, fields_by_target, met);
            if (array.matches > 0)
                vector_push(&arrays, array);
        }
    }
    vector_sort(&arrays, array_compare);
    return arrays;
}

// The runtime stores each static reference in a slot of an Object[] that a pinned or strong handle
// holds. So for each field one reference to its target from such an array is the field itself, and
// no more than one. Any further one still holds: it is a field that the snapshot does not name, or
// an element of a program's own array.
static void drop_static_slots(struct heap_holds *holds, const struct heap_graph *graph)
{
    const node_list *roots = &holds->roots;
    struct id_map fields_by_target = {0};
    for (size_t i = 0; i < roots->count; i++) {
        if (heap_root_kind(graph, roots->items[i]) != ROOT_STATIC_FIELD)
            continue;
        HEAP_EACH_EDGE (edge, graph, roots->items[i]) {
            uint32_t *fields = id_map_place(&fields_by_target, graph->edges.items[edge]);
            *fields = *fields == NO_ID ? 1 : *fields + 1;
        }
    }
    array_list arrays = arrays_find(graph, roots, &fields_by_target);
    for (size_t i = 0; i < arrays.count; i++) {
        HEAP_EACH_EDGE (slot, graph, arrays.items[i].node) {
            uint32_t fields = id_map_get(&fields_by_target, graph->edges.items[slot]);
            if (fields == NO_ID || fields == 0)
                continue;
            *id_map_place(&fields_by_target, graph->edges.items[slot]) = fields - 1;
            bit_set_add(holds->idle_edges, slot);
            bit_set_add(holds->statics_arrays, arrays.items[i].node);
        }
    }
    vector_deinit(&arrays);
    id_map_deinit(&fields_by_target);
}

static void drop_dependent_handles(struct heap_holds *holds, const struct heap_graph *graph)
{
    g_autofree uint64_t *held = bit_set_new(heap_node_count(graph));
    node_list pending = {0}; // the handles, and what only they hold
    for (size_t i = 1; i < holds->roots.count; i++) {
        heap_node_id root = holds->roots.items[i];
        if (heap_root_kind(graph, root) == ROOT_DEPENDENT &&
            heap_edges_start(graph, root) < heap_edges_end(graph, root)) {
            bit_set_add(held, root); // which stops the spread there
            vector_push(&pending, root);
        }
    }
    if (pending.count == 0)
        return;
    heap_holds_spread(holds, graph, graph->top, held);
    g_autofree uint64_t *met = bit_set_new(heap_node_count(graph));
    while (pending.count > 0) {
        heap_node_id node = pending.items[--pending.count];
        HEAP_EACH_EDGE (edge, graph, node) {
            heap_node_id target = graph->edges.items[edge];
            bool is_held = bit_set_has(held, target);
            if (is_held && !bit_set_has(holds->root_set, target))
                bit_set_add(holds->idle_edges, edge);
            else if (!is_held && bit_set_add(met, target))
                vector_push(&pending, target);
        }
    }
    vector_deinit(&pending);
}

struct heap_holds *heap_holds_new(const struct heap_graph *graph)
{
    struct heap_holds *holds = g_new0(struct heap_holds, 1);
    holds->root_set = bit_set_new(heap_node_count(graph));
    holds->idle_edges = bit_set_new(graph->edges.count);
    holds->statics_arrays = bit_set_new(heap_node_count(graph));
    find_roots(holds, graph);
    drop_static_slots(holds, graph);
    drop_dependent_handles(holds, graph);
    return holds;
}

size_t heap_holds_size(const struct heap_graph *graph)
{
    return (graph->edges.count + 2 * graph->node_types.count) / 8;
}

void heap_holds_free(struct heap_holds *holds)
{
    if (!holds)
        return;
    vector_deinit(&holds->roots);
    g_free(holds->root_set);
    g_free(holds->idle_edges);
    g_free(holds->statics_arrays);
    g_free(holds);
}

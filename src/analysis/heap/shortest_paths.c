#include "analysis/heap/shortest_paths.h"

#include "analysis/heap/root_kinds.h"
#include "base/large_array.h"

#include <string.h>

enum {
    LOOKAHEAD = 8,
    FAR_LOOKAHEAD = 16,
};

static struct shortest_paths paths_new(const struct heap_graph *graph)
{
    struct shortest_paths paths = {large_array_new(heap_node_id, heap_node_count(graph)),
                                   large_array_new(heap_node_id, heap_node_count(graph))};
    memset(paths.steps, 0xff, heap_node_count(graph) * sizeof *paths.steps);
    return paths;
}

void shortest_paths_deinit(struct shortest_paths *paths)
{
    g_free(paths->steps);
    g_free(paths->order);
    *paths = (struct shortest_paths){0};
}

static inline void reach(struct shortest_paths *paths, heap_node_id node, heap_node_id step)
{
    paths->steps[node] = step;
    paths->order[paths->count++] = node;
}

enum root_rank {
    RANK_FIELD,
    RANK_USUAL,
    RANK_PASSING,
    RANK_COUNT,
};

static enum root_rank rank_of(const struct heap_graph *graph, heap_node_id root)
{
    enum root_kind kind = heap_root_kind(graph, root);
    return kind == ROOT_STATIC_FIELD ? RANK_FIELD
           : kind == ROOT_FINALIZER  ? RANK_PASSING
                                     : RANK_USUAL;
}

// Goes on from the nodes of the order from `next` on.
static void search_forwards(struct shortest_paths *paths, const struct heap_graph *graph,
                            const struct heap_holds *holds, uint32_t next, uint64_t *seen)
{
    for (; next < paths->count; next++) {
        if (paths->count - next > FAR_LOOKAHEAD) {
            __builtin_prefetch(&graph->edge_ends.items[paths->order[next + FAR_LOOKAHEAD]]);
            __builtin_prefetch(
                &graph->edges.items[heap_edges_start(graph, paths->order[next + LOOKAHEAD])]);
        }
        heap_node_id node = paths->order[next];
        HEAP_EACH_EDGE (edge, graph, node) {
            if (heap_edge_holds(holds, edge) && bit_set_add(seen, graph->edges.items[edge]))
                reach(paths, graph->edges.items[edge], node);
        }
    }
}

struct shortest_paths shortest_paths_from_roots(const struct heap_graph *graph,
                                                const struct heap_holds *holds, bool prefers_fields)
{
    struct shortest_paths paths = paths_new(graph);
    g_autofree uint64_t *seen = bit_set_new(heap_node_count(graph));
    for (size_t i = 0; i < holds->roots.count; i++)
        bit_set_add(seen, holds->roots.items[i]);
    uint32_t done = 0;
    for (enum root_rank rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t i = 0; i < holds->roots.count; i++) {
            if (rank_of(graph, holds->roots.items[i]) == rank)
                reach(&paths, holds->roots.items[i], holds->roots.items[i]);
        }
        if (rank == RANK_FIELD && !prefers_fields)
            continue;
        search_forwards(&paths, graph, holds, done, seen);
        done = paths.count;
    }
    return paths;
}

struct holder_index *holder_index_new(const struct heap_graph *graph,
                                      const struct heap_holds *holds)
{
    uint32_t count = heap_node_count(graph);
    uint32_t *starts = large_array_new(uint32_t, count);
    heap_node_id *holders = large_array_new(heap_node_id, graph->edges.count);
    for (uint32_t edge = 0; edge < graph->edges.count; edge++)
        starts[graph->edges.items[edge]] += heap_edge_holds(holds, edge);
    for (heap_node_id node = 1; node <= count; node++)
        starts[node] += starts[node - 1];
    for (heap_node_id node = count; node-- > 0;) {
        HEAP_EACH_EDGE (edge, graph, node) {
            if (heap_edge_holds(holds, edge))
                holders[--starts[graph->edges.items[edge]]] = node;
        }
    }
    return g_memdup2(&(struct holder_index){starts, holders}, sizeof(struct holder_index));
}

void holder_index_free(struct holder_index *index)
{
    if (!index)
        return;
    g_free(index->starts);
    g_free(index->holders);
    g_free(index);
}

size_t holder_index_size(const struct heap_graph *graph)
{
    return (heap_node_count(graph) + graph->edges.count) * sizeof(uint32_t);
}

struct shortest_paths shortest_paths_to(const node_list *targets, const struct heap_graph *graph,
                                        const struct heap_holds *holds,
                                        const struct holder_index *index, node_list *roots)
{
    struct shortest_paths paths = paths_new(graph);
    g_autofree uint64_t *seen = bit_set_new(heap_node_count(graph));
    for (size_t i = 0; i < targets->count; i++) {
        if (bit_set_add(seen, targets->items[i]))
            reach(&paths, targets->items[i], targets->items[i]);
    }
    node_list found = {0};
    for (uint32_t next = 0; next < paths.count; next++) {
        if (paths.count - next > FAR_LOOKAHEAD) {
            __builtin_prefetch(&index->starts[paths.order[next + FAR_LOOKAHEAD]]);
            __builtin_prefetch(&index->holders[index->starts[paths.order[next + LOOKAHEAD]]]);
        }
        heap_node_id node = paths.order[next];
        if (bit_set_has(holds->root_set, node)) {
            vector_push(&found, node);
            continue;
        }
        for (uint32_t at = index->starts[node]; at < index->starts[node + 1]; at++) {
            if (bit_set_add(seen, index->holders[at]))
                reach(&paths, index->holders[at], node);
        }
    }
    for (enum root_rank rank = 0; rank < RANK_COUNT; rank++) {
        for (size_t i = 0; i < found.count; i++) {
            if (rank_of(graph, found.items[i]) == rank)
                vector_push(roots, found.items[i]);
        }
    }
    vector_deinit(&found);
    return paths;
}

node_list shortest_path_back(const struct shortest_paths *paths, heap_node_id node)
{
    node_list path = {0};
    for (; paths->steps[node] != node; node = paths->steps[node])
        vector_push(&path, node);
    vector_push(&path, node);
    return path;
}

node_list shortest_path_out(const struct shortest_paths *paths, heap_node_id node)
{
    node_list path = shortest_path_back(paths, node);
    for (size_t i = 0; i < path.count / 2; i++) {
        heap_node_id other = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = path.items[i];
        path.items[i] = other;
    }
    return path;
}

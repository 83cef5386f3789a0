#include "import/gcdump_nodes.h"

#include "base/large_array.h"

#include <inttypes.h>

enum {
    BATCH_NODES = 1 << 16,
    PREFETCH_NODES = 16,
    EXPECTED_EDGES = 4, // for each node; room that is never written takes no memory
};

struct decoder {
    const struct gcdump *dump;
    struct heap_graph *graph;
    bool has_edges;
    uint64_t edge_limit;
    uint64_t total_bytes;
};

// These give what is wrong, or NULL.
static inline const char *edges_decode(const struct decoder *decoder, struct cursor *in,
                                       heap_node_id node)
{
    struct heap_graph *graph = decoder->graph;
    uint32_t count = (uint32_t)gcdump_number_read(in);
    if (G_UNLIKELY(count > in->left || graph->edges.count + count > decoder->edge_limit))
        return "has more references than the file has room for";
    vector_reserve(&graph->edges, graph->edges.count + count);
    for (uint32_t i = 0; i < count; i++) {
        heap_node_id target = node + (uint32_t)gcdump_number_read(in);
        if (G_UNLIKELY(target >= heap_node_count(graph)))
            return "refers to an object that is not there";
        graph->edges.items[graph->edges.count++] = target;
    }
    graph->edge_ends.items[node] = (uint32_t)graph->edges.count;
    return NULL;
}

static inline const char *node_decode(struct decoder *decoder, heap_node_id node, uint32_t offset)
{
    const struct gcdump *dump = decoder->dump;
    struct cursor in = cursor_over(buffer_bytes(&dump->nodes));
    cursor_skip(&in, offset);
    uint32_t head = (uint32_t)gcdump_number_read(&in);
    if (G_UNLIKELY(head / 2 >= dump->types.count))
        return "has a type that is not there";
    int32_t size = head % 2 ? gcdump_number_read(&in) : dump->types.items[head / 2].size;
    if (G_UNLIKELY(size < 0))
        return "has a negative size";
    decoder->graph->node_types.items[node] = head / 2;
    decoder->graph->sizes.items[node] = (uint32_t)size;
    decoder->total_bytes += (uint32_t)size;
    const char *fault = decoder->has_edges ? edges_decode(decoder, &in, node) : NULL;
    return G_UNLIKELY(in.failed) ? "cannot be decoded" : fault;
}

static bool batch_decode(struct decoder *decoder, heap_node_id first, GError **error)
{
    const struct gcdump *dump = decoder->dump;
    const uint32_t *offsets = decoder->graph->node_types.items;
    heap_node_id end = MIN(first + BATCH_NODES, heap_node_count(decoder->graph));
    for (heap_node_id node = first; node < end; node++) {
        // Other tools number a node when it is first referred to, and describe it later.
        if (node + PREFETCH_NODES < end && offsets[node + PREFETCH_NODES] < dump->nodes.count)
            __builtin_prefetch(dump->nodes.items + offsets[node + PREFETCH_NODES]);
        uint32_t offset = offsets[node];
        const char *fault = node_decode(decoder, node, offset);
        if (G_UNLIKELY(fault))
            return fail_with(error, "the file is damaged at offset %" PRIu64 ": object %u %s",
                             dump->nodes_offset + MIN(offset, dump->nodes.count), node, fault);
    }
    return true;
}

bool gcdump_nodes_decode(struct gcdump *dump, unsigned parts, struct watch *watch,
                         struct heap_graph *graph, uint64_t *total_bytes, GError **error)
{
    size_t count = dump->offsets.count;
    if (count > HEAP_NODE_LIMIT)
        return fail_with(error, "the heap has more than the limit of %u objects", HEAP_NODE_LIMIT);
    for (size_t i = 0; i < dump->types.count; i++)
        heap_graph_add_type(graph, dump->types.items[i].name ?: "?", dump->types.items[i].module);
    graph->top = dump->top;

    // Each node's type takes the place of its offset.
    graph->node_types.items = g_steal_pointer(&dump->offsets.items);
    graph->node_types.count = graph->node_types.capacity = count;
    graph->sizes.items = large_array_new(uint32_t, count);
    graph->sizes.count = graph->sizes.capacity = count;
    if (parts & HEAP_EDGES) {
        graph->edge_ends.items = large_array_new(uint32_t, count);
        graph->edge_ends.count = graph->edge_ends.capacity = count;
        graph->edges.capacity = count * EXPECTED_EDGES;
        graph->edges.items = large_array_new(heap_node_id, graph->edges.capacity);
    }

    // Without the limit, nodes that share one long description could ask for any amount of memory.
    struct decoder decoder = {
        dump, graph, parts & HEAP_EDGES,
        MIN(dump->nodes.count + count * GCDUMP_SHARED_BYTES, HEAP_EDGE_LIMIT)};
    for (heap_node_id first = 0; first < count; first += BATCH_NODES) {
        if (!watch_check(watch, error) || !batch_decode(&decoder, first, error))
            return false;
    }
    vector_deinit(&dump->nodes);
    *total_bytes = decoder.total_bytes;
    return true;
}

#include "import/gcdump_nodes.h"

#include "base/large_array.h"

#include <inttypes.h>

enum {
    BATCH_NODES = 1 << 16,
    PREFETCH_NODES = 16,
    EXPECTED_EDGES = 4, // for each node; room that is never written takes no memory
};

// It has its own copies of what each node needs, and is passed by value, so that they can stay in
// registers.
struct decoder {
    struct bytes nodes;
    const struct gcdump_type *types;
    size_t type_count;
    uint32_t *node_types, *sizes;
    struct heap_graph *graph;
    uint64_t edge_limit; // 0 if edges are not wanted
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

static inline const char *node_decode(const struct decoder *decoder, heap_node_id node,
                                      uint32_t offset)
{
    struct cursor in = cursor_over(decoder->nodes);
    cursor_skip(&in, offset);
    uint32_t head = (uint32_t)gcdump_number_read(&in);
    if (G_UNLIKELY(head / 2 >= decoder->type_count))
        return "has a type that is not there";
    int32_t size = head % 2 ? gcdump_number_read(&in) : decoder->types[head / 2].size;
    if (G_UNLIKELY(size < 0))
        return "has a negative size";
    decoder->node_types[node] = head / 2;
    decoder->sizes[node] = (uint32_t)size;
    const char *fault = decoder->edge_limit > 0 ? edges_decode(decoder, &in, node) : NULL;
    return G_UNLIKELY(in.failed) ? "cannot be decoded" : fault;
}

static bool batch_decode(struct decoder decoder, heap_node_id first, uint64_t nodes_offset,
                         uint64_t *total_bytes, GError **error)
{
    const uint32_t *offsets = decoder.node_types;
    heap_node_id end = MIN(first + BATCH_NODES, heap_node_count(decoder.graph));
    uint64_t bytes = 0;
    for (heap_node_id node = first; node < end;) {
        // Other tools number a node when it is first referred to, and describe it later.
        __builtin_prefetch(decoder.nodes.data +
                           MIN(offsets[MIN(node + PREFETCH_NODES, end - 1)], decoder.nodes.size));
        uint32_t offset = offsets[node];
        const char *fault = node_decode(&decoder, node, offset);
        if (G_UNLIKELY(fault))
            return fail_with(error, "the file is damaged at offset %" PRIu64 ": object %u %s",
                             nodes_offset + MIN(offset, decoder.nodes.size), node, fault);
        uint32_t type = decoder.node_types[node], size = decoder.sizes[node];
        heap_node_id run_start = node++;
        // Nodes that share a description differ only in where their references lead.
        for (; decoder.edge_limit == 0 && node < end && offsets[node] == offset; node++) {
            decoder.node_types[node] = type;
            decoder.sizes[node] = size;
        }
        bytes += (uint64_t)size * (node - run_start);
    }
    *total_bytes += bytes;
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
    uint64_t edge_limit = MIN(dump->nodes.count + count * GCDUMP_SHARED_BYTES, HEAP_EDGE_LIMIT);
    struct decoder decoder = {buffer_bytes(&dump->nodes),
                              dump->types.items,
                              dump->types.count,
                              graph->node_types.items,
                              graph->sizes.items,
                              graph,
                              parts & HEAP_EDGES ? edge_limit : 0};
    for (heap_node_id first = 0; first < count; first += BATCH_NODES) {
        if (!watch_check(watch, error) ||
            !batch_decode(decoder, first, dump->nodes_offset, total_bytes, error))
            return false;
    }
    vector_deinit(&dump->nodes);
    return true;
}

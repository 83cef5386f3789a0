#include "record/heap_file.h"

#include "base/id_map.h"
#include "formats/gcdump/writer.h"

enum {
    RECENT_COUNT = 4096
};

// A description gives references as distances, so it is often the same for many nodes: all the
// leaves of a type, or the links of a list. Those that are short and recent are written once.
struct recent {
    uint64_t bytes;
    uint32_t size, offset;
};

struct encoder {
    const struct heap_graph *graph;
    struct gcdump *dump;
    uint32_t type_shift;
    struct recent recents[RECENT_COUNT];
};

// Gives the offset of the last description, which starts at `start`, or of an equal one.
static uint32_t description_share(struct encoder *encoder, size_t start)
{
    byte_buffer *out = &encoder->dump->nodes;
    struct recent made = {0, (uint32_t)(out->count - start), (uint32_t)start};
    if (out->count - start > GCDUMP_SHARED_BYTES)
        return made.offset;
    for (size_t i = start; i < out->count; i++)
        made.bytes = made.bytes << 8 | out->items[i];
    struct recent *known = &encoder->recents[id_map_hash(made.bytes) % RECENT_COUNT];
    if (known->bytes == made.bytes && known->size == made.size)
        out->count = start;
    else
        *known = made;
    return known->offset;
}

static uint32_t node_describe(struct encoder *encoder, heap_node_id node)
{
    const struct heap_graph *graph = encoder->graph;
    struct gcdump *dump = encoder->dump;
    uint64_t true_size = heap_node_size(graph, node);
    uint32_t first = heap_edges_start(graph, node), end = heap_edges_end(graph, node);
    if (true_size == 0 && first == end && heap_node_type(graph, node)->role == HEAP_UNDESCRIBED)
        return 0;
    dump->total_bytes += true_size;
    if (true_size > GCDUMP_SIZE_LIMIT)
        vector_push(&dump->huge_nodes, (struct gcdump_huge_node){node, true_size});

    int32_t size = (int32_t)MIN(true_size, GCDUMP_SIZE_LIMIT);
    uint32_t type = graph->node_types.items[node] + encoder->type_shift;
    int32_t *usual_size = &dump->types.items[type].size;
    *usual_size = *usual_size < 0 ? size : *usual_size;

    size_t start = dump->nodes.count;
    gcdump_number_put(&dump->nodes, (int32_t)(type * 2 + (size != *usual_size)));
    if (size != *usual_size)
        gcdump_number_put(&dump->nodes, size);
    gcdump_number_put(&dump->nodes, (int32_t)(end - first));
    for (uint32_t edge = first; edge < end; edge++)
        gcdump_number_put(&dump->nodes, (int32_t)(graph->edges.items[edge] - node));
    return description_share(encoder, start);
}

// Readers expect the undefined type first, and a node of it at offset 0.
static void types_describe(struct encoder *encoder)
{
    const struct heap_graph *graph = encoder->graph;
    struct gcdump *dump = encoder->dump;
    encoder->type_shift = graph->types.items[0].role != HEAP_UNDESCRIBED;
    vector_push(&dump->types, (struct gcdump_type){GCDUMP_UNDEFINED_TYPE, NULL, 0, 1});
    buffer_put_unsigned(&dump->nodes, 0, 2);
    for (size_t i = !encoder->type_shift; i < graph->types.count; i++) {
        const struct heap_type *type = &graph->types.items[i];
        vector_push(&dump->types,
                    (struct gcdump_type){type->name, type->module, -1, (float)type->multiplier});
    }
}

static bool nodes_describe(const struct heap_graph *graph, size_t room_bytes, struct gcdump *dump,
                           GError **error)
{
    g_autofree struct encoder *encoder = g_new0(struct encoder, 1);
    encoder->graph = graph;
    encoder->dump = dump;
    types_describe(encoder);
    vector_reserve(&dump->offsets, heap_node_count(graph));
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        vector_push(&dump->offsets, node_describe(encoder, node));
        if (dump->nodes.count > room_bytes)
            return fail_with(error,
                             "the heap is too large for a .gcdump, which has 2 GiB to describe "
                             "objects and their references: %u objects of %u fit",
                             node, heap_node_count(graph));
    }
    return true;
}

static void means_find(const struct heap_graph *graph, struct gcdump *dump)
{
    dump->mean_count_multiplier = dump->mean_size_multiplier = 1;
    if (!graph->is_sampled || dump->total_bytes == 0)
        return;
    double count = 0, bytes = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        count += heap_node_type(graph, node)->multiplier;
        bytes += heap_node_type(graph, node)->multiplier * (double)heap_node_size(graph, node);
    }
    dump->mean_count_multiplier = (float)(count / heap_node_count(graph));
    dump->mean_size_multiplier = (float)(bytes / (double)dump->total_bytes);
}

bool heap_file_write(const struct heap_graph *graph, size_t room_bytes, FILE *out, GError **error)
{
    g_auto(gcdump) dump = {
        .top = graph->top,
        .is_sampled = graph->is_sampled,
        .log = graph->log,
        .machine_name = graph->machine_name,
        .process_name = graph->process_name,
        .tool = graph->tool,
        .taken_at = graph->taken_at,
        .pid = (uint32_t)graph->pid,
        .partial_cause = graph->partial_cause,
    };
    if (!nodes_describe(graph, room_bytes, &dump, error))
        return false;
    means_find(graph, &dump);
    for (size_t i = 0; i < graph->regions.count; i++) {
        const struct heap_region *region = &graph->regions.items[i];
        if (region->generation != HEAP_GENERATION_UNKNOWN)
            vector_push(&dump.ranges,
                        (struct gcdump_range){region->start, region->end, region->generation});
    }
    return gcdump_write(&dump, graph->addresses.count > 0 ? graph->addresses.items : NULL, out,
                        error);
}

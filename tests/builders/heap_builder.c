#include "builders/heap_builder.h"

#include "base/intern.h"

enum {
    DEFAULT_SIZE = 10,
    STATIC_FIELDS = 3,
};

struct drafted_node {
    heap_type_id type;
    uint64_t size;
    VECTOR(heap_node_id) edges;
};

struct drafter {
    struct heap_graph *graph;
    struct intern_table nodes_by_text, types_by_text;
    VECTOR(struct drafted_node) nodes;
};

static void add_node(struct heap_graph *graph, heap_type_id type, uint64_t size)
{
    heap_node_id node = heap_graph_add_node(graph, type, size);
    bool is_object = graph->types.items[type].role == HEAP_OBJECT;
    vector_push(&graph->addresses, is_object ? (uint64_t)BUILT_OBJECT_SPACING * node : 0);
}

static heap_type_id type_of_text(struct drafter *drafter, const char *text)
{
    heap_type_id type = intern_text(&drafter->types_by_text, text);
    g_auto(GStrv) parts = g_strsplit(text, "!", 2);
    if (type == drafter->graph->types.count)
        heap_graph_add_type(drafter->graph, parts[1] ?: parts[0], parts[1] ? parts[0] : NULL);
    return type;
}

static heap_node_id node_of_text(struct drafter *drafter, const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", 2);
    heap_node_id node = intern_text(&drafter->nodes_by_text, g_strstrip(parts[0]));
    if (node == drafter->nodes.count) {
        heap_type_id type = type_of_text(drafter, g_strdelimit(parts[0], "#", '\0'));
        uint64_t usual = drafter->graph->types.items[type].role == HEAP_OBJECT ? DEFAULT_SIZE : 0;
        vector_push(&drafter->nodes,
                    (struct drafted_node){type, parts[1] ? strtoull(parts[1], NULL, 10) : usual});
    }
    return node;
}

static void add_chain(struct drafter *drafter, const char *chain)
{
    g_auto(GStrv) links = g_strsplit(chain, " -> ", 0);
    VECTOR(heap_node_id) nodes = {0};
    size_t earlier_start = 0;
    for (char **link = links; *link; link++) {
        g_auto(GStrv) texts = g_strsplit(*link, " + ", 0);
        size_t start = nodes.count;
        for (char **text = texts; *text; text++) {
            heap_node_id node = node_of_text(drafter, *text);
            vector_push(&nodes, node);
            for (size_t i = earlier_start; i < start; i++)
                vector_push(&drafter->nodes.items[nodes.items[i]].edges, node);
        }
        earlier_start = start;
    }
    vector_deinit(&nodes);
}

struct heap_graph *heap_of_text(const char *text)
{
    struct drafter drafter = {heap_graph_new()};
    g_auto(GStrv) chains = g_strsplit(text, ";", 0);
    for (char **chain = chains; *chain; chain++)
        add_chain(&drafter, *chain);
    for (size_t i = 0; i < drafter.nodes.count; i++) {
        struct drafted_node *node = &drafter.nodes.items[i];
        for (size_t edge = 0; edge < node->edges.count; edge++)
            vector_push(&drafter.graph->edges, node->edges.items[edge]);
        add_node(drafter.graph, node->type, node->size);
        vector_deinit(&node->edges);
    }
    vector_deinit(&drafter.nodes);
    intern_table_deinit(&drafter.nodes_by_text);
    intern_table_deinit(&drafter.types_by_text);
    heap_graph_seal(drafter.graph);
    return drafter.graph;
}

static uint32_t pick(GRand *random, uint32_t count)
{
    return (uint32_t)g_rand_int_range(random, 0, (int32_t)count);
}

static void add_root(struct heap_graph *graph, const char *name, heap_node_id first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        vector_push(&graph->edges, first + i);
    add_node(graph, heap_graph_add_type(graph, name, NULL), 0);
}

// Gives the first object's number.
static heap_node_id add_random_roots(struct heap_graph *graph, GRand *random, uint32_t object_count)
{
    static const char *const holders[] = {"[local vars]", "[other roots]", "[static var A]",
                                          "[static var B]", "[static var C]"};
    heap_node_id first = 2 + G_N_ELEMENTS(holders);
    add_root(graph, "[.NET Roots]", 1, 3);
    add_root(graph, "[static vars]", first - STATIC_FIELDS, STATIC_FIELDS);
    for (size_t i = 0; i < G_N_ELEMENTS(holders); i++) {
        for (uint32_t left = i < 2 ? pick(random, 4) : 1; left > 0; left--)
            vector_push(&graph->edges, first + pick(random, object_count));
        add_root(graph, holders[i], 0, 0);
    }
    return first;
}

struct heap_graph *heap_of_seed(uint32_t seed, uint32_t object_count, uint32_t type_count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct heap_graph *graph = heap_graph_new();
    heap_node_id first = add_random_roots(graph, random, object_count);
    heap_type_id first_type = (heap_type_id)graph->types.count;
    for (uint32_t i = 0; i < type_count; i++) {
        g_autofree char *name = g_strdup_printf("T%u", i);
        heap_graph_add_type(graph, name, i % 3 == 2 ? NULL : "/app/App.dll");
    }
    uint32_t most_edges = 2 + pick(random, 4), far_percent = 1 + pick(random, 100);
    for (uint32_t i = 0; i < object_count; i++) {
        uint32_t edge_count = pick(random, 8) == 0 ? 0 : 1 + pick(random, most_edges - 1);
        for (; edge_count > 0; edge_count--) {
            bool is_far = pick(random, 100) < far_percent;
            uint32_t step = is_far ? pick(random, object_count) : 1 + pick(random, 3);
            vector_push(&graph->edges, first + (i + step) % object_count);
        }
        add_node(graph, first_type + pick(random, type_count), 24 + 8 * pick(random, 50));
    }
    heap_graph_seal(graph);
    return graph;
}

struct heap_source {
    struct event_source source;
    struct heap_graph *graph;
};

#define copy_vector(to, from)                                                                      \
    ((to)->items = g_memdup2((from)->items, (from)->count * vector_item_size(from)),               \
     (to)->count = (to)->capacity = (from)->count)

static bool read_heap(const struct event_source *source, struct trace *handle G_GNUC_UNUSED,
                      unsigned parts, struct heap_graph **result, GError **error G_GNUC_UNUSED)
{
    const struct heap_graph *graph = ((const struct heap_source *)source)->graph;
    struct heap_graph *copy = *result = heap_graph_new();
    for (size_t i = 0; i < graph->types.count; i++) {
        const struct heap_type *type = &graph->types.items[i];
        heap_graph_add_type(copy, arena_printf(&copy->arena, "%s%s", type->name, type->bucket),
                            type->module);
        copy->types.items[i].multiplier = type->multiplier;
    }
    copy_vector(&copy->node_types, &graph->node_types);
    copy_vector(&copy->sizes, &graph->sizes);
    copy_vector(&copy->huge_sizes, &graph->huge_sizes);
    copy_vector(&copy->regions, &graph->regions);
    if (parts & HEAP_EDGES) {
        copy_vector(&copy->edge_ends, &graph->edge_ends);
        copy_vector(&copy->edges, &graph->edges);
    }
    if (parts & HEAP_ADDRESSES)
        copy_vector(&copy->addresses, &graph->addresses);
    copy->top = graph->top;
    copy->is_sampled = graph->is_sampled;
    copy->tool = graph->tool;
    copy->partial_cause = graph->partial_cause;
    heap_graph_seal(copy);
    return true;
}

static bool scan(struct event_source *source G_GNUC_UNUSED, struct trace *trace G_GNUC_UNUSED,
                 const struct event_subscriber *subscriber G_GNUC_UNUSED,
                 GError **error G_GNUC_UNUSED)
{
    return true;
}

static void source_free(struct event_source *source)
{
    heap_graph_free(((struct heap_source *)source)->graph);
    g_free(source);
}

struct trace *trace_of_heap(struct heap_graph *graph)
{
    struct heap_source *source = g_new(struct heap_source, 1);
    *source = (struct heap_source){{scan, NULL, source_free, read_heap}, graph};
    struct trace *trace = trace_new("built.gcdump");
    trace->format = "gcdump";
    trace->is_heap_snapshot = true;
    trace->source = &source->source;
    return trace;
}

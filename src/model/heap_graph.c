#include "model/heap_graph.h"

#include <string.h>

struct heap_graph *heap_graph_new(void)
{
    return g_new0(struct heap_graph, 1);
}

void heap_graph_free(struct heap_graph *graph)
{
    if (!graph)
        return;
    vector_deinit(&graph->types);
    vector_deinit(&graph->node_types);
    vector_deinit(&graph->sizes);
    vector_deinit(&graph->edge_ends);
    vector_deinit(&graph->addresses);
    vector_deinit(&graph->edges);
    vector_deinit(&graph->huge_sizes);
    vector_deinit(&graph->regions);
    arena_deinit(&graph->arena);
    g_free(graph);
}

static enum heap_role role_of(const char *name)
{
    if (strcmp(name, "UNDEFINED") == 0)
        return HEAP_UNDESCRIBED;
    if (g_str_has_prefix(name, HEAP_STATIC_LEAD))
        return HEAP_STATIC_FIELD;
    return name[0] == '[' && g_str_has_suffix(name, "]") ? HEAP_ROOTS : HEAP_OBJECT;
}

struct bytes heap_name_without_bucket(const char *name)
{
    const char *suffix = strrchr(name, '(');
    bool is_bucket = suffix && suffix > name && suffix[-1] == ' ' && g_str_has_suffix(name, ")") &&
                     (g_str_has_prefix(suffix, "(Bytes > ") || strstr(suffix, "Ptrs,ElemSize="));
    return (struct bytes){(const uint8_t *)name,
                          is_bucket ? (size_t)(suffix - 1 - name) : strlen(name)};
}

heap_type_id heap_graph_add_type(struct heap_graph *graph, const char *name, const char *module)
{
    int length = (int)heap_name_without_bucket(name).size;
    struct heap_type type = {
        arena_printf(&graph->arena, "%.*s", length, name), arena_text(&graph->arena, name + length),
        module && *module ? arena_text(&graph->arena, module) : NULL, role_of(name), 1};
    vector_push(&graph->types, type);
    return (heap_type_id)graph->types.count - 1;
}

static int region_compare(const void *a, const void *b)
{
    return compare_values(((const struct heap_region *)a)->start,
                          ((const struct heap_region *)b)->start);
}

void heap_graph_seal(struct heap_graph *graph)
{
    size_t kept = 0;
    for (size_t i = 0; i < graph->regions.count; i++) {
        if (graph->regions.items[i].start < graph->regions.items[i].end)
            graph->regions.items[kept++] = graph->regions.items[i];
    }
    graph->regions.count = kept;
    vector_sort(&graph->regions, region_compare);
}

size_t heap_graph_size(const struct heap_graph *graph)
{
    return (3 * graph->node_types.count + graph->edges.count) * sizeof(uint32_t) +
           graph->addresses.count * sizeof(uint64_t) + graph->arena.size_bytes;
}

static int address_compare(const void *address, const void *item)
{
    const struct heap_region *region = item;
    return (*(const uint64_t *)address >= region->end) -
           (*(const uint64_t *)address < region->start);
}

size_t heap_region_find(const struct heap_graph *graph, uint64_t address)
{
    if (graph->regions.count == 0)
        return SIZE_MAX;
    const struct heap_region *region = bsearch(&address, graph->regions.items, graph->regions.count,
                                               sizeof *region, address_compare);
    return region ? (size_t)(region - graph->regions.items) : SIZE_MAX;
}

#include "analysis/heap/heap_walk_roots.h"

#include "base/text.h"

enum {
    KIND_STACK,
    KIND_FINALIZER,
    KIND_HANDLE,

    FLAG_PINNING = 1,
    FLAG_WEAK = 2,
    FLAG_REFERENCE_COUNTED = 8,
    STATIC_FLAG_PER_THREAD = 1,
};

// Each comes before the group that it is in.
enum root_group {
    GROUP_STATICS,
    GROUP_THREAD_STATICS,
    GROUP_LOCALS,
    GROUP_STRONG,
    GROUP_PINNED,
    GROUP_FINALIZER,
    GROUP_COM,
    GROUP_OTHER_HANDLES,
    GROUP_FROZEN,
    GROUP_OTHER,
    GROUP_TOP,
    GROUP_COUNT,
};

static const struct {
    const char *name;
    enum root_group parent;
} groups[GROUP_COUNT] = {
    [GROUP_STATICS] = {"[static vars]", GROUP_TOP},
    [GROUP_THREAD_STATICS] = {"[thread static vars]", GROUP_TOP},
    [GROUP_LOCALS] = {"[local vars]", GROUP_TOP},
    [GROUP_STRONG] = {"[StrongHandle]", GROUP_OTHER},
    [GROUP_PINNED] = {"[PinnedHandle]", GROUP_OTHER},
    [GROUP_FINALIZER] = {"[FinalizerQueue]", GROUP_OTHER},
    [GROUP_COM] = {"[COM/WinRT Objects]", GROUP_OTHER},
    [GROUP_OTHER_HANDLES] = {"[other Handles]", GROUP_OTHER},
    [GROUP_FROZEN] = {"[frozen objects]", GROUP_OTHER},
    [GROUP_OTHER] = {"[other roots]", GROUP_TOP},
    [GROUP_TOP] = {"[.NET Roots]"},
};

struct walk_root {
    uint64_t address;
    enum root_group group;
};

struct walk_static {
    struct walk_root root;
    uint32_t name;
};

typedef VECTOR(heap_node_id) members;

void walk_roots_deinit(struct walk_roots *roots)
{
    vector_deinit(&roots->roots);
    vector_deinit(&roots->statics);
    intern_table_deinit(&roots->field_names);
}

static enum root_group group_of(uint64_t kind, uint64_t flags)
{
    if (kind == KIND_STACK)
        return GROUP_LOCALS;
    if (flags & FLAG_REFERENCE_COUNTED)
        return GROUP_COM;
    if (kind == KIND_HANDLE)
        return flags & FLAG_PINNING ? GROUP_PINNED : GROUP_STRONG;
    return kind == KIND_FINALIZER ? GROUP_FINALIZER : GROUP_OTHER_HANDLES;
}

bool walk_roots_take_edges(struct walk_roots *roots, const struct event *event)
{
    struct clr_bulk_root_edges_fields bulk;
    if (!event_decode(event, &bulk))
        return false;
    struct payload payload = event_payload(event);
    struct cursor in = cursor_over(bulk.Values.text);
    for (uint64_t i = 0; i < bulk.Values.number; i++) {
        struct clr_root_edge_fields edge;
        layout_read(&clr_root_edge_layout, &payload, &in, (struct field_value *)&edge);
        uint64_t flags = edge.GCRootFlag.number;
        if (!(flags & FLAG_WEAK))
            vector_push(&roots->roots, (struct walk_root){edge.RootedNodeAddress.number,
                                                          group_of(edge.GCRootKind.number, flags)});
    }
    return true;
}

// The event's TypeID is that of the object. Nothing in it tells which type declares the field.
bool walk_roots_take_statics(struct walk_roots *roots, const struct event *event)
{
    struct clr_bulk_static_roots_fields bulk;
    if (!event_decode(event, &bulk))
        return false;
    struct payload payload = event_payload(event);
    struct cursor in = cursor_over(bulk.Values.text);
    for (uint64_t i = 0; i < bulk.Values.number; i++) {
        struct clr_static_root_fields field;
        layout_read(&clr_static_root_layout, &payload, &in, (struct field_value *)&field);
        bool is_per_thread = field.Flags.number & STATIC_FLAG_PER_THREAD;
        struct walk_static made = {
            {field.ObjectID.number, is_per_thread ? GROUP_THREAD_STATICS : GROUP_STATICS},
            intern_bytes(&roots->field_names, field.FieldName.text)};
        vector_push(&roots->statics, made);
    }
    return true;
}

static heap_node_id node_add(struct heap_graph *graph, heap_type_id type)
{
    vector_push(&graph->addresses, 0);
    return heap_graph_add_node(graph, type, 0);
}

// Fields of one name have one type, and a node each.
static void statics_add(const struct walk_roots *roots, struct address_index *index,
                        struct heap_graph *graph, members *by_group)
{
    heap_type_id first_type = (heap_type_id)graph->types.count;
    struct arena texts = {0};
    for (size_t i = 0; i < roots->field_names.values.count; i++) {
        const char *name = text_from_utf16(&texts, roots->field_names.values.items[i]);
        heap_graph_add_type(graph, arena_printf(&texts, HEAP_STATIC_LEAD "%s]", name), NULL);
    }
    arena_deinit(&texts);
    for (size_t i = 0; i < roots->statics.count; i++) {
        const struct walk_static *field = &roots->statics.items[i];
        heap_node_id object = address_index_find(index, field->root.address);
        if (object == NO_ID)
            continue;
        vector_push(&graph->edges, object);
        heap_node_id node = node_add(graph, first_type + field->name);
        vector_push(&by_group[field->root.group], node);
    }
}

static void frozen_find(const struct heap_graph *graph, members *frozen)
{
    size_t hint = 0;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        if (heap_generation_at(graph, graph->addresses.items[node], &hint) ==
                HEAP_GENERATION_UNKNOWN &&
            heap_node_type(graph, node)->role == HEAP_OBJECT)
            vector_push(frozen, node);
    }
}

static int node_compare(const void *a, const void *b)
{
    return compare_values(*(const heap_node_id *)a, *(const heap_node_id *)b);
}

static heap_node_id group_add(struct heap_graph *graph, enum root_group group, members *nodes)
{
    vector_sort(nodes, node_compare);
    for (size_t i = 0; i < nodes->count; i++) {
        if (i == 0 || nodes->items[i] != nodes->items[i - 1])
            vector_push(&graph->edges, nodes->items[i]);
    }
    vector_deinit(nodes);
    return node_add(graph, heap_graph_add_type(graph, groups[group].name, NULL));
}

void walk_roots_add_nodes(const struct walk_roots *roots, struct address_index *index,
                          bool has_all_regions, struct heap_graph *graph)
{
    members by_group[GROUP_COUNT] = {0};
    if (has_all_regions)
        frozen_find(graph, &by_group[GROUP_FROZEN]);
    statics_add(roots, index, graph, by_group);
    // A local may point into an object, or at none: at nothing, a stack or native memory.
    for (size_t i = 0; i < roots->roots.count; i++) {
        heap_node_id object = address_index_find_around(index, roots->roots.items[i].address);
        if (object != NO_ID)
            vector_push(&by_group[roots->roots.items[i].group], object);
    }
    for (enum root_group group = 0; group < GROUP_TOP; group++) {
        if (by_group[group].count > 0) {
            heap_node_id node = group_add(graph, group, &by_group[group]);
            vector_push(&by_group[groups[group].parent], node);
        }
    }
    graph->top = group_add(graph, GROUP_TOP, &by_group[GROUP_TOP]);
}

#include "walk_builder.h"

#include "unit.h"

#define RUNTIME "Microsoft-Windows-DotNETRuntime"

enum {
    MODULE_ID = 0x900
};

void built_heap_walk_deinit(struct built_heap_walk *walk)
{
    vector_deinit(&walk->nodes);
    vector_deinit(&walk->edges);
    vector_deinit(&walk->roots);
    vector_deinit(&walk->dependents);
}

static void values_add(built_values *values, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(values, numbers[i]);
}

void walk_add_object(struct built_heap_walk *walk, uint64_t address, uint64_t size, uint64_t type)
{
    values_add(&walk->nodes, FRAMES(address, size, type, 0));
}

void walk_add_reference(struct built_heap_walk *walk, uint64_t target)
{
    walk->nodes.items[walk->nodes.count - 1]++;
    values_add(&walk->edges, FRAMES(target, 0));
}

void walk_add_root(struct built_heap_walk *walk, uint64_t address, enum built_root_kind kind,
                   unsigned flags)
{
    values_add(&walk->roots, FRAMES(address, kind, flags, 0));
}

void walk_add_dependent(struct built_heap_walk *walk, uint64_t key, uint64_t value)
{
    values_add(&walk->dependents, FRAMES(key, value, 0));
}

struct gc_builder walk_builder_begin(uint32_t pointer_size)
{
    static const struct stream_type types[] = {
        {WALK_ROOTS, 16, RUNTIME, ""},   {WALK_DEPENDENTS, 17, RUNTIME, ""},
        {WALK_NODES, 18, RUNTIME, ""},   {WALK_EDGES, 19, RUNTIME, ""},
        {WALK_STATICS, 38, RUNTIME, ""},
    };
    struct gc_builder builder = gc_builder_begin(pointer_size, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        stream_add_type(&builder.base.stream, types[i]);
    return builder;
}

void build_type(struct gc_builder *builder, uint64_t id, const char *name)
{
    byte_buffer type = {0}, module = {0};
    GC_PUT(builder, &type, "4288441", 1, 0, id, MODULE_ID);
    put_ascii_as_utf16z(&type, name);
    GC_PUT(builder, &type, "4", 0);
    gc_event_hold(builder, GC_TYPE, &type);

    GC_PUT(builder, &module, "8844", MODULE_ID);
    put_ascii_as_utf16z(&module, "/app/App.dll");
    GC_PUT(builder, &module, "22", 0);
    gc_event_hold(builder, MODULE_RUNDOWN, &module);
}

static void series_build(struct gc_builder *builder, enum walk_event type, const char *sizes,
                         const built_values *values, size_t per_event)
{
    size_t width = strlen(sizes), count = values->count / width;
    per_event = per_event ?: count;
    for (size_t first = 0; first < count; first += per_event) {
        size_t end = MIN(first + per_event, count);
        byte_buffer out = {0};
        GC_PUT(builder, &out, "442", first / per_event, end - first);
        for (size_t i = first; i < end; i++)
            gc_numbers_put(builder, &out, sizes, &values->items[i * width], width);
        gc_event_hold(builder, type, &out);
    }
}

void build_walk(struct gc_builder *builder, const struct built_heap_walk *walk)
{
    if (walk->field) {
        byte_buffer out = {0};
        GC_PUT(builder, &out, "4828884", 1, 0, 0, 0, walk->field_object);
        put_ascii_as_utf16z(&out, walk->field);
        gc_event_hold(builder, WALK_STATICS, &out);
    }
    series_build(builder, WALK_ROOTS, "p14p", &walk->roots, walk->per_event);
    series_build(builder, WALK_EDGES, "p4", &walk->edges, walk->per_event);
    series_build(builder, WALK_NODES, "p888", &walk->nodes, walk->per_event);
    series_build(builder, WALK_DEPENDENTS, "ppp", &walk->dependents, walk->per_event);
    builder->base.ms++;
}

void build_walking_gc(struct gc_builder *builder, const struct built_heap_walk *walk)
{
    const struct built_gc gc = {1, 2, BLOCKING, INDUCED};
    build_gc_start(builder, &gc);
    build_walk(builder, walk);
    build_gc_stop(builder, &gc);
    builder->base.ms++;
}

struct held_gc_event *built_event(struct gc_builder *builder, uint32_t type, size_t n)
{
    for (size_t i = 0; i < builder->events.count; i++) {
        if (builder->events.items[i].type == type && n-- == 0)
            return &builder->events.items[i];
    }
    g_error("there is no such event");
}

const struct heap_graph *built_graph(struct gc_builder *builder, const char *process,
                                     const char *snapshot, struct result *result, GError **error)
{
    g_autoptr(query) question = query_new(view_find("heap"));
    assert_true(!process || query_set(question, "process", process, NULL));
    assert_true(!snapshot || query_set(question, "snapshot", snapshot, NULL));
    const struct heap_graph *graph = NULL;
    return query_recall_heap(question, gc_built_trace(builder), HEAP_ALL_PARTS, result, &graph,
                             error)
               ? graph
               : NULL;
}

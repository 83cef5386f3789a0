#include "model/trace.h"

struct trace *trace_new(const char *path)
{
    struct trace *trace = g_atomic_rc_box_new0(struct trace);
    trace->path = arena_text(&trace->arena, path);
    return trace;
}

struct trace *trace_ref(struct trace *trace)
{
    return g_atomic_rc_box_acquire(trace);
}

struct trace *trace_share(struct trace *trace)
{
    g_assert(trace->is_catalogued);
    struct trace *share = g_atomic_rc_box_dup(sizeof *trace, trace);
    share->origin = trace_ref(trace->origin ?: trace);
    share->watch = NULL;
    share->source = NULL;
    share->arena = (struct arena){0};
    return share;
}

static void origin_deinit(struct trace *trace)
{
    if (trace->source)
        trace->source->free(trace->source);
    for (size_t i = 0; i < trace->processes.count; i++) {
        code_map_deinit(&trace->processes.items[i].methods);
        code_map_deinit(&trace->processes.items[i].modules);
        code_map_deinit(&trace->processes.items[i].mappings);
    }
    vector_deinit(&trace->processes);
    vector_deinit(&trace->threads);
    vector_deinit(&trace->event_types);
    vector_deinit(&trace->warnings);
    code_catalog_deinit(&trace->code);
}

static void trace_deinit(void *pointer)
{
    struct trace *trace = pointer;
    if (trace->origin)
        trace_free(trace->origin);
    else
        origin_deinit(trace);
    arena_deinit(&trace->arena);
}

void trace_free(struct trace *trace)
{
    if (trace)
        g_atomic_rc_box_release_full(trace, trace_deinit);
}

static void catalogue_seal(struct trace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        struct process *process = &trace->processes.items[i];
        code_map_seal(&process->methods);
        code_map_seal(&process->modules);
        code_map_seal(&process->mappings);
        process->end_ns = process->end_ns ?: trace->duration_ns;
        process->runtime_start_ns = MAX(process->runtime_start_ns, process->start_ns);
        process->runtime_end_ns = process->runtime_end_ns ?: process->end_ns;
    }
    for (size_t i = 0; i < trace->code.mappings.count; i++)
        code_map_seal(&trace->code.mappings.items[i].symbols);
    bool has_runtime = false;
    for (size_t i = 0; i < trace->event_types.count; i++) {
        const struct event_type *type = trace->event_types.items[i];
        trace->event_count += type->count;
        has_runtime |= type->identity.provider == PROVIDER_CLR ||
                       type->identity.provider == PROVIDER_EVENTPIPE;
    }
    if (!has_runtime)
        trace->recorded &= RECORDED_KERNEL_SOURCES | RECORDED_CPU_COUNTERS;
    trace->is_catalogued = true;
}

static bool source_scan(struct trace *trace, const struct event_subscriber *subscriber,
                        GError **error)
{
    if (!trace->origin)
        return trace->source->scan(trace->source, trace, subscriber, error);
    const struct event_source *original = trace->origin->source;
    struct event_source *clone = NULL;
    if (!original->clone(original, trace, &clone, error))
        return false;
    bool is_scanned = clone->scan(clone, trace, subscriber, error);
    clone->free(clone);
    return is_scanned;
}

bool trace_scan(struct trace *trace, const struct event_subscriber *subscriber, GError **error)
{
    trace->settled_ns = INT64_MIN;
    if (!source_scan(trace, subscriber, error)) {
        g_prefix_error(error, "%s: ", trace->path);
        return false;
    }
    if (!trace->is_catalogued)
        catalogue_seal(trace);
    return true;
}

bool trace_catalogue(struct trace *trace, GError **error)
{
    return trace->is_catalogued || trace_scan(trace, NULL, error);
}

bool trace_read_heap(struct trace *trace, unsigned parts, struct heap_graph **graph, GError **error)
{
    const struct event_source *source = (trace->origin ?: trace)->source;
    if (!source->read_heap(source, trace, parts, graph, error)) {
        g_prefix_error(error, "%s: ", trace->path);
        return false;
    }
    if (!trace->is_catalogued)
        catalogue_seal(trace);
    return true;
}

bool trace_has_events(const struct trace *trace, const struct event_layout *layout)
{
    for (size_t i = 0; i < trace->event_types.count; i++) {
        if (trace->event_types.items[i]->layout == layout && trace->event_types.items[i]->count > 0)
            return true;
    }
    return false;
}

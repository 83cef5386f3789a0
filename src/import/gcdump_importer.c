#include "import/gcdump_importer.h"

#include "formats/gcdump/reader.h"
#include "import/gcdump_nodes.h"

#include <inttypes.h>

#define SIZE_LIMIT_BYTES (1ULL << 48)

enum {
    DOTNET_GCDUMP_NODE_LIMIT = 10000000
};

struct gcdump_importer {
    struct event_source source;
    struct input *input; // read only if it is a pipe: each reading of a file has a clone
    bool has_read_pipe;
};

struct reading {
    struct input *input;
    struct watch *watch;
};

static bool reading_read(void *state, uint8_t *buffer, size_t size, size_t *count, GError **error)
{
    struct reading *reading = state;
    if (reading->watch)
        reading->watch->progress = input_progress(reading->input);
    if (!watch_check(reading->watch, error) ||
        !input_read(reading->input, buffer, size, count, error))
        return false;
    // What came before may be wrong too, and nothing in the format would show it.
    const char *damage = input_damage(reading->input);
    return !damage || fail_with(error, "cannot read the zip archive: %s", damage);
}

// An archive's checksum comes after its last byte.
static bool rest_read(struct reading *reading, GError **error)
{
    uint8_t rest[4096];
    for (size_t count = 1; count > 0;) {
        if (!reading_read(reading, rest, sizeof rest, &count, error))
            return false;
    }
    return true;
}

static const char *text_keep(struct heap_graph *graph, const char *text)
{
    return text && *text ? arena_text(&graph->arena, text) : NULL;
}

static void facts_copy(const struct gcdump *dump, struct heap_graph *graph)
{
    graph->process_name = text_keep(graph, dump->process_name);
    graph->machine_name = text_keep(graph, dump->machine_name);
    graph->taken_at = text_keep(graph, dump->taken_at);
    graph->tool = text_keep(graph, dump->tool);
    graph->log = text_keep(graph, dump->log);
    graph->pid = dump->pid;
    graph->is_sampled = dump->is_sampled;
    for (size_t i = 0; i < dump->types.count; i++)
        graph->types.items[i].multiplier = dump->types.items[i].multiplier;
    for (size_t i = 0; i < dump->ranges.count && graph->addresses.count > 0; i++) {
        const struct gcdump_range *range = &dump->ranges.items[i];
        vector_push(&graph->regions,
                    (struct heap_region){range->start, range->end, range->generation});
    }
}

// Gives the bytes that this adds.
static uint64_t huge_sizes_restore(const struct gcdump *dump, struct heap_graph *graph)
{
    uint64_t added = 0;
    for (size_t i = 0; i < dump->huge_nodes.count; i++) {
        struct gcdump_huge_node huge = dump->huge_nodes.items[i];
        if (huge.node >= heap_node_count(graph) ||
            graph->sizes.items[huge.node] != GCDUMP_SIZE_LIMIT || huge.size < HEAP_HUGE ||
            huge.size > SIZE_LIMIT_BYTES - added)
            continue;
        graph->sizes.items[huge.node] = HEAP_HUGE + (uint32_t)graph->huge_sizes.count;
        vector_push(&graph->huge_sizes, huge.size);
        added += huge.size - GCDUMP_SIZE_LIMIT;
    }
    return added;
}

static void cause_add(struct heap_graph *graph, const char *cause)
{
    if (cause)
        graph->partial_cause = graph->partial_cause ? arena_printf(&graph->arena, "%s; %s",
                                                                   graph->partial_cause, cause)
                                                    : arena_text(&graph->arena, cause);
}

// Other tools have no field to say that they gave up.
static const char *tool_limit(const struct heap_graph *graph)
{
    if (graph->log && strstr(graph->log, "Truncating heap dump"))
        return "PerfView stopped at its limit on the number of objects";
    if (g_strcmp0(graph->tool, "dotnet-gcdump") == 0 &&
        heap_node_count(graph) >= DOTNET_GCDUMP_NODE_LIMIT)
        return "dotnet-gcdump stops at 10 million objects";
    return NULL;
}

static void causes_add(const struct gcdump_stream *in, const struct gcdump *dump,
                       uint64_t total_bytes, struct heap_graph *graph)
{
    cause_add(graph, dump->partial_cause ?: tool_limit(graph));
    cause_add(graph, in->problem ? in->problem->message : NULL);
    if (!dump->knows_sampling)
        cause_add(graph,
                  "if the heap was sampled, the multipliers are lost and every figure is too low");
    if (total_bytes != dump->total_bytes)
        cause_add(graph, arena_printf(&graph->arena,
                                      "its objects add up to %" PRIu64
                                      " bytes, and its header says %" PRIu64,
                                      total_bytes, dump->total_bytes));
}

static bool graph_read(struct reading *reading, unsigned parts, struct heap_graph *graph,
                       GError **error)
{
    g_auto(gcdump_stream) in = {reading_read, reading, input_size_bytes(reading->input)};
    g_auto(gcdump) dump = {0};
    uint64_t total_bytes = 0;
    if (!gcdump_read_graph(&in, &dump, error) ||
        !gcdump_nodes_decode(&dump, parts, reading->watch, graph, &total_bytes, error))
        return false;

    gcdump_addresses addresses = {0};
    gcdump_read_facts(&in, &dump, heap_node_count(graph),
                      parts & HEAP_ADDRESSES ? &addresses : NULL);
    graph->addresses.items = addresses.items;
    graph->addresses.count = graph->addresses.capacity = addresses.count;
    if (in.is_aborted)
        return gcdump_stream_check(&in, error);
    if (!rest_read(reading, error))
        return false;
    facts_copy(&dump, graph);
    causes_add(&in, &dump, total_bytes + huge_sizes_restore(&dump, graph), graph);
    heap_graph_seal(graph);
    return true;
}

static bool importer_read_heap(const struct event_source *source, struct trace *handle,
                               unsigned parts, struct heap_graph **graph, GError **error)
{
    struct gcdump_importer *importer = (struct gcdump_importer *)source;
    g_autoptr(input) clone = NULL;
    if (input_size_bytes(importer->input) > 0 || importer->has_read_pipe) {
        if (!input_clone(importer->input, &clone, error) || !input_rewind(clone, error))
            return false;
    } else {
        importer->has_read_pipe = true;
    }
    g_autoptr(heap_graph) made = heap_graph_new();
    if (!graph_read(&(struct reading){clone ?: importer->input, handle->watch}, parts, made, error))
        return false;
    *graph = g_steal_pointer(&made);
    return true;
}

static bool importer_scan(struct event_source *source G_GNUC_UNUSED,
                          struct trace *trace G_GNUC_UNUSED,
                          const struct event_subscriber *subscriber G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return true;
}

// A clone only scans, so it needs no input.
static bool importer_clone(const struct event_source *source, struct trace *handle G_GNUC_UNUSED,
                           struct event_source **clone, GError **error G_GNUC_UNUSED)
{
    struct gcdump_importer importer = {*source};
    *clone = g_memdup2(&importer, sizeof importer);
    return true;
}

static void importer_free(struct event_source *source)
{
    input_free(((struct gcdump_importer *)source)->input);
    g_free(source);
}

bool gcdump_importer_recognise(struct bytes start)
{
    return gcdump_version(start) != 0;
}

void gcdump_importer_attach(struct trace *trace, struct input *input)
{
    struct gcdump_importer importer = {
        {importer_scan, importer_clone, importer_free, importer_read_heap}, input};
    trace->source = g_memdup2(&importer, sizeof importer);
    trace->format = "gcdump";
    trace->format_version = gcdump_version(input_start(input));
    trace->is_heap_snapshot = true;
}

#include "formats/gcdump/reader.h"

#include "base/id_map.h"

#include <inttypes.h>

enum {
    OLDEST_VERSION = 4,
    GRAPH_VERSION = 1,
    MODULE_PLACE_BYTES = 24, // its base, size and time of building
    MODULE_SYMBOLS_BYTES = 20,
};

static bool bytes_read(void *state, uint8_t *buffer, size_t size, size_t *count,
                       GError **error G_GNUC_UNUSED)
{
    struct cursor *in = state;
    struct bytes part = cursor_slice(in, MIN(size, in->left));
    if (part.size > 0)
        memcpy(buffer, part.data, part.size);
    *count = part.size;
    return true;
}

static bool start_read(struct gcdump_stream *in, struct gcdump_class *class)
{
    in->section = "its header";
    *class = (struct gcdump_class){"GCHeapDump"};
    struct arena arena = {0};
    bool is_signed = g_strcmp0(gcdump_stream_text(in, &arena), GCDUMP_SIGNATURE) == 0;
    arena_deinit(&arena);
    return is_signed && gcdump_object_begin(in, class);
}

uint32_t gcdump_version(struct bytes start)
{
    struct cursor rest = cursor_over(start);
    g_auto(gcdump_stream) in = {bytes_read, &rest};
    struct gcdump_class class;
    return start_read(&in, &class) ? class.version : 0;
}

static void types_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the types";
    for (uint32_t left = gcdump_stream_count(in); left > 0 && !in->problem; left--) {
        struct gcdump_type type = {.multiplier = 1};
        type.name = gcdump_stream_text(in, &dump->arena);
        type.size = (int32_t)gcdump_stream_unsigned(in, 4);
        type.module = gcdump_stream_text(in, &dump->arena);
        vector_push(&dump->types, type);
    }
}

// A "very large" graph has a 64-bit count of nodes, and nothing says that it is one. The count's
// high half then looks like an offset of 0. In any other graph, `next` is the size of the
// descriptions, which is past every offset, and they start with the undefined node's two zeros.
static bool has_wide_count(struct gcdump_stream *in, const struct gcdump *dump, uint32_t next)
{
    if (dump->offsets.items[0] != 0)
        return false;
    bool is_wide = gcdump_stream_peek(in, 2) != 0;
    for (size_t i = 0; i < dump->offsets.count && !is_wide; i++)
        is_wide = dump->offsets.items[i] >= next;
    return is_wide;
}

static void nodes_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the list of objects";
    uint32_t count = gcdump_stream_count(in);
    if (dump->top >= count)
        gcdump_stream_reject(in, "the root is node %u of %u", dump->top, count);
    byte_buffer offsets = gcdump_stream_bytes(in, count * sizeof(uint32_t));
    dump->offsets.items = (uint32_t *)offsets.items;
    dump->offsets.count = dump->offsets.capacity = offsets.count / sizeof(uint32_t);

    uint32_t size = (uint32_t)gcdump_stream_unsigned(in, 4);
    dump->has_wide_counts = !in->problem && has_wide_count(in, dump, size);
    if (dump->has_wide_counts) {
        memmove(dump->offsets.items, dump->offsets.items + 1, (count - 1) * sizeof(uint32_t));
        dump->offsets.items[count - 1] = size;
        size = (uint32_t)gcdump_stream_unsigned(in, 4);
    }
    in->section = "the objects";
    dump->nodes_offset = gcdump_stream_offset(in);
    dump->nodes = gcdump_stream_bytes(in, size);
}

struct modules {
    struct gcdump_class class;
    struct id_map by_offset;
    VECTOR(const char *) paths;
};

// Gives its path, or NULL.
static const char *module_read(struct gcdump_stream *in, struct modules *modules,
                               struct arena *arena)
{
    if (gcdump_stream_take(in, GCDUMP_TAG_REFERENCE)) {
        uint32_t index = id_map_get(&modules->by_offset, gcdump_stream_unsigned(in, 4));
        if (index < modules->paths.count)
            return modules->paths.items[index];
        gcdump_stream_reject(in, "a type refers to a module that is not there");
    }
    uint32_t offset = (uint32_t)gcdump_stream_offset(in);
    if (!gcdump_object_begin(in, &modules->class))
        return NULL;
    const char *path = gcdump_stream_text(in, arena);
    gcdump_stream_skip(in, MODULE_PLACE_BYTES);
    gcdump_stream_text(in, arena);
    gcdump_stream_skip(in, MODULE_SYMBOLS_BYTES);
    gcdump_object_end(in);
    *id_map_place(&modules->by_offset, offset) = (uint32_t)modules->paths.count;
    vector_push(&modules->paths, path);
    return path;
}

// Natively compiled programs have types that are only a place in a module, to be named from its
// symbols.
static void deferred_types_read(struct gcdump_stream *in, struct gcdump *dump)
{
    in->section = "the types' modules";
    struct modules modules = {{"Module"}};
    gcdump_stream_skip(in, 4); // where they end
    uint32_t count = gcdump_stream_count(in);
    if (count > dump->types.count)
        gcdump_stream_reject(in, "they are for %u types of %zu", count, dump->types.count);
    for (uint32_t i = 0; i < count && !in->problem; i++) {
        struct gcdump_type *type = &dump->types.items[i];
        uint64_t id = gcdump_stream_unsigned(in, 4);
        const char *module = module_read(in, &modules, &dump->arena);
        const char *suffix = gcdump_stream_text(in, &dump->arena);
        type->module = type->module ?: module;
        if (!type->name)
            type->name = arena_printf(&dump->arena, "TypeID(0x%" PRIx64 ")%s", id, suffix ?: "");
    }
    gcdump_object_end(in);
    id_map_deinit(&modules.by_offset);
    vector_deinit(&modules.paths);
}

bool gcdump_read_graph(struct gcdump_stream *in, struct gcdump *dump, GError **error)
{
    struct gcdump_class file, graph = {"MemoryGraph"};
    if (!start_read(in, &file) || !gcdump_object_begin(in, &graph))
        gcdump_stream_reject(in, "it has no graph");
    if (!gcdump_stream_check(in, error))
        return false;
    if (file.version < OLDEST_VERSION || file.oldest_reader > GCDUMP_VERSION ||
        graph.oldest_reader > GRAPH_VERSION)
        return fail_with(error,
                         "perfglass cannot read version %u of .gcdump with version %u of its graph",
                         file.version, graph.version);
    dump->version = file.version;
    dump->total_bytes = gcdump_stream_unsigned(in, 8);
    dump->top = gcdump_stream_count(in);
    types_read(in, dump);
    nodes_read(in, dump);
    if (graph.oldest_reader >= 1)
        deferred_types_read(in, dump);
    return gcdump_stream_check(in, error);
}

// Files that only other tools write, laid out here byte by byte.
#include "builders/trace_builder.h"
#include "model/heap_graph.h"
#include "unit.h"

struct variant {
    uint32_t version;
    bool is_very_large, has_deferred_types, is_sampled;
    const char *log;
    struct bytes descriptions; // if not the usual ones
};

// The undefined node at 0. At 2, node 2: type 2 with its usual size, referring to node 3. At 5,
// node 0: type 1, referring to nodes 1 and 2. At 9, node 1: type 3 with 200 bytes, referring to
// node 0.
#define DESCRIPTIONS                                                                               \
    "\0\0"                                                                                         \
    "\4\1\1"                                                                                       \
    "\2\2\1\2"                                                                                     \
    "\7\x81\x48\1\x7f"

static void put(byte_buffer *out, uint64_t value, size_t size)
{
    buffer_put_unsigned(out, value, size);
}

static void text_put(byte_buffer *out, const char *text)
{
    put(out, text ? strlen(text) : UINT32_MAX, 4);
    buffer_put(out, bytes_of_text(text ?: ""));
}

static void begin(byte_buffer *out, const char *class, uint32_t version, uint32_t oldest_reader)
{
    buffer_put(out, LITERAL("\4\4\1"));
    put(out, version, 4);
    put(out, oldest_reader, 4);
    text_put(out, class);
    put(out, 6, 1);
}

static void zeros_put(byte_buffer *out, size_t size)
{
    vector_extend_to(out, out->count + size);
}

static void deferred_types_put(byte_buffer *out)
{
    put(out, 0, 4);
    put(out, 4, 4);
    for (int named = 0; named < 2; named++)
        buffer_put(out, LITERAL("\0\0\0\0\1\xff\xff\xff\xff"));
    put(out, 0x10, 4);
    size_t module = out->count;
    begin(out, "Graphs.Module", 0, 0);
    text_put(out, "app.exe");
    zeros_put(out, 24);
    text_put(out, "app.pdb");
    zeros_put(out, 20);
    put(out, 6, 1);
    text_put(out, NULL);
    put(out, 0x20, 4);
    put(out, 2, 1);
    put(out, module, 4);
    text_put(out, "[]");
    put(out, 6, 1);
}

static void graph_put(byte_buffer *out, const struct variant *variant)
{
    static const char *const names[] = {"UNDEFINED", "[.NET Roots]", "Node", "Array"};
    begin(out, "Graphs.MemoryGraph", 1, variant->has_deferred_types);
    put(out, 224, 8);
    put(out, 0, 4);
    put(out, 4, 4);
    for (int type = 0; type < 4; type++) {
        text_put(out, type >= 2 && variant->has_deferred_types ? NULL : names[type]);
        put(out, type >= 2 ? 24 : 0, 4);
        text_put(out, NULL);
    }
    put(out, 4, variant->is_very_large ? 8 : 4);
    buffer_put(out, LITERAL("\5\0\0\0\x09\0\0\0\2\0\0\0\0\0\0\0"));
    struct bytes nodes = variant->descriptions.size ? variant->descriptions : LITERAL(DESCRIPTIONS);
    put(out, nodes.size, 4);
    buffer_put(out, nodes);
    if (variant->has_deferred_types)
        deferred_types_put(out);
    put(out, 4, variant->is_very_large ? 8 : 4);
    for (uint64_t node = 0; node < 4; node++)
        put(out, node * 0x1000, 8);
    buffer_put(out, LITERAL("\x08\0\6"));
}

// One with generations 2, 1 and 0 in it, and one of large objects that refers to the first's class.
static void segments_put(byte_buffer *out)
{
    static const uint64_t fields[2][6] = {{0x1000, 0x4000, 0x4000, 0x3000, 0x2000, 0x1000},
                                          {0x8000, 0x9000, 0x9000, 0x9000, 0x9000, 0x9000}};
    put(out, 2, 4);
    size_t class = out->count + 1;
    begin(out, "GCHeapDumpSegment", 0, 0);
    buffer_put(out, BYTES_OF(fields[0]));
    buffer_put(out, LITERAL("\6\4\2"));
    put(out, class, 4);
    buffer_put(out, BYTES_OF(fields[1]));
    put(out, 6, 1);
}

static void process_put(byte_buffer *out, const struct variant *variant)
{
    text_put(out, variant->log);
    put(out, 635000000000000000, 8);
    text_put(out, "host");
    text_put(out, "app");
    put(out, 77, 4);
    zeros_put(out, 16);
}

static void facts_put(byte_buffer *out, const struct variant *variant)
{
    static const float multipliers[] = {1, 1, 8.5F, 1};
    put(out, 0, 1);
    for (int mean = 0; mean < 2; mean++)
        buffer_put(out, BYTES_OF(multipliers[variant->is_sampled ? 2 : 0]));
    put(out, 1, 1);
    begin(out, "DotNetHeapInfo", 0, 0);
    put(out, 0x4000, 8);
    segments_put(out);
    put(out, 6, 1);
    process_put(out, variant);
    put(out, variant->is_sampled ? 4 : 0, 4);
    if (variant->is_sampled)
        buffer_put(out, BYTES_OF(multipliers));
    if (variant->version > 10)
        buffer_put(out, LITERAL("\x0a\1\2\3\4\x0e\2\0\0\0\6\6"));
}

static void old_facts_put(byte_buffer *out, const struct variant *variant)
{
    zeros_put(out, 24);
    put(out, true, 1);
    if (variant->version >= 5)
        process_put(out, variant);
    if (variant->version >= 6)
        segments_put(out);
    if (variant->version >= 7)
        put(out, 0, 1);
}

// NULL on failure.
static struct heap_graph *heap_of(struct variant variant, GError **error)
{
    g_auto(byte_buffer) out = {0};
    text_put(&out, "!FastSerialization.1");
    begin(&out, "GCHeapDump", variant.version, variant.version > 11 ? 12 : 4);
    graph_put(&out, &variant);
    (variant.version < 8 ? old_facts_put : facts_put)(&out, &variant);
    buffer_put(&out, LITERAL("\6\6"));
    zeros_put(&out, 12);

    g_autoptr(trace) trace = NULL;
    struct heap_graph *graph = NULL;
    assert_true(trace_of_bytes(buffer_bytes(&out), &trace, NULL));
    assert_true(trace->is_heap_snapshot);
    assert_int_equal(trace->format_version, variant.version);
    trace_read_heap(trace, HEAP_ALL_PARTS, &graph, error);
    return graph;
}

static void assert_usual_graph(const struct heap_graph *graph)
{
    assert_non_null(graph);
    assert_null(graph->partial_cause);
    assert_int_equal(heap_node_count(graph), 4);
    assert_memory_equal(graph->node_types.items, ((uint32_t[]){1, 3, 2, 0}), 16);
    assert_memory_equal(graph->sizes.items, ((uint32_t[]){0, 200, 24, 0}), 16);
    assert_memory_equal(graph->edge_ends.items, ((uint32_t[]){2, 3, 4, 4}), 16);
    assert_memory_equal(graph->edges.items, ((uint32_t[]){1, 2, 0, 3}), 16);
    assert_int_equal(graph->addresses.items[3], 0x3000);
    assert_int_equal(heap_node_type(graph, 3)->role, HEAP_UNDESCRIBED);
}

static void every_version_is_read(void **state G_GNUC_UNUSED)
{
    for (uint32_t version = 4; version <= 11; version += 1 + (version == 7)) {
        g_autoptr(heap_graph) graph = heap_of((struct variant){version}, NULL);
        assert_usual_graph(graph);
        if (version >= 5) {
            assert_int_equal(graph->pid, 77);
            assert_string_equal(graph->taken_at, "2013-03-27T16:53:20");
        }
        size_t hint = 0;
        if (version >= 6) {
            assert_int_equal(heap_generation_at(graph, 0x1fff, &hint), HEAP_GEN2);
            assert_int_equal(heap_generation_at(graph, 0x2000, &hint), HEAP_GEN1);
            assert_int_equal(heap_generation_at(graph, 0x3000, &hint), HEAP_GEN0);
            assert_int_equal(heap_generation_at(graph, 0x8000, &hint), HEAP_LARGE);
        }
        assert_int_equal(heap_generation_at(graph, 0x4000, &hint), HEAP_GENERATION_UNKNOWN);
    }
}

static void a_very_large_graph_has_wider_counts(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = heap_of((struct variant){10, .is_very_large = true}, NULL);
    assert_usual_graph(graph);
}

static void deferred_types_are_named_by_their_place(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = heap_of((struct variant){10, .has_deferred_types = true}, NULL);
    assert_usual_graph(graph);
    assert_string_equal(graph->types.items[2].name, "TypeID(0x10)");
    assert_string_equal(graph->types.items[3].name, "TypeID(0x20)[]");
    assert_string_equal(graph->types.items[3].module, "app.exe");
}

static void a_sampled_heap_has_multipliers(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = heap_of((struct variant){10, .is_sampled = true}, NULL);
    assert_usual_graph(graph);
    assert_true(graph->is_sampled && heap_node_type(graph, 2)->multiplier == 8.5);
}

static void assert_partial(struct variant variant, const char *cause)
{
    g_autoptr(heap_graph) graph = heap_of(variant, NULL);
    assert_non_null(strstr(graph->partial_cause, cause));
}

static void what_may_lack_something_is_partial(void **state G_GNUC_UNUSED)
{
    assert_partial((struct variant){8}, "multipliers are lost");
    assert_partial((struct variant){10, .log = "  9.5s: Truncating heap dump.\r\n"}, "PerfView");
    assert_partial(
        (struct variant){10, .descriptions = LITERAL("\0\0\4\1\1\2\2\1\2\7\x81\x40\1\x7f")},
        "add up to 216 bytes, and its header says 224");
}

static void assert_refused(struct variant variant, const char *reason)
{
    g_autoptr(GError) error = NULL;
    assert_null(heap_of(variant, &error));
    assert_non_null(strstr(error->message, reason));
}

static void an_inconsistent_graph_is_refused(void **state G_GNUC_UNUSED)
{
    const struct {
        struct bytes descriptions;
        const char *reason;
    } cases[] = {
        {LITERAL("\0\0\4\1\2\2\2\1\2\6\0"), "offset 204: object 2 refers to an object that is not"},
        {LITERAL("\0\0\4\1\1\2\2\1\2\x08\0"), "object 1 has a type that is not there"},
        {LITERAL("\0\0\4\1\1\2\2\1\2\7\x7f\0"), "object 1 has a negative size"},
        {LITERAL("\0\0\4\1\1\2\2\1\2\6\x3f"), "object 1 has more references than"},
        {LITERAL("\0\0\4\1\1\2\2\1\2"), "object 1 cannot be decoded"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused((struct variant){10, .descriptions = cases[i].descriptions},
                       cases[i].reason);
    assert_refused((struct variant){3}, "version 3");
    assert_refused((struct variant){12}, "version 12");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_is_read),
        cmocka_unit_test(a_very_large_graph_has_wider_counts),
        cmocka_unit_test(deferred_types_are_named_by_their_place),
        cmocka_unit_test(a_sampled_heap_has_multipliers),
        cmocka_unit_test(what_may_lack_something_is_partial),
        cmocka_unit_test(an_inconsistent_graph_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

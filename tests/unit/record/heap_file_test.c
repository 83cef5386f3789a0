#include "builders/heap_builder.h"
#include "builders/trace_builder.h"
#include "record/heap_file.h"
#include "unit.h"

static GBytes *written(const struct heap_graph *graph)
{
    char *data = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);
    assert_true(heap_file_write(graph, HEAP_FILE_ROOM_BYTES, out, NULL));
    fclose(out);
    return g_bytes_new_with_free_func(data, size, free, data);
}

static struct bytes content_of(GBytes *file)
{
    return (struct bytes){g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
}

// NULL on failure.
static struct heap_graph *read_back(struct bytes content, unsigned parts, GError **error)
{
    g_autoptr(trace) trace = NULL;
    struct heap_graph *graph = NULL;
    if (trace_of_bytes(content, &trace, error))
        trace_read_heap(trace, parts, &graph, error);
    return graph;
}

static struct heap_graph *round_trip(const struct heap_graph *graph, unsigned parts)
{
    g_autoptr(GBytes) file = written(graph);
    struct heap_graph *copy = read_back(content_of(file), parts, NULL);
    assert_non_null(copy);
    return copy;
}

#define ITEMS_OF(v) ((struct bytes){(const uint8_t *)(v).items, (v).count * vector_item_size(&(v))})
#define assert_same_items(a, b) assert_true(bytes_equal(ITEMS_OF(a), ITEMS_OF(b)))

static void assert_same_nodes(const struct heap_graph *a, const struct heap_graph *b)
{
    assert_int_equal(a->top, b->top);
    assert_int_equal(heap_node_count(a), heap_node_count(b));
    for (heap_node_id node = 0; node < heap_node_count(a); node++) {
        assert_string_equal(heap_node_type(a, node)->name, heap_node_type(b, node)->name);
        assert_int_equal(
            g_strcmp0(heap_node_type(a, node)->module, heap_node_type(b, node)->module), 0);
        assert_true(heap_node_type(a, node)->multiplier == heap_node_type(b, node)->multiplier);
        assert_int_equal(heap_node_size(a, node), heap_node_size(b, node));
    }
}

// With everything that a file can hold.
static struct heap_graph *full_heap(uint32_t seed, uint32_t object_count)
{
    struct heap_graph *graph = heap_of_seed(seed, object_count, 1 + seed % 100);
    graph->is_sampled = true;
    for (size_t i = 0; i < graph->types.count; i++)
        graph->types.items[i].multiplier = 1 + (double)i / 4;
    graph->regions.count = 0;
    for (uint64_t i = HEAP_GEN0; i <= HEAP_PINNED; i++)
        vector_push(&graph->regions, (struct heap_region){(i + 1) << 40, (i + 2) << 40, i});
    graph->process_name = "Shöp \xf0\x9f\x9b\x92 名前";
    graph->machine_name = "host";
    graph->tool = "perfglass 1";
    graph->log = "first\nsecond";
    graph->taken_at = "2026-02-03T04:05:06.789Z";
    graph->pid = 4321;
    return graph;
}

static void seeded_heaps_come_back_the_same(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autoptr(heap_graph) graph = full_heap(seed, seed == 0 ? 100000 : 1 + seed * seed);
        g_autoptr(heap_graph) copy = round_trip(graph, HEAP_ALL_PARTS);
        assert_same_nodes(graph, copy);
        assert_same_items(graph->edge_ends, copy->edge_ends);
        assert_same_items(graph->edges, copy->edges);
        assert_same_items(graph->addresses, copy->addresses);
        assert_null(copy->partial_cause);

        g_autoptr(heap_graph) bare = round_trip(graph, 0);
        assert_same_nodes(graph, bare);
        assert_int_equal(bare->edges.count + bare->addresses.count, 0);
    }
}

static void the_facts_come_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = full_heap(1, 10);
    graph->partial_cause = "3 events\nwere lost";
    g_autoptr(heap_graph) copy = round_trip(graph, HEAP_ALL_PARTS);
    assert_string_equal(copy->partial_cause, "3 events were lost");
    assert_string_equal(copy->process_name, graph->process_name);
    assert_string_equal(copy->machine_name, graph->machine_name);
    assert_string_equal(copy->tool, graph->tool);
    assert_string_equal(copy->log, graph->log);
    assert_string_equal(copy->taken_at, graph->taken_at);
    assert_int_equal(copy->pid, graph->pid);
    assert_true(copy->is_sampled);
    size_t hint = 0;
    for (uint64_t i = HEAP_GEN0; i <= HEAP_GENERATION_UNKNOWN; i++)
        assert_int_equal(heap_generation_at(copy, (i + 1) << 40, &hint), i);
}

static void sizes_of_every_width_come_back(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = heap_graph_new();
    heap_graph_add_node(graph, heap_graph_add_type(graph, "[.NET Roots]", NULL), 0);
    heap_graph_add_node(graph, heap_graph_add_type(graph, "UNDEFINED", NULL), 0);
    heap_type_id type = heap_graph_add_type(graph, "System.Int64[]", NULL);
    for (unsigned bits = 0; bits < 36; bits++) {
        heap_graph_add_node(graph, type, (1ULL << bits) - 1);
        heap_graph_add_node(graph, type, 1ULL << bits);
    }
    g_autoptr(heap_graph) copy = round_trip(graph, HEAP_ALL_PARTS);
    assert_same_nodes(graph, copy);
    assert_null(copy->partial_cause);
    assert_false(copy->is_sampled);
}

static void the_links_of_a_list_share_a_description(void **state G_GNUC_UNUSED)
{
    enum {
        LINKS = 10000,
        OFFSET_AND_ADDRESS_BYTES = 12
    };
    g_autoptr(heap_graph) graph = heap_graph_new();
    heap_type_id type = heap_graph_add_type(graph, "Link", NULL);
    for (heap_node_id node = 0; node < LINKS; node++) {
        vector_push(&graph->edges, (node + 1) % LINKS);
        heap_graph_add_node(graph, type, 24);
    }
    g_autoptr(GBytes) file = written(graph);
    assert_in_range(g_bytes_get_size(file), 0, LINKS * OFFSET_AND_ADDRESS_BYTES + 300);
    g_autoptr(heap_graph) copy = round_trip(graph, HEAP_EDGES);
    assert_same_items(graph->edges, copy->edges);
}

static void a_heap_that_does_not_fit_is_refused_unwritten(void **state G_GNUC_UNUSED)
{
    // The undefined node takes 2 bytes, and so does the first of a type. The rest take 3.
    g_autoptr(heap_graph) graph = heap_graph_new();
    heap_type_id type = heap_graph_add_type(graph, "System.Byte[]", NULL);
    for (uint64_t size = 24; size < 34; size++)
        heap_graph_add_node(graph, type, size);
    g_autoptr(GError) error = NULL;
    FILE *out = tmpfile();
    assert_false(heap_file_write(graph, 30, out, &error));
    assert_non_null(strstr(error->message, "9 objects of 10 fit"));
    assert_int_equal(ftell(out), 0);
    assert_true(heap_file_write(graph, 31, out, NULL));
    fclose(out);
}

static void a_full_disk_is_an_error(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = full_heap(1, 10);
    g_autoptr(GError) error = NULL;
    FILE *out = fopen("/dev/full", "we");
    assert_false(heap_file_write(graph, HEAP_FILE_ROOM_BYTES, out, &error));
    assert_non_null(strstr(error->message, "No space"));
    fclose(out);
}

static void no_cut_passes_for_a_whole_file(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = full_heap(3, 20);
    g_autoptr(GBytes) file = written(graph);
    for (size_t size = 50; size < g_bytes_get_size(file); size++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(heap_graph) copy =
            read_back((struct bytes){content_of(file).data, size}, HEAP_ALL_PARTS, &error);
        g_autofree char *place = g_strdup_printf("cut short at offset %zu,", size);
        assert_non_null(strstr(copy ? copy->partial_cause : error->message, place));
        if (copy && !strstr(copy->partial_cause, "multipliers are lost"))
            assert_same_nodes(graph, copy);
    }
}

static void assert_valid(const struct heap_graph *graph)
{
    uint32_t count = heap_node_count(graph);
    assert_true(graph->top < count);
    assert_true(graph->addresses.count == 0 || graph->addresses.count == count);
    assert_int_equal(heap_edges_end(graph, count - 1), graph->edges.count);
    for (heap_node_id node = 0; node < count; node++) {
        assert_true(graph->node_types.items[node] < graph->types.count);
        assert_true(heap_node_type(graph, node)->multiplier > 0);
        assert_true(g_utf8_validate(heap_node_type(graph, node)->name, -1, NULL));
        assert_true(heap_node_size(graph, node) < HEAP_HUGE);
        assert_true(heap_edges_start(graph, node) <= heap_edges_end(graph, node));
    }
    for (size_t i = 0; i < graph->edges.count; i++)
        assert_true(graph->edges.items[i] < count);
}

static void a_changed_file_gives_an_error_or_valid_ids(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(heap_graph) graph = full_heap(3, 60);
    g_autoptr(GBytes) file = written(graph);
    struct bytes whole = content_of(file);
    for (int round = 0; round < 3000; round++) {
        g_autofree uint8_t *changed = g_memdup2(whole.data, whole.size);
        for (int i = 0; i <= round % 3; i++)
            changed[g_rand_int(random) % whole.size] = round % 4 ? g_rand_int(random) : 0xff;
        g_autoptr(GError) error = NULL;
        g_autoptr(heap_graph) copy =
            read_back((struct bytes){changed, whole.size}, HEAP_ALL_PARTS, &error);
        if (copy)
            assert_valid(copy);
        else
            assert_null(strchr(error->message, '\n'));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_heaps_come_back_the_same),
        cmocka_unit_test(the_facts_come_back),
        cmocka_unit_test(sizes_of_every_width_come_back),
        cmocka_unit_test(the_links_of_a_list_share_a_description),
        cmocka_unit_test(a_heap_that_does_not_fit_is_refused_unwritten),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(no_cut_passes_for_a_whole_file),
        cmocka_unit_test(a_changed_file_gives_an_error_or_valid_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

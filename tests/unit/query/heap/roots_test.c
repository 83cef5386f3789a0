#include "analysis/heap/holds.h"
#include "asker.h"

#include "unit.h"

static const char *const HEAP =
    "[.NET Roots] -> [local vars] + [StrongHandle] + [FinalizerQueue] + [static vars]; "
    "[static vars] -> [static var F] -> Bag -> Item#1 + Item#2 + Item (Bytes > 1K):2000; "
    "[StrongHandle] -> System.Object[] -> Bag; [local vars] -> Bag + Item#3; "
    "[FinalizerQueue] -> Item#1; Dead -> Item#4:5";

static void alike_paths_are_merged(void **state G_GNUC_UNUSED)
{
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) asker = asker_begin(heap_of_text(HEAP), has_memo);
        assert_string_equal(asked_rows(&asker, "heap --view roots --type Item", "count bytes text"),
                            "3 2020 [static var F] → Bag → Item; 1 10 [local vars] → Item; "
                            "1 5 [not reachable from roots]");
        assert_string_equal(
            asked_rows(&asker, "heap --view roots --type Item --sort root --top 1", "length path"),
            "1 (([local vars], 1, 1, no), (Item, 11, 1, no))");
    }
}

static void an_object_has_a_path_from_each_root(void **state G_GNUC_UNUSED)
{
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) asker = asker_begin(heap_of_text(HEAP), has_memo);
        assert_string_equal(asked_rows(&asker, "heap --view roots --object 7", "length text"),
                            "2 [static var F] → Bag → Item; 2 [local vars] → Bag → Item; "
                            "1 [FinalizerQueue] → Item");
        assert_string_equal(asked_rows(&asker, "heap --view roots --object 13", "root"),
                            "[not reachable from roots]");
        assert_string_equal(asked_rows(&asker, "heap --view roots", "root"),
                            "error: --view roots needs either --type or --object");
    }
}

// A root, a Head, `count` links of `period` types in turn, and a Tail.
static struct heap_graph *chain_of(uint32_t count, uint32_t period)
{
    static const char *const names[] = {"[static var F]", "Head", "Tail", "A", "B", "C"};
    struct heap_graph *graph = heap_graph_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        heap_graph_add_type(graph, names[i], NULL);
    for (heap_node_id node = 0; node < count + 2; node++) {
        vector_push(&graph->edges, node + 1);
        heap_graph_add_node(graph, node < 2 ? node : 3 + (node - 2) % period, node > 0);
    }
    heap_graph_add_node(graph, 2, 1);
    return graph;
}

static void long_paths_are_short_and_whole(void **state G_GNUC_UNUSED)
{
    g_auto(asker) plain = asker_begin(chain_of(60000, 1), false);
    assert_string_equal(asked_rows(&plain, "heap --view roots --type A", "count length text"),
                        "60000 60001 [static var F] → Head → A ×60,000");
    g_auto(asker) mixed = asker_begin(chain_of(60000, 3), false);
    assert_string_equal(
        asked_rows(&mixed, "heap --view roots --object 60002", "text"),
        "[static var F] → Head → A ×20,000 mixed → B ×20,000 mixed → C ×20,000 mixed → Tail");
    assert_string_equal(asked_rows(&mixed, "heap --view roots --type B", "count"), "20000");
    g_auto(asker) brief = asker_begin(chain_of(4, 2), false);
    assert_string_equal(asked_rows(&brief, "heap --view roots --type Tail", "text"),
                        "[static var F] → Head → A → B → A → B → Tail");
}

static uint32_t distance_by_force(const struct heap_graph *graph, heap_node_id from,
                                  heap_node_id to)
{
    g_autofree uint32_t *distances = g_new(uint32_t, heap_node_count(graph));
    memset(distances, 0xff, heap_node_count(graph) * sizeof *distances);
    distances[from] = 0;
    for (uint32_t distance = 0; distance < heap_node_count(graph); distance++) {
        for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
            HEAP_EACH_EDGE (edge, graph, node) {
                uint32_t *next = &distances[graph->edges.items[edge]];
                *next = distances[node] == distance ? MIN(*next, distance + 1) : *next;
            }
        }
    }
    return distances[to];
}

static void check_row(const struct asker *asker, size_t row, const struct heap_graph *graph)
{
    const struct value_group *path = answer_cell(asker, row, "path").group;
    if (path->count == 0)
        return;
    uint64_t nodes = 0, length = answer_cell(asker, row, "length").integer;
    for (size_t i = 0; i < path->count; i++)
        nodes += path->items[i].group->items[2].integer;
    assert_int_equal(nodes, length + 1);
    assert_int_equal(length,
                     distance_by_force(graph, (heap_node_id)path->items[0].group->items[1].integer,
                                       (heap_node_id)answer_cell(asker, row, "object").integer));
}

static void paths_are_shortest_on_random_heaps(void **state G_GNUC_UNUSED)
{
    enum {
        FIRST_HOLDER = 2,
        FIRST_OBJECT = 7
    };
    for (uint32_t seed = 0; seed < 60; seed++) {
        struct heap_graph *graph = heap_of_seed(seed, 80, 3);
        g_auto(asker) asker = asker_begin(graph, seed % 2);
        assert_true(ask(&asker, "heap --view roots --type T0|T1|T2"));
        double count = 0;
        for (size_t row = 0; row < asker.result->row_count; row++) {
            count += answer_cell(&asker, row, "count").number;
            check_row(&asker, row, graph);
        }
        assert_int_equal(count, 80);

        heap_node_id object = FIRST_OBJECT + seed;
        assert_true(
            ask(&asker, arena_printf(&asker.texts, "heap --view roots --object %u", object)));
        size_t holders = 0;
        for (heap_node_id root = FIRST_HOLDER; root < FIRST_OBJECT; root++)
            holders += distance_by_force(graph, root, object) != NO_ID;
        assert_int_equal(answer_fact(&asker, "roots").integer, holders);
        for (size_t row = 0; row < asker.result->row_count; row++)
            check_row(&asker, row, graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(alike_paths_are_merged),
        cmocka_unit_test(an_object_has_a_path_from_each_root),
        cmocka_unit_test(long_paths_are_short_and_whole),
        cmocka_unit_test(paths_are_shortest_on_random_heaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

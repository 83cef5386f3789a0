#include "analysis/heap/dominator_tree.h"
#include "analysis/heap/dominators.h"
#include "analysis/heap/retention.h"
#include "builders/heap_builder.h"

#include "unit.h"

enum method {
    CHOSEN,
    DEEP,
    WIDE,
};

// By node; NO_ID for the top and for what it does not hold. NULL if the method gave up.
static heap_node_id *parents_by(enum method method, const struct heap_graph *graph, int64_t limit)
{
    g_autoptr(heap_holds) holds = heap_holds_new(graph);
    struct dominators found = {0};
    assert_true(method == CHOSEN ? dominators_find(graph, holds, NULL, &found, NULL)
                : method == DEEP
                    ? dominators_find_deep(graph, holds, (uint32_t)limit, NULL, &found, NULL)
                    : dominators_find_wide(graph, holds, limit, NULL, &found, NULL));
    if (!found.nodes)
        return NULL;
    heap_node_id *parents = g_new(heap_node_id, heap_node_count(graph));
    memset(parents, 0xff, heap_node_count(graph) * sizeof *parents);
    for (uint32_t number = 1; number < found.count; number++) {
        assert_true(found.parents[number] < number);
        parents[found.nodes[number]] = found.nodes[found.parents[number]];
    }
    g_free(found.nodes);
    g_free(found.parents);
    return parents;
}

// What the top reaches if the nodes that are `gone` are taken away; they may be NULL.
static bool *reached_without(const struct heap_graph *graph, const bool *gone)
{
    bool *reached = g_new0(bool, heap_node_count(graph));
    node_list stack = {0};
    vector_push(&stack, graph->top);
    while (stack.count > 0) {
        heap_node_id node = stack.items[--stack.count];
        if (reached[node] || (gone && gone[node]))
            continue;
        reached[node] = true;
        HEAP_EACH_EDGE (edge, graph, node)
            vector_push(&stack, graph->edges.items[edge]);
    }
    vector_deinit(&stack);
    return reached;
}

// [a * count + b] says that freeing a releases b.
static bool *releases_by_force(const struct heap_graph *graph)
{
    size_t count = heap_node_count(graph);
    bool *releases = g_new0(bool, count *count);
    g_autofree bool *before = reached_without(graph, NULL);
    g_autofree bool *gone = g_new0(bool, count);
    for (heap_node_id node = 0; node < count; node++) {
        gone[node] = true;
        g_autofree bool *after = reached_without(graph, gone);
        gone[node] = false;
        for (heap_node_id other = 0; other < count; other++)
            releases[node * count + other] = other == node || (before[other] && !after[other]);
    }
    return releases;
}

static struct heap_graph *graph_of(uint32_t seed)
{
    return heap_of_seed(seed, seed % 10 == 0 ? 300 : 1 + seed % 50, 1 + seed % 5);
}

static void each_method_equals_brute_force(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 400; seed++) {
        g_autoptr(heap_graph) graph = graph_of(seed);
        size_t count = heap_node_count(graph);
        g_autofree bool *releases = releases_by_force(graph);
        for (enum method method = DEEP; method <= WIDE; method++) {
            g_autofree heap_node_id *parents = parents_by(method, graph, INT32_MAX);
            for (heap_node_id node = 0; node < count; node++) {
                size_t surplus = 0;
                for (heap_node_id other = 0; other < count; other++)
                    surplus += releases[other * count + node];
                for (heap_node_id at = node; at != NO_ID; at = parents[at], surplus--)
                    assert_true(releases[at * count + node]);
                assert_int_equal(surplus, 0);
            }
        }
    }
}

static void the_methods_agree_on_larger_heaps(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        g_autoptr(heap_graph) graph = heap_of_seed(seed, 20000, 3);
        g_autofree heap_node_id *deep = parents_by(DEEP, graph, INT32_MAX);
        g_autofree heap_node_id *wide = parents_by(WIDE, graph, INT32_MAX);
        g_autofree heap_node_id *chosen = parents_by(CHOSEN, graph, 0);
        assert_memory_equal(deep, wide, heap_node_count(graph) * sizeof *deep);
        assert_memory_equal(deep, chosen, heap_node_count(graph) * sizeof *deep);
    }
}

static void check_name(const struct heap_graph *graph, const bool *releases, const bool *is_named,
                       double retained, double together)
{
    size_t count = heap_node_count(graph);
    g_autofree bool *before = reached_without(graph, NULL);
    g_autofree bool *after = reached_without(graph, is_named);
    for (heap_node_id node = 0; node < count; node++) {
        bool is_released = false;
        for (heap_node_id holder = 0; holder < count; holder++)
            is_released |= is_named[holder] && releases[holder * count + node];
        double size = (double)heap_node_size(graph, node);
        retained -= is_released ? size : 0;
        together -= is_named[node] || (before[node] && !after[node]) ? size : 0;
    }
    assert_true(retained == 0);
    assert_true(together == 0);
}

static void retained_sizes_equal_brute_force(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 1; seed < 150; seed++) {
        g_autoptr(heap_graph) graph = graph_of(seed);
        g_autoptr(heap_holds) holds = heap_holds_new(graph);
        g_autoptr(dominator_tree) tree = NULL;
        assert_true(dominator_tree_new(graph, holds, NULL, &tree, NULL));
        size_t count = heap_node_count(graph);
        g_autofree bool *releases = releases_by_force(graph);
        for (heap_node_id node = 0; node < count; node++) {
            uint64_t bytes = 0;
            for (heap_node_id other = 0; other < count; other++)
                bytes += releases[node * count + other] ? heap_node_size(graph, other) : 0;
            assert_int_equal(dominator_tree_retained(tree, node), bytes);
        }
        struct type_names names;
        type_names_init(&names, graph, false);
        g_autofree struct retention *rows = g_new0(struct retention, type_names_count(&names));
        retention_add(rows, &names, graph, tree, 0, tree->count);
        for (type_name_id name = 0; name < type_names_count(&names); name++) {
            g_autofree bool *is_chosen = g_new0(bool, type_names_count(&names));
            g_autofree bool *is_named = g_new(bool, count);
            is_chosen[name] = true;
            for (heap_node_id node = 0; node < count; node++)
                is_named[node] = type_name_of_node(&names, graph, node) == name;
            check_name(graph, releases, is_named, rows[name].retained,
                       retention_together(is_chosen, &names, graph, holds, tree));
        }
        type_names_deinit(&names);
    }
}

enum {
    LENGTH = 200000, // at which a quadratic method would take minutes
    OWNER = 1,
    FIRST = 2,
    LAST = FIRST + LENGTH - 1,
    FAN = LAST + 1,
};

enum shape {
    BACK = 1,      // each link refers to the one before,
    TO_OWNER = 2,  // and to the owner
    SCATTERED = 4, // the links lie in no order
    FANNED = 8,    // the first and the last link both refer to each of as many more objects
    SHAPE_END = 16,
};

static heap_node_id link_at(unsigned shape, uint64_t index)
{
    return FIRST + (heap_node_id)(shape & SCATTERED ? index * 77773 % LENGTH : index);
}

static struct heap_graph *list_of(unsigned shape)
{
    struct heap_graph *graph = heap_graph_new();
    heap_type_id root = heap_graph_add_type(graph, "[local vars]", NULL);
    heap_type_id type = heap_graph_add_type(graph, "Link", NULL);
    g_autofree uint32_t *indexes = g_new(uint32_t, FAN);
    for (uint32_t index = 0; index < LENGTH; index++)
        indexes[link_at(shape, index)] = index;
    vector_push(&graph->edges, OWNER);
    heap_graph_add_node(graph, root, 0);
    vector_push(&graph->edges, FIRST);
    heap_graph_add_node(graph, type, 1);
    for (heap_node_id node = FIRST; node <= LAST; node++) {
        uint32_t index = indexes[node];
        if (index + 1 < LENGTH)
            vector_push(&graph->edges, link_at(shape, index + 1));
        if (shape & BACK && index > 0)
            vector_push(&graph->edges, link_at(shape, index - 1));
        if (shape & TO_OWNER)
            vector_push(&graph->edges, OWNER);
        for (uint32_t i = 0; shape & FANNED && index % (LENGTH - 1) == 0 && i < LENGTH; i++)
            vector_push(&graph->edges, FAN + i);
        heap_graph_add_node(graph, type, 1);
    }
    for (uint32_t i = 0; shape & FANNED && i < LENGTH; i++)
        heap_graph_add_node(graph, type, 1);
    return graph;
}

static void long_lists_take_linear_time(void **state G_GNUC_UNUSED)
{
    static const unsigned shapes[] = {0, BACK | TO_OWNER | FANNED, BACK | SCATTERED, SHAPE_END - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(heap_graph) graph = list_of(shapes[i]);
        g_autofree heap_node_id *parents = parents_by(CHOSEN, graph, 0);
        for (uint32_t index = 1; index < LENGTH; index++)
            assert_true(parents[link_at(shapes[i], index)] == link_at(shapes[i], index - 1));
        for (heap_node_id node = FAN; node < heap_node_count(graph); node++)
            assert_true(parents[node] == FIRST);
    }
}

static void a_method_gives_up_at_its_limit(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = list_of(TO_OWNER | SCATTERED);
    assert_null(parents_by(DEEP, graph, 1000));
    assert_null(parents_by(WIDE, graph, LENGTH));
}

static void unwanted_work_stops(void **state G_GNUC_UNUSED)
{
    g_autoptr(heap_graph) graph = list_of(0);
    g_autoptr(heap_holds) holds = heap_holds_new(graph);
    struct watch watch = {.stop_us = 1};
    struct dominators found = {0};
    assert_false(dominators_find_deep(graph, holds, UINT32_MAX, &watch, &found, NULL));
    assert_false(dominators_find_wide(graph, holds, INT32_MAX, &watch, &found, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_equals_brute_force),
        cmocka_unit_test(the_methods_agree_on_larger_heaps),
        cmocka_unit_test(retained_sizes_equal_brute_force),
        cmocka_unit_test(long_lists_take_linear_time),
        cmocka_unit_test(a_method_gives_up_at_its_limit),
        cmocka_unit_test(unwanted_work_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

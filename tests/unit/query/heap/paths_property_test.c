// The spanning tree and its views against naive ones, on seeded graphs.
#include "analysis/heap/spanning_tree.h"
#include "asker.h"
#include "unit.h"

enum {
    SEEDS = 40,
    OBJECTS = 150,
    TYPES = 6,
};

#define PRIORITIES "T0->3;T1->-1;T2->0.25"

// In tenths of a millionth.
static int64_t priority_of(const struct heap_graph *graph, heap_node_id node)
{
    static const struct {
        const char *name;
        double priority;
    } table[] = {
        {"T0", 3}, {"T1", -1}, {"T2", 0.25}, {"[local vars]", -1e3}, {"[other roots]", -2e6}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (strcmp(heap_node_type(graph, node)->name, table[i].name) == 0)
            return (int64_t)(table[i].priority * 1e7);
    }
    return 0;
}

struct naive_walk {
    const struct heap_graph *graph;
    heap_node_id *parents, *waiting;
    int64_t *priorities;
    bool *is_found;
    size_t waiting_count;
};

static void naive_find(struct naive_walk *walk, heap_node_id node, heap_node_id parent)
{
    walk->is_found[node] = true;
    walk->parents[node] = parent;
    walk->priorities[node] =
        priority_of(walk->graph, node) + (parent == NO_ID ? 0 : walk->priorities[parent] / 10);
    walk->waiting[walk->waiting_count++] = node;
}

static void naive_drain(struct naive_walk *walk)
{
    const struct heap_graph *graph = walk->graph;
    while (walk->waiting_count > 0) {
        size_t best = 0;
        for (size_t i = 1; i < walk->waiting_count; i++)
            best = walk->priorities[walk->waiting[i]] > walk->priorities[walk->waiting[best]]
                       ? i
                       : best;
        heap_node_id node = walk->waiting[best];
        memmove(walk->waiting + best, walk->waiting + best + 1,
                (--walk->waiting_count - best) * sizeof node);
        for (uint32_t edge = heap_edges_start(graph, node); edge < heap_edges_end(graph, node);
             edge++) {
            if (!walk->is_found[graph->edges.items[edge]])
                naive_find(walk, graph->edges.items[edge], node);
        }
    }
}

// Which nodes head what the top does not reach is taken from `tree`.
static heap_node_id *naive_parents(const struct heap_graph *graph, const struct heap_tree *tree,
                                   struct arena *arena)
{
    uint32_t count = heap_node_count(graph);
    struct naive_walk walk = {graph, arena_new(arena, heap_node_id, count),
                              arena_new(arena, heap_node_id, count),
                              arena_new(arena, int64_t, count), arena_new(arena, bool, count)};
    naive_find(&walk, graph->top, NO_ID);
    naive_drain(&walk);
    for (heap_node_id node = 0; node < count; node++) {
        if (tree->parents[node] == NO_ID && !walk.is_found[node])
            naive_find(&walk, node, NO_ID);
    }
    naive_drain(&walk);
    assert_null(memchr(walk.is_found, false, count));
    return walk.parents;
}

static const char *bare(const char *name)
{
    return strchr(name, '!') ? strchr(name, '!') + 1 : name;
}

static void assert_by_name(struct asker *heap, const struct heap_graph *graph,
                           const heap_node_id *parents)
{
    assert_true(ask(heap, "heap --view paths --priority " PRIORITIES));
    assert_true(answer_fact(heap, "total").number == answer_fact(heap, "bytes").number);
    assert_true(answer_fact(heap, "count").number == OBJECTS);
    for (size_t row = 0; row < heap->result->row_count; row++) {
        const char *name = bare(answer_cell(heap, row, "name").text);
        double exclusive = 0, inclusive = 0;
        for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
            heap_node_id at = node, last = node;
            for (; at != NO_ID && strcmp(heap_node_type(graph, at)->name, name) != 0;
                 at = parents[at])
                last = at;
            bool is_unreached =
                at == NO_ID && last != graph->top && strcmp(name, NOT_REACHABLE) == 0;
            exclusive += at == node ? (double)heap_node_size(graph, node) : 0;
            inclusive += at != NO_ID || is_unreached ? (double)heap_node_size(graph, node) : 0;
        }
        assert_true(answer_cell(heap, row, "exclusive").number == exclusive);
        assert_true(answer_cell(heap, row, "inclusive").number == inclusive);
    }
}

static void assert_references(struct asker *heap, const struct heap_graph *graph)
{
    assert_true(ask(heap, "heap --view referred-from --focus App.dll!T3"));
    uint64_t listed = 0, all = 0;
    for (size_t row = 0; row < heap->result->row_count; row++)
        listed += answer_cell(heap, row, "references").integer;
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        for (uint32_t edge = heap_edges_start(graph, node); edge < heap_edges_end(graph, node);
             edge++)
            all += strcmp(heap_node_type(graph, node)->name, "T3") != 0 &&
                   strcmp(heap_node_type(graph, graph->edges.items[edge])->name, "T3") == 0;
    }
    assert_int_equal(listed, all);
}

static void the_tree_is_that_of_a_naive_walk(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct heap_graph *graph = heap_of_seed(seed, OBJECTS, TYPES);
        g_auto(asker) heap = asker_begin(graph, seed % 2);
        struct heap_tree *tree = NULL;
        assert_true(spanning_tree_new(graph, PRIORITIES, NULL, &tree, NULL));
        const heap_node_id *parents = naive_parents(graph, tree, &heap.texts);
        assert_memory_equal(tree->parents, parents, heap_node_count(graph) * sizeof *parents);
        heap_tree_free(tree);
        assert_by_name(&heap, graph, parents);
        assert_references(&heap, graph);
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// "NAME BYTES" for each row that has any, in order of name. Of a tree, only the rows below its top.
static const char *sorted_rows(struct asker *heap, const char *command, const char *options,
                               const char *name, const char *bytes)
{
    if (!ask(heap, arena_printf(&heap->texts, "%s%s", command, options)))
        return "";
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t row = 0; row < heap->result->row_count; row++) {
        struct value amount = answer_cell(heap, row, bytes);
        if (amount.kind == VALUE_NUMBER && amount.number > 0 &&
            (heap->result->shape != SHAPE_TREE || answer_cell(heap, row, "depth").integer == 1))
            g_ptr_array_add(rows, arena_printf(&heap->texts, "%s %.0f",
                                               answer_cell(heap, row, name).text, amount.number));
    }
    g_ptr_array_sort(rows, compare_texts);
    g_ptr_array_add(rows, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)rows->pdata);
    return arena_text(&heap->texts, text);
}

// Object i refers to the `width` objects from i * width + 1 on. Its type is random, or i's turn.
static struct heap_graph *branching_heap(uint32_t count, uint32_t width, uint32_t type_count,
                                         bool is_random)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(count);
    struct heap_graph *graph = heap_graph_new();
    for (uint32_t i = 0; i < type_count; i++) {
        // Two types of one name, which an object must count in only once.
        g_autofree char *name = g_strdup_printf("T%u", MAX(i, 1));
        heap_graph_add_type(graph, name, i == 0 && is_random ? "/a/App.dll" : "/b/App.dll");
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t next = i * width + 1; next <= (i + 1) * width && next < count; next++)
            vector_push(&graph->edges, next);
        heap_graph_add_node(graph, (is_random ? g_rand_int(random) : i) % type_count, 8 + i % 3);
    }
    return graph;
}

static void lists_under_patterns_agree_with_paths(void **state G_GNUC_UNUSED)
{
    static const char *const patterns[] = {
        "",
        " --fold T0;T1",
        " --include T0;T4 --exclude T5",
        " --group T0|T1->G --fold T2 --include G|T4",
        " --group T0|T1|T4=>G --include T1",
        " --group T0|T1|T4=>G --fold T1;Roots --priority T4->1",
    };
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        // The first few are lists whose types take turns, so that their paths are shortened.
        g_auto(asker) heap =
            asker_begin(seed < 4 ? branching_heap(OBJECTS, 1, TYPES - seed % 2, false)
                                 : heap_of_seed(seed, OBJECTS, TYPES),
                        seed % 2);
        for (size_t i = seed / 2 % 2; i < G_N_ELEMENTS(patterns); i += 2) {
            const char *each = patterns[i];
            assert_string_equal(sorted_rows(&heap, "heap", each, "frame", "bytes"),
                                sorted_rows(&heap, "heap --view paths", each, "name", "exclusive"));
            assert_non_null(heap.result);
            assert_string_equal(sorted_rows(&heap, "heap --view referred-from --focus App!T3", each,
                                            "frame", "bytes"),
                                sorted_rows(&heap, "stacks --view callers --focus App!T3", each,
                                            "name", "inclusive"));
            assert_string_equal(
                sorted_rows(&heap, "heap --view refs-to --focus App!T3", each, "frame", "bytes"),
                sorted_rows(&heap, "stacks --view callees --focus App!T3", each, "name",
                            "inclusive"));
        }
    }
}

static void a_deep_list_has_a_short_tree(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(branching_heap(300000, 1, 4, false), false);
    assert_string_equal(asked_rows(&heap, "stacks --view tree", "name exclusive_count"),
                        "ROOT 0; App!T1 2; App!T2 1; App!T3 1; App!T1 2; App!T2 1; "
                        "App!T3 74999; App!T1 149996; App!T2 74998");
}

// An include that keeps everything makes a view use all paths.
static void assert_pruning_is_exact(struct heap_graph *graph, size_t most_rows)
{
    const char *columns = "name exclusive inclusive exclusive_count inclusive_count";
    g_auto(asker) heap = asker_begin(graph, true);
    assert_string_equal(asked_rows(&heap, "stacks", columns),
                        asked_rows(&heap, "stacks --include T", columns));
    assert_string_equal(asked_rows(&heap, "stacks --view tree --top 40", columns),
                        asked_rows(&heap, "stacks --view tree --top 40 --include T", columns));
    assert_true(ask(&heap, "heap --view paths --as tree"));
    assert_in_range(heap.result->row_count, 40, most_rows);
    assert_true(answer_cell(&heap, 0, "inclusive").number == answer_fact(&heap, "bytes").number);
}

static void a_pruned_heap_keeps_its_figures(void **state G_GNUC_UNUSED)
{
    assert_pruning_is_exact(branching_heap(20000, 1, 7, true), 60);
    assert_pruning_is_exact(branching_heap(320000, 2, 60, true), 70000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_is_that_of_a_naive_walk),
        cmocka_unit_test(lists_under_patterns_agree_with_paths),
        cmocka_unit_test(a_deep_list_has_a_short_tree),
        cmocka_unit_test(a_pruned_heap_keeps_its_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

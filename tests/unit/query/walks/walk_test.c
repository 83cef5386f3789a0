// Worked examples of heap walks in a trace.
#include "analysis/heap/heap_walk.h"
#include "unit.h"
#include "walk_builder.h"

static const struct built_gc full = {1, 2, BLOCKING, INDUCED};

// "Name>Target,Target" for each node that has references, with spaces between them.
static const char *references(struct gc_builder *builder, const struct heap_graph *graph)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
        uint32_t start = heap_edges_start(graph, node);
        for (uint32_t i = start; i < heap_edges_end(graph, node); i++) {
            if (i == start)
                g_string_append_printf(text, " %s>", heap_node_type(graph, node)->name);
            g_string_append_printf(text, "%s%s", i > start ? "," : "",
                                   heap_node_type(graph, graph->edges.items[i])->name);
        }
    }
    return arena_text(&builder->base.texts, g_strchug(text->str));
}

// Objects of the types A, B and so on, at 0x100, 0x200 and so on.
static void letters_add(struct gc_builder *builder, struct built_heap_walk *walk, uint64_t count,
                        bool is_chained)
{
    for (uint64_t i = 1; i <= count; i++) {
        build_type(builder, i, (char[]){(char)('@' + i), '\0'});
        walk_add_object(walk, i * 0x100, 24, i);
        if (is_chained && i < count)
            walk_add_reference(walk, (i + 1) * 0x100);
    }
}

static void roots_have_perfviews_names(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) walk = {.field = "Cache", .field_object = 0x100};
    letters_add(&b, &walk, 9, false);
    walk_add_root(&walk, 0x200, ON_STACK, 0);
    walk_add_root(&walk, 0x210, ON_STACK, INTERIOR | PINNING);
    walk_add_root(&walk, 0x318, ON_STACK, INTERIOR); // just past an object
    walk_add_root(&walk, 0, ON_STACK, 0);
    walk_add_root(&walk, 0x300, IN_HANDLE, 0);
    walk_add_root(&walk, 0x400, IN_HANDLE, PINNING);
    walk_add_root(&walk, 0x500, IN_FINALIZER, 0);
    walk_add_root(&walk, 0x600, IN_HANDLE, COUNTED);
    walk_add_root(&walk, 0x700, OF_OTHER_KIND, 0);
    walk_add_root(&walk, 0x800, IN_HANDLE, WEAK);
    walk_add_dependent(&walk, 0x100, 0x900);
    walk_add_dependent(&walk, 0, 0x800);
    build_walking_gc(&b, &walk);

    g_autoptr(result) answer = result_new();
    const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
    assert_string_equal(references(&b, graph),
                        "A>I [static var Cache]>A [static vars]>[static var Cache] [local vars]>B "
                        "[StrongHandle]>C [PinnedHandle]>D [FinalizerQueue]>E "
                        "[COM/WinRT Objects]>F [other Handles]>G "
                        "[other roots]>[StrongHandle],[PinnedHandle],[FinalizerQueue],"
                        "[COM/WinRT Objects],[other Handles] "
                        "[.NET Roots]>[static vars],[local vars],[other roots]");
    assert_string_equal(heap_node_type(graph, graph->top)->name, "[.NET Roots]");
}

static void types_are_spelt_as_in_source(void **state G_GNUC_UNUSED)
{
    static const char *const names[][2] = {
        {"System.Int32[]", "System.Int32[]"},
        {"A[,,][*][]", "A[,,][*][]"},
        {"Map`2[K,List`1[V[,]]][]", "Map<K,List<V[,]>>[]"},
        {"List`1[Map`12+Entry[K,V]]", "List<Map+Entry<K,V>>"},
        {"<>c__DisplayClass1_0", "<>c__DisplayClass1_0"},
        {"UNDEFINED", "UNDEFINED"},
        {"[]", "[]"},
    };
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) walk = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        build_type(&b, i + 1, names[i][0]);
        walk_add_object(&walk, (i + 1) << 40, UINT64_C(24) << 5 * i, i + 1);
    }
    build_walking_gc(&b, &walk);

    g_autoptr(result) answer = result_new();
    const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
    for (heap_node_id node = 0; node < G_N_ELEMENTS(names); node++) {
        assert_string_equal(heap_node_type(graph, node)->name, names[node][1]);
        assert_string_equal(heap_node_type(graph, node)->module, "/app/App.dll");
        assert_int_equal(heap_node_type(graph, node)->role, HEAP_OBJECT);
        assert_int_equal(heap_node_size(graph, node), UINT64_C(24) << 5 * node);
    }
}

static void generations_are_those_after_the_collection(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) walk = {0};
    letters_add(&b, &walk, 3, false);
    build_gc_start(&b, &full);
    build_generation_range(&b, 0, 0x100, 0x300);
    build_walk(&b, &walk);
    build_generation_range(&b, 4, 0x300, 24);
    build_generation_range(&b, 1, 0x100, 24);
    build_gc_stop(&b, &full);
    build_generation_range(&b, 2, 0x200, 24);

    g_autoptr(result) answer = result_new();
    const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
    size_t hint = 0;
    assert_int_equal(heap_generation_at(graph, 0x100, &hint), HEAP_GEN1);
    assert_int_equal(heap_generation_at(graph, 0x200, &hint), HEAP_GENERATION_UNKNOWN);
    assert_int_equal(heap_generation_at(graph, 0x300, &hint), HEAP_PINNED);
    assert_non_null(strstr(references(&b, graph), "[frozen objects]>B "));
}

// Each fault is one that the file's own sequence numbers do not show.
static void what_is_missing_is_named(void **state G_GNUC_UNUSED)
{
    static const struct {
        uint32_t type;
        size_t n;
        const char *cause, *references;
    } faults[] = {
        {WALK_NODES, 1, "objects were lost", "A>UNDEFINED"},
        {WALK_EDGES, 1, "references were lost", "A>B"},
        {WALK_EDGES, 2, "do not match", ""},
        {WALK_ROOTS, 0, "roots were lost", "A>B B>C C>D"},
        {GC_STOP, 0, "end is missing", "A>B B>C C>D"},
        {GC_TYPE, 3, "1 of 4 types", "A>B B>C C>UNKNOWN 0x4"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(gc_builder) b = walk_builder_begin(8);
        g_auto(built_heap_walk) walk = {.per_event = 1};
        letters_add(&b, &walk, 4, true);
        walk_add_root(&walk, 0, ON_STACK, 0);
        walk_add_root(&walk, 0, ON_STACK, 0);
        build_walking_gc(&b, &walk);
        built_event(&b, faults[i].type, faults[i].n)->type = GC_SUSPENDED;

        g_autoptr(result) answer = result_new();
        const struct heap_graph *graph = built_graph(&b, NULL, NULL, answer, NULL);
        assert_non_null(strstr(answer->quality.partial_cause, faults[i].cause));
        assert_string_equal(references(&b, graph), faults[i].references);
    }
}

static void snapshots_are_chosen_by_time_and_process(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) walk = {0};
    letters_add(&b, &walk, 2, true);
    build_walking_gc(gc_at(&b, 10, 1), &walk);
    build_type(gc_at(&b, 30, 1), 2, "Reused");
    build_walking_gc(&b, &walk);
    b.base.pid = 7;
    build_type(gc_at(&b, 20, 2), 1, "Other");
    build_type(&b, 2, "Process");
    build_walking_gc(&b, &walk);
    b.base.pid = 8;
    build_gc_start(&b, &full);

    static const char *const choices[][4] = {
        {NULL, NULL, "A>Reused", "3 of 3"},     {NULL, "1", "A>B", "1 of 3"},
        {NULL, "2", "Other>Process", "2 of 3"}, {"7", NULL, "Other>Process", "1 of 1"},
        {"4242", "2", "A>Reused", "2 of 2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(result) answer = result_new();
        const struct heap_graph *graph =
            built_graph(&b, choices[i][0], choices[i][1], answer, NULL);
        assert_null(graph->partial_cause);
        assert_string_equal(references(&b, graph), choices[i][2]);
        assert_non_null(strstr(answer->quality.notes.items[0], choices[i][3]));
    }

    g_autoptr(result) answer = result_new();
    g_autoptr(GError) error = NULL;
    assert_null(built_graph(&b, "8", NULL, answer, NULL));
    assert_non_null(strstr(answer->quality.not_recorded, "other processes"));
    assert_null(built_graph(&b, NULL, "4", answer, &error));
    assert_string_equal(error->message, "there is no snapshot 4; the file has snapshots 1 to 3");
}

static void a_young_walk_is_labelled_and_is_the_default_only_if_all_are(void **state G_GNUC_UNUSED)
{
    const struct built_gc young = {2, 1, FOREGROUND};
    for (int has_full = 0; has_full < 2; has_full++) {
        g_auto(gc_builder) b = walk_builder_begin(8);
        g_auto(built_heap_walk) walk = {0};
        letters_add(&b, &walk, 2, true);
        if (has_full)
            build_walking_gc(gc_at(&b, 10, 1), &walk);
        build_gc_start(gc_at(&b, 20, 2), &young);
        build_walk(&b, &walk);
        build_gc_stop(&b, &young);

        g_autoptr(result) answer = result_new();
        assert_int_equal(built_graph(&b, NULL, NULL, answer, NULL)->partial_cause == NULL,
                         has_full);
        assert_non_null(built_graph(&b, NULL, has_full ? "2" : "1", answer, NULL));
        assert_non_null(strstr(answer->quality.partial_cause, "dead objects"));
    }
}

// As with server GC, and with the walk's thread last in the file.
static void the_pause_may_be_on_another_thread(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) walk = {0};
    letters_add(gc_at(&b, 1, 1), &walk, 2, true);
    for (int start_ms = 10; start_ms <= 30; start_ms += 10) {
        build_suspend(gc_at(&b, start_ms, 1), FOR_COLLECTION, 0);
        build_moment(gc_at(&b, start_ms * 1.25, 1), GC_RESTARTED);
    }
    build_walking_gc(gc_at(&b, 21, 2), &walk);
    build_walking_gc(gc_at(&b, 31, 2), &walk);

    g_autoptr(heap_walk) reader = heap_walk_new();
    struct event_subscriber subscriber = heap_walk_subscriber(reader);
    assert_false(heap_walk_state(reader).has_begun);
    assert_true(trace_scan(gc_built_trace(&b), &subscriber, NULL));
    struct heap_walk_state found = heap_walk_state(reader);
    assert_true(found.has_ended);
    assert_int_equal(found.objects, 2);
    assert_int_equal(found.pause_ns, 5 * NS_PER_MS);
}

static void a_young_walk_is_passed_over_but_for_its_types_and_pause(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = walk_builder_begin(8);
    g_auto(built_heap_walk) with_dead = {0};
    g_auto(built_heap_walk) live = {0};
    const struct built_gc young = {1, 1, BLOCKING};
    build_suspend(gc_at(&b, 10, 1), FOR_COLLECTION, 0);
    build_gc_start(&b, &young);
    letters_add(&b, &with_dead, 3, true);
    build_walk(&b, &with_dead);
    build_gc_stop(&b, &young);
    build_moment(gc_at(&b, 15, 1), GC_RESTARTED);
    build_suspend(gc_at(&b, 20, 2), FOR_COLLECTION, 0);
    walk_add_object(&live, 0x200, 24, 2);
    build_walking_gc(&b, &live);
    build_moment(gc_at(&b, 27, 2), GC_RESTARTED);

    g_autoptr(heap_walk) reader = heap_walk_new();
    heap_walk_await_full(reader);
    struct event_subscriber subscriber = heap_walk_subscriber(reader);
    assert_true(trace_scan(gc_built_trace(&b), &subscriber, NULL));
    struct heap_walk_state found = heap_walk_state(reader);
    assert_int_equal(found.objects, 1);
    assert_int_equal(found.passed_walks, 1);
    assert_int_equal(found.pause_ns, 12 * NS_PER_MS);
    g_autoptr(heap_graph) graph = NULL;
    assert_true(heap_walk_finish(reader, false, NULL, &graph, NULL));
    assert_null(graph->partial_cause);
    assert_string_equal(heap_node_type(graph, 0)->name, "B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_have_perfviews_names),
        cmocka_unit_test(types_are_spelt_as_in_source),
        cmocka_unit_test(generations_are_those_after_the_collection),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(snapshots_are_chosen_by_time_and_process),
        cmocka_unit_test(a_young_walk_is_labelled_and_is_the_default_only_if_all_are),
        cmocka_unit_test(the_pause_may_be_on_another_thread),
        cmocka_unit_test(a_young_walk_is_passed_over_but_for_its_types_and_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "asker.h"

#include "unit.h"

#define STATICS "[.NET Roots] -> [static vars] + [other roots]; "
#define FIELD STATICS "[static vars] -> [static var F] -> Held:100; "

// What the one row of this name retains, with a memo and without.
static double retained_by(const char *heap, const char *name)
{
    double bytes[2];
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) asker = asker_begin(heap_of_text(heap), has_memo);
        assert_true(
            ask(&asker, arena_printf(&asker.texts, "heap --view retained --type %s", name)));
        assert_int_equal(asker.result->row_count, 1);
        bytes[has_memo] = answer_cell(&asker, 0, "retained_bytes").number;
    }
    assert_true(bytes[0] == bytes[1]);
    return bytes[0];
}

static void a_field_and_its_slot_are_one_reference(void **state G_GNUC_UNUSED)
{
    static const char *const handles[] = {"[strong Handles]", "[Pinned handles]", "[StrongHandle]",
                                          "[pinning Handles]", "[PinnedHandle]"};
    for (size_t i = 0; i < G_N_ELEMENTS(handles); i++) {
        g_autofree char *heap = g_strdup_printf(
            FIELD "[other roots] -> %s -> System.Object[] (Bytes > 1K) -> Held + Unnamed:7",
            handles[i]);
        assert_int_equal(retained_by(heap, "[static var F]"), 100);
        assert_int_equal(retained_by(heap, "System.Object[]"), 17);
    }
}

static void any_further_reference_still_holds(void **state G_GNUC_UNUSED)
{
#define SLOT FIELD "[other roots] -> [StrongHandle] -> System.Object[]#1 -> Held; "
    static const char *const heaps[] = {
        SLOT "System.Object[]#1 -> Held",
        SLOT "[StrongHandle] -> System.Object[]#2 -> Held",
        SLOT "[StrongHandle] -> Held",
        SLOT "[static vars] -> [static var G] -> Held; System.Object[]#1 -> Held",
        FIELD "[other roots] -> [StrongHandle] -> Held[] -> Held",
        FIELD "[.NET Roots] -> [local vars] -> System.Object[] -> Held",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(heaps); i++)
        assert_int_equal(retained_by(heaps[i], "[static var F]"), 0);
    assert_int_equal(retained_by(heaps[3], "[static vars]"), 100);
}

static void weak_and_dependent_handles_share_nothing(void **state G_GNUC_UNUSED)
{
    const char *weak = FIELD "[other roots] -> [Weak handles] -> Held + Dead:5";
    assert_int_equal(retained_by(weak, "[static var F]"), 100);
    assert_int_equal(retained_by(weak, "[Weak handles]"), 0);
    const char *dependent = FIELD "[other roots] -> [Dependent Handles] -> Held + Value:5; "
                                  "Value -> Held + Inner:3";
    assert_int_equal(retained_by(dependent, "[static var F]"), 100);
    assert_int_equal(retained_by(dependent, "[Dependent Handles]"), 8);
}

static void what_no_root_holds_retains_only_itself(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker = asker_begin(heap_of_text(FIELD "Dead:5 -> Held + Gone:3"), false);
    assert_string_equal(asked_rows(&asker, "heap --view retained", "name retained_bytes"),
                        "[static var F] 100; Held 100; Dead 5; Gone 3");
    assert_int_equal(answer_fact(&asker, "unreachable_bytes").number, 8);
}

static void a_type_counts_each_byte_once(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker = asker_begin(
        heap_of_text("[local vars] -> A#1 + A#2 -> Shared:50; A#1 -> B -> A#3 -> C:7"), true);
    assert_string_equal(
        asked_rows(&asker, "heap --view retained --type A", "count bytes retained_bytes"),
        "3 30 47");
    assert_int_equal(answer_fact(&asker, "retained_together_bytes").number, 97);
    assert_string_equal(
        asked_rows(&asker, "stacks --source retained --sort name", "name inclusive"),
        "A 47; B 27; C 7; Shared 50; [local vars] 97");
    assert_string_equal(asked_rows(&asker, "stacks --source retained --fold C --include B --top 1",
                                   "name exclusive"),
                        "A 17");
}

static void a_sample_gives_estimates(void **state G_GNUC_UNUSED)
{
    struct heap_graph *graph = heap_of_text("[local vars] -> A -> B:100");
    graph->is_sampled = true;
    graph->types.items[2].multiplier = 2.5;
    g_auto(asker) asker = asker_begin(graph, false);
    assert_string_equal(asked_rows(&asker, "heap --view retained", "name count retained_bytes"),
                        "A 1 260; B 2.5 250");
    const struct quality *quality = &asker.result->quality;
    assert_true(quality->is_estimated);
    assert_non_null(strstr(quality->notes.items[1], "Retained sizes are estimates"));
}

static void patterns_group_and_exclude_in_the_dominator_tree(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker = asker_begin(
        heap_of_text(
            "[.NET Roots] -> [static vars] -> [static var F] -> A1 -> A2 + B:5; A2 -> C:7"),
        false);
    assert_string_equal(asked_rows(&asker, "heap --view retained --top 2", "name"),
                        "[static var F]; A1");
    assert_string_equal(
        asked_rows(&asker, "heap --view retained --group ^A->As", "name retained_bytes bytes"),
        "As 32 20; [static var F] 32 0; C 7 7; B 5 5");
    assert_string_equal(
        asked_rows(&asker, "heap --view retained --exclude ^A2", "name retained_bytes"),
        "A1 15; [static var F] 15; B 5");
}

static void only_types_keeps_buckets_apart(void **state G_GNUC_UNUSED)
{
    const char *heap = "[.NET Roots] -> M!Bag (Bytes > 1K):2000 -> M!Bag:30 -> M!List<Bag>:5";
    g_auto(asker) asker = asker_begin(heap_of_text(heap), true);
    assert_string_equal(asked_rows(&asker, "heap --type Bag", "name bytes"),
                        "M!Bag (Bytes > 1K) 2000; M!Bag 30");
    assert_string_equal(asked_rows(&asker, "heap --view retained --type M!Bag (Bytes > 1K)",
                                   "name count retained_bytes"),
                        "M!Bag 2 2035");
}

static void an_array_filled_with_a_statics_value_is_not_the_runtimes(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker = asker_begin(
        heap_of_text(
            FIELD
            "[static vars] -> [static var G] -> Other; "
            "[other roots] -> [StrongHandle] -> System.Object[]#own:9000 + "
            "System.Object[]#runtime; "
            "System.Object[]#runtime -> Held + Other; System.Object[]#own -> Held + Held + Held"),
        false);
    assert_string_equal(asked_rows(&asker, "heap --view suspects", "name retained_bytes"),
                        "System.Object[] 9000");
}

static void dependent_handles_leave_other_references_alone(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker =
        asker_begin(heap_of_text(FIELD "Dead -> Held; [other roots] -> [Dependent Handles] -> "
                                       "[Dependent handle] -> Value:5 -> Held"),
                    false);
    assert_string_equal(
        asked_rows(&asker, "heap --view referrers --object 4 --sort id", "name holds"),
        "[static var F] yes; Dead yes; Value no");
    assert_true(ask(&asker, "heap --view retained"));
    assert_int_equal(answer_fact(&asker, "unreachable_bytes").number, 10);
}

static void a_source_uses_the_tree_that_a_table_found(void **state G_GNUC_UNUSED)
{
    const char *pairs[][2] = {{"heap --view suspects", "stacks --source retained"},
                              {"heap --view refs-to --focus Held", "stacks --source heap"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_auto(asker) asker = asker_begin(heap_of_text(FIELD "Held -> Inner:5"), true);
        assert_true(ask(&asker, pairs[i][0]));
        // Any tree that is made from now on lacks the last reference.
        struct heap_graph *graph = memo_entry_value(asker.result->held.items[0]);
        graph->edges.items[graph->edges.count - 1] = graph->top;
        assert_true(ask(&asker, pairs[i][1]));
        assert_string_equal(answer_cell(&asker, 0, "name").text, "Held");
        assert_int_equal(answer_cell(&asker, 0, "inclusive").number, 105);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_and_its_slot_are_one_reference),
        cmocka_unit_test(any_further_reference_still_holds),
        cmocka_unit_test(weak_and_dependent_handles_share_nothing),
        cmocka_unit_test(what_no_root_holds_retains_only_itself),
        cmocka_unit_test(a_type_counts_each_byte_once),
        cmocka_unit_test(a_sample_gives_estimates),
        cmocka_unit_test(patterns_group_and_exclude_in_the_dominator_tree),
        cmocka_unit_test(only_types_keeps_buckets_apart),
        cmocka_unit_test(an_array_filled_with_a_statics_value_is_not_the_runtimes),
        cmocka_unit_test(dependent_handles_leave_other_references_alone),
        cmocka_unit_test(a_source_uses_the_tree_that_a_table_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

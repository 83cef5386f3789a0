#include "asker.h"
#include "unit.h"

#define STATICS "[.NET Roots] -> [static vars] -> [static var Cache] + [static var Log];"

static const char BEFORE[] = STATICS "[static var Cache] -> Map:30 -> Int32[]#1:100 + Old:50;"
                                     "[static var Log] -> List:20 -> Int32[]#2:100";
static const char AFTER[] = STATICS "[static var Cache] -> Map:30 -> Int32[]#1:100 + New:8;"
                                    "[static var Log] -> List:20 -> Int32[]#2:100 + Int32[]#3:700";

static struct asker comparing(const char *before, const char *after, bool has_memo)
{
    struct asker heaps = asker_begin(heap_of_text(after), has_memo);
    asker_add_earlier(&heaps, heap_of_text(before));
    return heaps;
}

static void the_largest_growth_is_first_and_what_stayed_is_left_out(void **state G_GNUC_UNUSED)
{
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) heaps = comparing(BEFORE, AFTER, has_memo);
        assert_string_equal(
            asked_rows(&heaps, "diff", "name exclusive exclusive_count base_bytes growth_percent"),
            "Int32[] 700 1 200 350; New 8 1 0 -; Old -50 -1 50 -100");
        assert_true(result_fact(heaps.result, "total").number == 658);
        assert_true(result_fact(heaps.result, "count").number == 1);
    }
}

static void a_path_tells_which_holder_of_a_type_grew(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing(BEFORE, AFTER, false);
    assert_string_equal(
        asked_rows(&heaps, "diff --view paths --top 1", "exclusive root holder path"),
        "700 [static var Log] List "
        "([.NET Roots], [static vars], [static var Log], List, Int32[])");
    assert_string_equal(asked_rows(&heaps, "diff --view paths --fold Int32", "name exclusive"),
                        "List 700; New 8; Old -50");
}

static void a_retainer_grows_by_what_it_keeps_alive(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing(BEFORE, AFTER, false);
    assert_string_equal(
        asked_rows(&heaps, "diff --view retained --type static var ", "name inclusive"),
        "[static var Log] 700; [static var Cache] -42");
}

static void a_type_need_be_in_only_one_file(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing(BEFORE, AFTER, false);
    assert_string_equal(asked_rows(&heaps, "diff --type New", "name exclusive"), "New 8");
    assert_true(result_fact(heaps.result, "total").number == 8);
    assert_false(ask(&heaps, "diff --type Zebra"));
}

static void an_array_that_outgrows_its_bucket_is_one_row(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing("[.NET Roots] -> Byte[] (Bytes > 1K):2000",
                                    "[.NET Roots] -> Byte[] (Bytes > 10K):16000", false);
    assert_string_equal(asked_rows(&heaps, "diff", "name exclusive exclusive_count"),
                        "Byte[] 14000 0");
    assert_string_equal(asked_rows(&heaps, "diff --view retained", "name inclusive"),
                        "Byte[] 14000");
}

static void a_trend_shows_what_rose_and_fell_back(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = asker_begin(heap_of_text("[.NET Roots] -> Leak:30 + Cache:10"), false);
    asker_add_earlier(&heaps, heap_of_text("[.NET Roots] -> Leak:10 + Cache:10"));
    asker_add_earlier(&heaps, heap_of_text("[.NET Roots] -> Leak:20 + Cache:90"));
    assert_string_equal(asked_rows(&heaps, "diff", "name exclusive series rises"),
                        "Leak 20 (10, 20, 30) 2; Cache 0 (10, 90, 10) 1");
}

static void a_partial_base_is_named(void **state G_GNUC_UNUSED)
{
    struct heap_graph *base = heap_of_text(BEFORE);
    base->partial_cause = "events were lost";
    g_auto(asker) heaps = asker_begin(heap_of_text(AFTER), false);
    asker_add_earlier(&heaps, base);
    assert_true(ask(&heaps, "diff"));
    assert_non_null(strstr(heaps.result->quality.partial_cause, ": events were lost"));
}

static void only_types_compare_across_tools(void **state G_GNUC_UNUSED)
{
    struct heap_graph *base = heap_of_text(BEFORE), *test = heap_of_text(AFTER);
    base->tool = "dotnet-gcdump";
    test->tool = "perfglass 1.0";
    g_auto(asker) heaps = asker_begin(test, false);
    asker_add_earlier(&heaps, base);
    assert_string_equal(asked_rows(&heaps, "diff --sort Growth --top 1", "exclusive"), "700");
    assert_false(ask(&heaps, "diff --view paths"));
    assert_false(ask(&heaps, "diff --view retained"));
    base->tool = "perfglass 0.9";
    assert_true(ask(&heaps, "diff --view paths"));
}

static double heap_bytes(uint32_t seed)
{
    g_auto(asker) heap = asker_begin(heap_of_seed(seed, 300, 6), false);
    assert_true(ask(&heap, "heap"));
    return result_fact(heap.result, "bytes").number;
}

static void every_view_accounts_for_the_whole_change(void **state G_GNUC_UNUSED)
{
    const char *commands[] = {"diff", "diff --view paths", "diff --view retained"};
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_auto(asker) heaps = asker_begin(heap_of_seed(seed + 100, 300, 6), seed % 2);
        asker_add_earlier(&heaps, heap_of_seed(seed, 300, 6));
        double change = heap_bytes(seed + 100) - heap_bytes(seed);
        for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
            assert_true(ask(&heaps, commands[i]));
            double sum = 0;
            for (size_t row = 0; row < heaps.result->row_count; row++)
                sum += answer_cell(&heaps, row, "exclusive").number;
            assert_true(sum == change);
            assert_true(result_fact(heaps.result, "total").number == change);
        }
    }
}

static void paths_sort_by_their_root(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing(BEFORE, AFTER, false);
    assert_string_equal(asked_rows(&heaps, "diff --view paths --sort root --reverse", "root"),
                        "[static var Log]; [static var Cache]; [static var Cache]");
    assert_string_equal(asked_rows(&heaps, "diff --view paths --sort root --top 1", "root"),
                        "[static var Cache]");
}

static void paths_take_a_type_as_the_other_tables_name_it(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps =
        comparing("[.NET Roots] -> A",
                  "[.NET Roots] -> Core.dll!System.Int32[]:7 + Core.dll!System.Int32[][]", false);
    const char *names[] = {"Core.dll!System.Int32[]", "System.Int32[]", "Core!Int32[]"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *command = g_strconcat("diff --view paths --type ", names[i], NULL);
        assert_string_equal(asked_rows(&heaps, command, "name exclusive"), "Core!Int32[] 7");
    }
}

static void a_very_long_path_keeps_its_ends(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) list = g_string_new("[.NET Roots]");
    for (int i = 1; i < 200; i++)
        g_string_append_printf(list, " -> T%d:%d", i, i);
    g_auto(asker) heaps = comparing("[.NET Roots]", list->str, false);
    assert_true(ask(&heaps, "diff --view paths"));
    for (size_t row = 0; row < heaps.result->row_count; row++) {
        const struct value_group *path = answer_cell(&heaps, row, "path").group;
        assert_int_equal(path->count, MIN(200 - row, 51));
        assert_string_equal(path->items[0].text, "[.NET Roots]");
        assert_string_equal(path->items[path->count - 1].text,
                            answer_cell(&heaps, row, "name").text);
    }
    assert_non_null(
        strstr(asked_rows(&heaps, "diff --view paths --top 1", "path"), "T24, …, T175"));
}

static void a_pattern_copied_from_a_row_is_explained(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heaps = comparing("[.NET Roots]", "[.NET Roots] -> Core.dll!System.Uri", false);
    assert_string_equal(asked_rows(&heaps, "diff --include System.Uri", "name"), "");
    assert_non_null(strstr(heaps.result->quality.notes.items[0], "Patterns see a type as"));
    g_auto(asker) heap = asker_begin(heap_of_text("[.NET Roots] -> Core.dll!System.Uri"), false);
    assert_string_equal(asked_rows(&heap, "heap --view retained --include System.Uri", "name"), "");
    assert_non_null(strstr(heap.result->quality.notes.items[0], "Patterns see a type as"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_largest_growth_is_first_and_what_stayed_is_left_out),
        cmocka_unit_test(a_path_tells_which_holder_of_a_type_grew),
        cmocka_unit_test(a_retainer_grows_by_what_it_keeps_alive),
        cmocka_unit_test(a_type_need_be_in_only_one_file),
        cmocka_unit_test(an_array_that_outgrows_its_bucket_is_one_row),
        cmocka_unit_test(a_trend_shows_what_rose_and_fell_back),
        cmocka_unit_test(a_partial_base_is_named),
        cmocka_unit_test(only_types_compare_across_tools),
        cmocka_unit_test(every_view_accounts_for_the_whole_change),
        cmocka_unit_test(paths_sort_by_their_root),
        cmocka_unit_test(paths_take_a_type_as_the_other_tables_name_it),
        cmocka_unit_test(a_very_long_path_keeps_its_ends),
        cmocka_unit_test(a_pattern_copied_from_a_row_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

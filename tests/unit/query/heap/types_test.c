#include "asker.h"
#include "unit.h"

static const char SHOP[] =
    "[.NET Roots] -> [static vars] -> /a/App.dll!Cache:30 -> /a/Lib.dll!System.Int32[]#1:400;"
    "/a/App.dll!Cache -> /b/Lib.dll!System.Int32[]#2:100 + /a/App.dll!CacheEntry:20 + UNDEFINED;"
    "Lost:50";

static void types_of_one_name_are_one_row_and_roots_are_none(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text(SHOP), false);
    assert_string_equal(
        asked_rows(&heap, "heap", "name count bytes"),
        "Lib.dll!System.Int32[] 2 500; Lost 1 50; App.dll!Cache 1 30; App.dll!CacheEntry 1 20");
    assert_true(answer_fact(&heap, "objects").number == 5);
    assert_true(answer_fact(&heap, "bytes").number == 600);
    assert_int_equal(answer_fact(&heap, "nodes").integer, 8);
}

static void a_type_is_a_name_or_else_a_pattern(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text(SHOP), true);
    assert_string_equal(asked_rows(&heap, "heap --type App.dll!Cache", "bytes percent"), "30 5");
    assert_string_equal(asked_rows(&heap, "heap --type cache", "bytes"), "30; 20");
    assert_true(ask(&heap, "heap --view refs-to --focus cache"));
    assert_string_equal(answer_fact(&heap, "focus").text, "App.dll!Cache");
    assert_string_equal(asked_rows(&heap, "heap --type Zebra", "bytes"),
                        "error: no type in the heap matches 'Zebra'");
}

static void bytes_are_split_by_generation(void **state G_GNUC_UNUSED)
{
    struct heap_graph *graph = heap_of_text(SHOP);
    vector_push(&graph->regions, (struct heap_region){0x1000, 0x4000, HEAP_GEN2});
    vector_push(&graph->regions, (struct heap_region){0x4000, 0x6000, HEAP_GEN0});
    g_auto(asker) heap = asker_begin(graph, false);
    assert_string_equal(asked_rows(&heap, "heap", "bytes gen0_bytes gen2_bytes"),
                        "500 100 400; 50 0 0; 30 0 30; 20 20 0");
    assert_string_equal(asked_rows(&heap, "heap --generation gen0", "bytes count"), "100 1; 20 1");
}

static void an_option_without_a_use_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text(SHOP), false);
    const char *commands[] = {"heap --from 1", "heap --thread 1", "heap --focus A",
                              "heap --object 3", "heap --as tree"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_false(ask(&heap, commands[i]));
        assert_int_equal(heap.error->code, ERROR_USAGE);
    }
    assert_false(ask(&heap, "heap --generation gen0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_of_one_name_are_one_row_and_roots_are_none),
        cmocka_unit_test(a_type_is_a_name_or_else_a_pattern),
        cmocka_unit_test(bytes_are_split_by_generation),
        cmocka_unit_test(an_option_without_a_use_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "asker.h"

#include "unit.h"

static const char *const HEAP =
    "[.NET Roots] -> [static vars] + [StrongHandle]; "
    "[static vars] -> [static var F] -> Bag -> Item#1 + Item#2:30 + Item#1; "
    "[StrongHandle] -> System.Object[] -> Bag; Item#1 -> Text:100; Dead -> Item#2";

static void browsing(void **state G_GNUC_UNUSED)
{
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) asker = asker_begin(heap_of_text(HEAP), has_memo);
        assert_string_equal(
            asked_rows(&asker, "heap --view objects --top 2", "name retained_bytes"),
            "Bag 150; Item 110");
        assert_string_equal(
            asked_rows(&asker, "heap --view objects --type Item --sort bytes", "id address bytes"),
            "6 24576 30; 5 20480 10");
        assert_string_equal(asked_rows(&asker, "heap --view references", "name retained_bytes"),
                            "[static vars] 150; [StrongHandle] 10");
        assert_string_equal(asked_rows(&asker, "heap --view references --object 4", "id"), "5; 6");
        assert_string_equal(asked_rows(&asker, "heap --view referrers --object 4", "name holds"),
                            "[static var F] yes; System.Object[] no");
        assert_string_equal(
            asked_rows(&asker, "heap --view referrers --object 0x6010 --sort name --reverse",
                       "name"),
            "Dead; Bag");
        assert_int_equal(answer_fact(&asker, "id").integer, 6);
        assert_int_equal(answer_fact(&asker, "own_bytes").integer, 30);
        assert_int_equal(answer_fact(&asker, "dominator").integer, 4);
    }
}

static void wrong_objects_are_refused(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"heap --view referrers", "needs --object"},
        {"heap --view references --object Bag", "not 'Bag'"},
        {"heap --view references --object -1", "not '-1'"},
        {"heap --view references --object 0x", "not '0x'"},
        {"heap --view references --object 10", "its ids end at 9"},
        {"heap --view roots --object 4294967300", "its ids end at 9"},
        {"heap --view referrers --object 0x601e", "no object at 0x601e"},
        {"heap --view referrers --object 0x0", "no object at 0x0"},
        {"heap --view objects --sort holds", "no column 'holds'"},
    };
    g_auto(asker) asker = asker_begin(heap_of_text(HEAP), false);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(ask(&asker, cases[i][0]));
        assert_non_null(strstr(asker.error->message, cases[i][1]));
    }
}

static void a_long_list_is_in_order_past_its_first_pages(void **state G_GNUC_UNUSED)
{
    enum {
        COUNT = 30000
    };
    g_auto(asker) asker = asker_begin(heap_of_seed(5, COUNT, 4), true);
    assert_true(ask(&asker, "heap --view objects"));
    assert_int_equal(asker.result->row_count, COUNT);
    double bytes = INFINITY;
    uint64_t id = 0;
    for (size_t row = 0; row < COUNT; row++) {
        double next_bytes = answer_cell(&asker, row, "retained_bytes").number;
        uint64_t next_id = answer_cell(&asker, row, "id").integer;
        assert_true(next_bytes < bytes || (next_bytes == bytes && next_id > id));
        bytes = next_bytes;
        id = next_id;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(browsing),
        cmocka_unit_test(wrong_objects_are_refused),
        cmocka_unit_test(a_long_list_is_in_order_past_its_first_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

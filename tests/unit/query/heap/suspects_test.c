#include "asker.h"

#include "unit.h"

#define ROOTS "[.NET Roots] -> [static vars] + [local vars] + [StrongHandle]; "
#define CACHE ROOTS "[static vars] -> [static var Cache]; [static var Cache]"

// `each` is added `count` times, with its number for each '@' and the next for each '^'.
static struct heap_graph *heap_with(const char *start, const char *each, unsigned count)
{
    g_autoptr(GString) text = g_string_new(start);
    for (unsigned i = 0; i < count; i++) {
        g_string_append(text, "; ");
        for (const char *at = each; *at; at++) {
            if (*at == '@' || *at == '^')
                g_string_append_printf(text, "%u", i + (*at == '^'));
            else
                g_string_append_c(text, *at);
        }
    }
    return heap_of_text(text->str);
}

static void check(const char *start, const char *each, unsigned count, const char *sentences)
{
    for (int has_memo = 0; has_memo < 2; has_memo++) {
        g_auto(asker) asker = asker_begin(heap_with(start, each, count), has_memo);
        assert_string_equal(asked_rows(&asker, "heap --view suspects", "sentence"), sentences);
    }
}

static void a_list_in_a_field(void **state G_GNUC_UNUSED)
{
    const char *start =
        ROOTS "[static vars] -> [static var System.List<System.Int32[]>.Cache] -> "
              "Core!System.List<System.Int32[]> -> Core!System.Int32[][]; "
              "[StrongHandle] -> System.Object[]:1000 -> Core!System.List<System.Int32[]>";
    const char *each = "Core!System.Int32[][] -> Core!System.Int32[]#@:500 + "
                       "Core!System.Int32[] (Bytes > 1K)#@:1500";
    check(start, each, 600,
          "The static field Cache holds 1.2 MB (99% of the heap), mostly 1,200 System.Int32[] in a "
          "List<Int32[]>.");
    g_auto(asker) asker = asker_begin(heap_with(start, each, 600), false);
    assert_string_equal(asked_rows(&asker, "heap --view suspects",
                                   "name count bytes retained_bytes object command"),
                        "Core!System.Int32[] 1200 1200000 1200020 6 "
                        "perfglass heap built.gcdump --view roots --type 'System.Int32[]'");
    assert_string_equal(asked_rows(&asker, "heap --view suspects", "path"),
                        "([static var System.List<System.Int32[]>.Cache], "
                        "Core!System.List<System.Int32[]>, Core!System.Int32[][])");
}

static void linked_lists(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> Node#0", "Node#@ -> Node#^", 999,
          "The static field Cache holds 10.0 KB (100% of the heap), mostly 1,000 Node in a chain.");
    check(CACHE " -> Node#0", "Node#@ -> Hop#@:1 -> Node#^", 999,
          "The static field Cache holds 11.0 KB (100% of the heap), mostly 1,000 Node held by 999 "
          "Hop in a chain.");
    check(CACHE " -> Ring -> Node#0 -> Node#99 -> Node#0", "Node#@ -> Node#^ -> Node#@ + Ring", 99,
          "The static field Cache holds 1.0 KB (100% of the heap), mostly 100 Node in a Ring.");
    check(CACHE " -> Scope#1 -> Scope#2 -> Bag -> Item[]", "Item[] -> Item#@", 96,
          "The static field Cache holds 1.0 KB (100% of the heap), mostly 96 Item in a Bag.");
}

static void an_event_names_its_subscribers(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> System.EventHandler -> System.Object[]",
          "System.Object[] -> System.EventHandler#@ -> Page#@ -> System.Byte[]#@:980", 50,
          "The static field Cache holds 50.0 KB (100% of the heap), mostly 50 System.Byte[] held "
          "by 50 Page in an EventHandler.");
}

static void roots_that_are_not_one_field(void **state G_GNUC_UNUSED)
{
    check(ROOTS "[local vars] -> Bag -> Item[]", "Item[] -> Item#@", 98,
          "A local variable holds 1.0 KB (100% of the heap), mostly 98 Item in a Bag.");
    check(ROOTS "[local vars]", "[StrongHandle] -> Timer#@ -> A#@ + B#@", 100,
          "GC handles hold 3.0 KB (100% of the heap), mostly 100 Timer and what they hold.");
    check(CACHE " -> Small; [StrongHandle] -> System.Object[] -> Small + Bag; Bag -> Item[]",
          "Item[] -> Item#@", 996,
          "A static field that the snapshot does not name holds 10.0 KB (99% of the heap), mostly "
          "996 Item in a Bag.");
}

static void shared_memory_names_the_field(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> App -> Service -> Bag -> Item[]; [local vars] -> Bag", "Item[] -> Item#@", 996,
          "The static field Cache and a local variable together hold 10.0 KB (99% of the heap), "
          "mostly 996 Item in a Bag.");
    check(CACHE " -> Bag -> Item[]; [static vars] -> [static var Index] -> Map -> Entry[]",
          "Item[] + Entry[] -> Item#@", 996,
          "The static field Cache and the static field Index together hold 10.0 KB (99% of the "
          "heap), mostly 996 Item in a Bag.");
}

static void a_field_may_have_two(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> App -> Bag + Map; Bag -> Item[]; Map -> Map+Tables -> Entry[]",
          "Item[] -> Item#@:60; Entry[] -> Key#@:40", 100,
          "The static field Cache holds 10.1 KB, including 6.0 KB (59% of the heap), mostly 100 "
          "Item in a Bag.; The static field Cache holds 10.1 KB, including 4.0 KB (39% of the "
          "heap), mostly 100 Key in a Map.");
}

static void garbage_is_told_apart(void **state G_GNUC_UNUSED)
{
    check(
        CACHE " -> Stream -> System.Byte[]:390", "Dead#@", 60,
        "No root in the snapshot reaches 600 bytes (60% of the heap), mostly 60 Dead.; The static "
        "field Cache holds 400 bytes (40% of the heap), mostly one System.Byte[] in a Stream.");
}

static void nothing_may_stand_out(void **state G_GNUC_UNUSED)
{
    for (unsigned count = 0; count <= 40; count += 40) {
        g_auto(asker) asker = asker_begin(
            heap_with(ROOTS "[local vars]", "[static vars] -> [static var F@] -> T@", count),
            false);
        assert_string_equal(asked_rows(&asker, "heap --view suspects", "sentence"), "");
        assert_true(g_str_has_prefix(asker.result->quality.notes.items[0], "Nothing stands out"));
    }
}

static void suspects_never_overlap(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 300; seed++) {
        g_auto(asker) asker = asker_begin(heap_of_seed(seed, 1 + seed, 1 + seed % 7), false);
        assert_true(ask(&asker, "heap --view suspects"));
        double left = answer_fact(&asker, "bytes").number;
        for (size_t row = 0; row < asker.result->row_count; row++) {
            double retained = answer_cell(&asker, row, "retained_bytes").number;
            assert_in_range(answer_cell(&asker, row, "bytes").number, 1, retained);
            left -= retained;
        }
        assert_true(left >= 0);
    }
}

// A file may put any kind of root anywhere.
static void roots_in_odd_places(void **state G_GNUC_UNUSED)
{
    static const char *const names[] = {
        "[static var X]",   "[Dependent Handles]", "[Weak handles]", "[StrongHandle]",
        "[FinalizerQueue]", "System.Object[]",     "UNDEFINED",      ""};
    for (uint32_t seed = 0; seed < 300; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct heap_graph *graph = heap_of_seed(seed, 1 + seed % 30, 2);
        for (heap_node_id node = 0; node < heap_node_count(graph); node++) {
            uint32_t choice = g_rand_int(random) % (2 * G_N_ELEMENTS(names));
            if (choice >= G_N_ELEMENTS(names))
                continue;
            graph->node_types.items[node] = heap_graph_add_type(graph, names[choice], NULL);
            graph->sizes.items[node] = g_rand_int(random) % 4 == 0 ? 100 : 0;
        }
        g_auto(asker) asker = asker_begin(graph, true);
        assert_true(ask(&asker, "heap --view suspects"));
        assert_false(
            g_str_has_prefix(asked_rows(&asker, "heap --view roots --type *", "text"), "error"));
        assert_false(
            g_str_has_prefix(asked_rows(&asker, "heap --view roots --object 7", "text"), "error"));
    }
}

static void the_top_may_be_an_object(void **state G_GNUC_UNUSED)
{
    g_auto(asker) asker = asker_begin(heap_of_text("Big:9000 -> Small"), false);
    assert_string_equal(asked_rows(&asker, "heap --view suspects", "sentence"),
                        "The root Big holds 9.0 KB (100% of the heap), mostly one Big.");
    assert_string_equal(asked_rows(&asker, "heap --view roots --type Big", "count bytes length"),
                        "1 9000 0");
}

static void what_holds_one_link_of_a_chain_does_not_contain_it(void **state G_GNUC_UNUSED)
{
    check(CACHE
          " -> Holder[] -> Holder -> Timer#0; Timer#0 -> Timer#a0; [local vars] -> Timer#a100",
          "Holder[] -> Holder#@ -> Timer#@; Timer#a@ -> Timer#a^ + State#@:1000; Timer#a^ -> "
          "Timer#a@; [local vars] -> Timer#@",
          100,
          "The static field Cache and a local variable together hold 102 KB (99% of the heap), "
          "mostly 100 State.");
}

static void far_roots_give_way_to_what_they_share(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> System.A -> System.B -> System.C -> System.D -> System.Provider; "
                "[local vars] -> System.Provider -> App!Quotes -> System.Map",
          "System.Map -> App!Quote#@:1000", 100,
          "A Provider that 2 roots share holds 100 KB (99% of the heap), mostly 100 Quote in a Map "
          "of a Quotes.");
}

static void a_waiting_task_is_named_by_its_method(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> System.List",
          "System.List -> System.Core!AsyncStateMachineBox<Void,Shop.Cart+<Load>d__8>#@ -> "
          "System.Byte[]#@:990",
          100,
          "The static field Cache holds 100 KB (100% of the heap), mostly 100 System.Byte[] held "
          "by 100 unfinished calls of Shop.Cart.Load in a List.");
}

static void one_large_string_contains_no_others(void **state G_GNUC_UNUSED)
{
    check(CACHE " -> System.Map -> System.String#big:9000", "System.Map -> System.String#@", 9,
          "The static field Cache holds 9.1 KB (100% of the heap), mostly 10 System.String.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_in_a_field),
        cmocka_unit_test(linked_lists),
        cmocka_unit_test(an_event_names_its_subscribers),
        cmocka_unit_test(roots_that_are_not_one_field),
        cmocka_unit_test(shared_memory_names_the_field),
        cmocka_unit_test(a_field_may_have_two),
        cmocka_unit_test(garbage_is_told_apart),
        cmocka_unit_test(nothing_may_stand_out),
        cmocka_unit_test(suspects_never_overlap),
        cmocka_unit_test(roots_in_odd_places),
        cmocka_unit_test(far_roots_give_way_to_what_they_share),
        cmocka_unit_test(a_waiting_task_is_named_by_its_method),
        cmocka_unit_test(one_large_string_contains_no_others),
        cmocka_unit_test(the_top_may_be_an_object),
        cmocka_unit_test(what_holds_one_link_of_a_chain_does_not_contain_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

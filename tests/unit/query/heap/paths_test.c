#include "asker.h"
#include "unit.h"

#define TREE "heap --view paths --as tree"

static const char SHARED[] = "[.NET Roots] -> [local vars] + [static vars]; [local vars] -> X:100;"
                             "[static vars] -> Cache -> Node -> X";

static void a_static_path_wins_over_a_shorter_local_one(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text(SHARED), true);
    assert_string_equal(
        asked_rows(&heap, TREE, "name inclusive"),
        "ROOT 120; [.NET Roots] 120; [static vars] 120; Cache 120; Node 110; X 100");
    assert_true(answer_fact(&heap, "bytes").number == 120);
    assert_string_equal(
        asked_rows(&heap, "heap --view paths --priority Node->-2000 --as callers --focus X",
                   "name"),
        "X; [local vars]; [.NET Roots]; ROOT");
    assert_string_equal(asked_rows(&heap, "heap --view referred-from --focus X",
                                   "name primary bytes references min_depth"),
                        "Node yes 100 1 4; [local vars] no - 1 2");
    assert_string_equal(
        asked_rows(&heap, "heap --view refs-to --focus [local vars]", "name primary references"),
        "X no 1");
}

static void priorities_see_the_module_and_either_spelling(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(
        heap_of_text("[.NET Roots] -> /v4.0.30319\\System.dll!System.Uri + App.dll!Far;"
                     "/v4.0.30319\\System.dll!System.Uri -> X; App.dll!Far -> App.dll!Near -> X"),
        false);
    const char *primary[][2] = {{"", "App.dll!Near"},
                                {"^System.Uri->0", "System.dll!System.Uri"},
                                {"System!Uri -> 0.5", "System.dll!System.Uri"},
                                {"*->0", "System.dll!System.Uri"},
                                {"Near->1;App!->-5", "System.dll!System.Uri"}};
    for (size_t i = 0; i < G_N_ELEMENTS(primary); i++) {
        g_autofree char *command = g_strdup_printf(
            "heap --view referred-from --focus X --top 1 --priority %s", primary[i][0]);
        assert_string_equal(asked_rows(&heap, command, "name"), primary[i][1]);
    }
}

static void frames_lack_the_usual_namespaces(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(
        heap_of_text("[.NET Roots] -> /x/Core.dll!System.Collections.Generic.List<System.Threading."
                     "Tasks.Task,System.String>:30 -> App.exe!FileSystem.Entry:20 -> System.Bare"),
        false);
    assert_string_equal(asked_rows(&heap, "stacks --top 3", "name"),
                        "Core!List<Tasks.Task,String>; App!FileSystem.Entry; System.Bare");
    assert_string_equal(
        asked_rows(&heap, "heap --view paths --as callees --focus App.exe!FileSystem.Entry",
                   "name"),
        "App!FileSystem.Entry; System.Bare");
    assert_string_equal(
        asked_rows(&heap, "heap --view refs-to --focus App!FileSystem.Entry", "name"),
        "System.Bare");
}

static void a_list_is_short_even_if_its_types_alternate(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text("[.NET Roots] -> N#1 -> N#2 -> N#3 -> A#1 -> B#1 "
                                                  "-> A#2 -> B#2 -> A#3 -> B#3 -> A#4 -> Z"),
                                     false);
    assert_string_equal(asked_rows(&heap, TREE, "name exclusive_count"),
                        "ROOT 0; [.NET Roots] 0; N 3; A 1; B 1; A 1; B 2; A 2; Z 1");
}

static void what_no_root_reaches_is_counted_apart(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(
        heap_of_text("[.NET Roots] -> Live:1; Tail:2; Head:40 -> Tail + Live; P:8 -> Q:16 -> P"),
        false);
    assert_string_equal(asked_rows(&heap, TREE, "name depth inclusive"),
                        "ROOT 0 67; [not reachable from roots] 1 66; Head 2 42; Tail 3 2; P 2 24; "
                        "Q 3 16; [.NET Roots] 1 1; Live 2 1");
    assert_true(g_str_has_prefix(heap.result->quality.notes.items[0], "66 bytes"));
    assert_string_equal(asked_rows(&heap, "heap --exclude not reachable", "name"), "Live");
    assert_string_equal(
        asked_rows(&heap, "heap --view referred-from --focus Head", "name bytes references"),
        "[not reachable from roots] 42 0");
    assert_string_equal(asked_rows(&heap, "heap --view refs-to --focus not reach", "name bytes"),
                        "Head 42; P 24");
}

static void a_sampled_heap_is_scaled_in_a_drill_too(void **state G_GNUC_UNUSED)
{
    struct heap_graph *graph = heap_of_text("[.NET Roots] -> Owner -> T[]#1:300 + T[]#2:200");
    graph->is_sampled = true;
    graph->types.items[2].multiplier = 8;
    g_auto(asker) heap = asker_begin(graph, false);
    assert_string_equal(
        asked_rows(&heap, "stacks --drill name=T[] --top 1", "name exclusive exclusive_count"),
        "T[] 4000 16");
    assert_true(heap.result->quality.is_estimated);
    assert_string_equal(asked_rows(&heap, "heap --fold []", "name bytes count"), "Owner 4010 17");
}

static void a_heap_has_no_time(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text(SHARED), false);
    assert_true(ask(&heap, "stacks --source heap"));
    for (size_t i = 0; i < heap.result->columns.count; i++)
        assert_false(g_strv_contains((const char *[]){"when", "first_ms", "last_ms", NULL},
                                     heap.result->columns.items[i].name));
    assert_int_equal(answer_fact(&heap, "duration_ms").kind, VALUE_NOT_RECORDED);
    assert_int_equal(heap.result->quality.broken_percent.kind, VALUE_UNDEFINED);
    const char *commands[] = {"stacks --from 1",
                              "stacks --source heap --thread 1",
                              "heap --view paths --sort first",
                              "heap --view paths --as callers",
                              "heap --view paths --priority X",
                              "heap --view paths --priority X->1e30",
                              "stacks --source cpu --priority X->1",
                              "heap --priority X->1",
                              "heap --view refs-to"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        assert_false(ask(&heap, commands[i]));
        assert_int_equal(heap.error->code, ERROR_USAGE);
    }
}

static void a_focus_without_a_holder_still_has_all_below_it(void **state G_GNUC_UNUSED)
{
    g_auto(asker) heap = asker_begin(heap_of_text("[.NET Roots] -> A -> B:5; Dead:7"), false);
    assert_string_equal(asked_rows(&heap, "heap --view referred-from --focus [.NET Roots]", "name"),
                        "");
    assert_int_equal(answer_fact(&heap, "focus_inclusive").number, 15);
    assert_true(ask(&heap, "heap --view referred-from --focus not reach"));
    assert_int_equal(answer_fact(&heap, "focus_inclusive").number, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_path_wins_over_a_shorter_local_one),
        cmocka_unit_test(priorities_see_the_module_and_either_spelling),
        cmocka_unit_test(frames_lack_the_usual_namespaces),
        cmocka_unit_test(a_list_is_short_even_if_its_types_alternate),
        cmocka_unit_test(what_no_root_reaches_is_counted_apart),
        cmocka_unit_test(a_sampled_heap_is_scaled_in_a_drill_too),
        cmocka_unit_test(a_heap_has_no_time),
        cmocka_unit_test(a_focus_without_a_holder_still_has_all_below_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

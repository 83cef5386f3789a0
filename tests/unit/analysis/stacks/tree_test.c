// The inverted tree, outlines, zoom and Find, on examples small enough to work out by hand.
#include "stack_builder.h"

#include "unit.h"

#define SAMPLES "M;A;B;C 60, M;A;B;D 20, M;A;E 5, M;F;G;H;C 9, M;F;G;H;I 2, M;J;K 4"

static void test_inverted(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("M;A;C 5, M;B;C 2, M;A 4");
    assert_rows(source, (struct settings){VIEW(VIEW_INVERTED)},
                "ROOT 11/0, .C 7/7, ..A 5/0, ...M 5/0, ..B 2/0, ...M 2/0, .A 4/4, ..M 4/0");
}

static void test_reverse_and_average(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("A 3, A 3, B 4, C 1");
    assert_rows(source, (struct settings){.view = {ORDER_AVERAGE}}, "B 4/4, A 6/6, C 1/1");
    assert_rows(source, (struct settings){.view = {ORDER_EXCLUSIVE, true, .top = 2}},
                "C 1/1, B 4/4");
    assert_rows(source, (struct settings){.kind = VIEW_TREE, .view = {ORDER_NAME, true}},
                "ROOT 11/0, .C 1/1, .B 4/4, .A 6/6");
}

static node_id node_of(const struct stack_source *source, const char *name)
{
    g_auto(outcome) got = outcome_of(source, (struct settings){VIEW(VIEW_TREE)});
    return outcome_row(&got, name)->node;
}

// A capital letter in `list` stands for the id of the first node of that name.
static void assert_outline(const char *list, const char *find, const char *expected)
{
    g_autoptr(stack_source) source = source_of(SAMPLES);
    g_autoptr(GString) open = g_string_new(NULL);
    for (; *list; list++) {
        node_text text = {*list};
        if (g_ascii_isupper(*list))
            node_id_spell(node_of(source, text), text);
        g_string_append(open, text);
    }
    g_auto(outcome) got =
        outcome_of(source, (struct settings){.open = open->str, .find = find, VIEW(VIEW_TREE)});
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 1; i < got.row_count; i++) {
        g_string_append(names, outcome_name(&got, i));
        if (got.rows[i].hidden_children > 0)
            g_string_append_printf(names, "%u", got.rows[i].hidden_children);
    }
    assert_string_equal(names->str, expected);
}

static void test_outline(void **state G_GNUC_UNUSED)
{
    assert_outline("", NULL, "MA2F1J1");
    assert_outline("hot", NULL, "MABCDEF1J1");
    assert_outline("all", NULL, "MABCDEFGHCIJK");
    assert_outline("A", NULL, "MAB2EF1J1");
    assert_outline("A*", NULL, "MABCDEF1J1");
    assert_outline("F", NULL, "MA2FGHCIJ1");
    assert_outline("B,no such id,zzzzzzzzzzzzzzzzzzzz,-,*", NULL, "MA2F1J1");
}

static void test_later_entries_win(void **state G_GNUC_UNUSED)
{
    assert_outline("hot,-B", NULL, "MAB2EF1J1");
    assert_outline("-B,hot", NULL, "MABCDEF1J1");
    assert_outline("F,-G", NULL, "MA2FG1J1");
    assert_outline("F,-G,-F,F", NULL, "MA2FGHCIJ1");
    assert_outline("all,-M", NULL, "M3");
}

static void test_find_opens_the_way(void **state G_GNUC_UNUSED)
{
    assert_outline("", "D;K", "MABCDEF1JK");
    assert_outline("", "B|C", "MAB2EFGHCIJ1");
    assert_outline("-F", "C", "MABCDEF1J1");
}

static void test_zoom(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of(SAMPLES);
    node_id node = node_of(source, "G");
    struct settings settings = {VIEW(VIEW_TREE)};
    settings.view.zoom = &node;
    settings.view.min_percent = 50;
    assert_rows(source, settings,
                "ROOT 100/0, .M 100/0, ..F 11/0, ...G 11/0, ....H 11/0, .....C 9/9");
    node++;
    g_auto(outcome) got = outcome_of(source, settings);
    assert_true(got.view.lacks_zoom);
    assert_int_equal(got.row_count, 5);
}

// Reversed, these stacks would be 25 million rows.
static void test_inverted_grows_only_where_it_is_shown(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_COUNT);
    stack_id stack = NO_ID;
    for (int i = 0; i < 7000; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i);
        stack = stack_table_push(&source->table, stack, build_frame(source, name));
        vector_push(&source->samples, (struct sample){0, i == 6999 ? 5000 : 1, stack});
    }
    struct settings settings = {VIEW(VIEW_INVERTED)};
    settings.view.min_percent = 0.05;
    g_auto(outcome) flame = outcome_of(source, settings);
    assert_int_equal(flame.row_count, 7001);
    g_auto(outcome) outline =
        outcome_of(source, (struct settings){.open = "hot", VIEW(VIEW_INVERTED)});
    assert_int_equal(outline.row_count, 14000);
    assert_true(draft_size(flame.draft) + draft_size(outline.draft) < 10000000);
}

static void test_a_watch_stops_the_work(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of(SAMPLES);
    g_auto(outcome) got = outcome_of(source, (struct settings){VIEW(VIEW_TREE)});
    struct watch watch = {.stop_us = 1};
    struct stack_view view;
    assert_false(
        stack_view_init(&view, got.draft, &(struct stack_view_options){.watch = &watch}, NULL));
    stack_view_deinit(&view);
    g_autoptr(stack_filter) filter = stack_filter_new();
    struct name_rules *rules = NULL;
    assert_false(name_rules_new(&source->table, filter, &watch, &rules, NULL));
}

static void test_kinds(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of(
        "a!f;GC;clr!WKS::gc_heap::mark;clr!f 1, Thread 1;GC_PAUSE;GCD;b!SVR::f;b!SVR::g 1");
    g_auto(outcome) got = outcome_of(source, (struct settings){"^a!|Thread->mixed;b!->collector"});
    static const char *const names[] = {"GC", "GC_PAUSE", "clr!WKS::gc_heap::mark", "collector",
                                        NULL};
    for (size_t i = 0; i < got.row_count; i++) {
        const struct label *label = &got.rules->labels.items[got.rows[i].label];
        assert_int_equal(label->is_gc, g_strv_contains(names, label->text));
        assert_int_equal(label->is_mixed, strcmp(label->text, "mixed") == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_inverted),
        cmocka_unit_test(test_reverse_and_average),
        cmocka_unit_test(test_outline),
        cmocka_unit_test(test_later_entries_win),
        cmocka_unit_test(test_find_opens_the_way),
        cmocka_unit_test(test_zoom),
        cmocka_unit_test(test_inverted_grows_only_where_it_is_shown),
        cmocka_unit_test(test_a_watch_stops_the_work),
        cmocka_unit_test(test_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

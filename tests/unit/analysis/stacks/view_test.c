// The views and their columns, on examples small enough to work out by hand.
#include "stack_builder.h"

#include "unit.h"

static void test_recursive_focus(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("Main;A;B;A;C 10, Main;A 4");
    assert_rows(source, (struct settings){0}, "C 10/10, A 14/4, Main 14/0, B 10/0");
    assert_rows(source, (struct settings){VIEW(VIEW_TREE)},
                "ROOT 14/0, .Main 14/0, ..A 14/4, ...B 10/0, ....A 10/0, .....C 10/10");
    assert_rows(source, (struct settings){.focus = "A", VIEW(VIEW_CALLER_CALLEE)},
                "<Main 9/4, <B 5/0, A 14/4, >B 5/0, >C 5/5");
    assert_rows(source, (struct settings){.focus = "A", VIEW(VIEW_CALLERS)},
                "A 14/4, .B 10/0, ..A 10/0, ...Main 10/0, ....ROOT 10/0, .Main 4/0, ..ROOT 4/0");
    assert_rows(source, (struct settings){.focus = "A", VIEW(VIEW_CALLEES)},
                "A 14/4, .C 10/10, .B 0/0");
}

static void test_fold_percent(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source =
        source_of("Main;A 50, Main;A;H 4, Main;B 39, Main;B;H 4, Main;C;H 3");
    assert_rows(source, (struct settings){.fold_percent = 5},
                "A 54/50, B 43/39, H 8/8, Main 100/3");
    g_auto(outcome) got = outcome_of(source, (struct settings){.fold_percent = 5});
    assert_near(outcome_row(&got, "Main")->folded.metric, 3);
    assert_near(outcome_row(&got, "Main")->folded.count, 1);
}

static void test_fold_percent_spares_broken_and_negative(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) broken = source_of("A 99, BROKEN;B 1");
    assert_rows(broken, (struct settings){.fold_percent = 5}, "A 99/99, BROKEN 1/1");
    g_autoptr(stack_source) negative = source_of("A -99, B 1");
    assert_rows(negative, (struct settings){.fold_percent = 5}, "A -99/-99, B 1/1");
    g_autoptr(stack_source) spread = source_of("A 1, B 1, C 1");
    assert_rows(spread, (struct settings){.fold_percent = 50}, "ROOT 3/3");
}

static void test_fold_column_leaves_out_merging(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("A;A 1, A;B 2, A;B;C 4");
    g_auto(outcome) got = outcome_of(source, (struct settings){.fold = "B"});
    assert_near(outcome_row(&got, "A")->exclusive.metric, 3);
    assert_near(outcome_row(&got, "A")->folded.metric, 2);
    assert_near(outcome_row(&got, "C")->folded.metric, 0);
}

static void test_order_and_limits(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("M;Z 5, M;A 5, M;N -20, M;B;C;D 1, M;B;C;E 0.5");
    struct settings tree = {VIEW(VIEW_TREE)};
    tree.view.top = 4;
    assert_rows(source, tree, "ROOT -8.5/0, .M -8.5/0, ..N -20/-20, ..Z 5/5");
    assert_rows(source, (struct settings){.view = {.order = ORDER_NAME, .top = 2}},
                "A 5/5, B 1.5/0");

    tree.view = (struct stack_view_options){.order = ORDER_INCLUSIVE, .min_percent = 50};
    assert_rows(source, tree, "ROOT -8.5/0, .M -8.5/0, ..N -20/-20, ..Z 5/5, ..A 5/5");
    g_auto(outcome) got = outcome_of(source, tree);
    assert_int_equal(outcome_row(&got, "M")->hidden_children, 1);
    assert_near(outcome_row(&got, "M")->hidden_metric, 1.5);
}

static void test_small_branches(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("A;X;F 3, A;Y;F 1, B;F 2, C;F 2, D;F 2");
    struct settings settings = {.focus = "F", VIEW(VIEW_TREE)};
    settings.view.min_percent = 90;
    assert_rows(source, settings, "ROOT 10/0");
    settings.view.shows_hot_path = true;
    assert_rows(source, settings, "ROOT 10/0, .A 4/0, ..X 3/0, ...F 3/3");

    settings.kind = VIEW_CALLERS;
    settings.view.shows_hot_path = false;
    settings.view.min_percent = 30;
    assert_rows(source, settings, "F 10/10, .X 3/0, ..A 3/0, ...ROOT 3/0");
    settings.view.min_percent = 0;
    settings.view.top = 2;
    g_auto(outcome) got = outcome_of(source, settings);
    assert_int_equal(outcome_row(&got, "F")->hidden_children, 4);
    assert_int_equal(outcome_row(&got, "X")->hidden_children, 1);
}

static struct stack_source *span_source(double duration_ms)
{
    struct stack_source *source = stack_source_new(UNIT_MS);
    source->metric_is_span = true;
    source->duration_ns = llround(duration_ms * NS_PER_MS);
    return source;
}

static void test_spans_are_spread_and_clipped(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = span_source(320);
    build_sample(source, 0, "A", 4.5, 13);
    g_auto(outcome) whole = outcome_of(source, (struct settings){0});
    assert_string_equal(whole.whens[0], "57______________________________");

    struct time_range range = {10e6, INFINITY};
    g_auto(outcome) part = outcome_of(source, (struct settings){.range = &range});
    struct totals totals = part.rows[0].inclusive;
    assert_near(totals.amount.metric, 7.5);
    assert_near(totals.amount.count, 1);
    assert_near(totals.first_ns, 10e6);
    assert_near(totals.last_ns, 17.5e6);
}

static void test_range_ends_are_inclusive(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_BYTES);
    const double times_ms[] = {9.9993, 9.9995, 15, 20.0005, 20.0007};
    for (size_t i = 0; i < G_N_ELEMENTS(times_ms); i++)
        build_sample(source, 0, "A", times_ms[i], 100);
    assert_rows(source, (struct settings){.range = &(struct time_range){10e6, 20e6}}, "A 300/300");
    assert_rows(source, (struct settings){.range = &(struct time_range){15e6, 15e6}}, "A 100/100");
}

static void test_when_characters(void **state G_GNUC_UNUSED)
{
    // Each ratio is made of ten samples, which stay within their bucket of 10 ms.
    const double ratios[] = {0, 0.0009, 0.001, 0.01, 0.99, 1, 3.49, 3.5, -0.01, -2.49, -2.5};
    g_autoptr(stack_source) source = span_source(320);
    for (int i = 0; i < (int)G_N_ELEMENTS(ratios); i++) {
        for (int sample = 0; sample < 10; sample++)
            build_sample(source, 0, "A", 10.0 * i, ratios[i]);
    }
    g_auto(outcome) got = outcome_of(source, (struct settings){0});
    assert_string_equal(got.whens[0], "_.o09AY*ay@_____________________");
}

static void test_when_scales_to_the_data(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = source_of("A 1000, B 250, A 50");
    source->duration_ns = 32LL * NS_PER_MS;
    g_auto(outcome) got = outcome_of(source, (struct settings){0});
    assert_string_equal(outcome_when(&got, "A"), "K_1_____________________________");
    assert_string_equal(outcome_when(&got, "B"), "_5______________________________");
}

static void test_when_is_weighted_under_recursion(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = span_source(320);
    build_sample(source, 0, "Main;A;B;A;C", 0, 30);
    g_auto(outcome) got =
        outcome_of(source, (struct settings){.focus = "A", VIEW(VIEW_CALLER_CALLEE)});
    assert_string_equal(outcome_when(&got, "Main"), "555_____________________________");
    assert_string_equal(outcome_when(&got, "A"), "AAA_____________________________");
}

static void test_quality_is_before_grouping(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source =
        source_of("BROKEN;a!f 10, a!?;a!f 30, a!f;a!? 20, a!?;CPU_TIME 40, BROKEN;x!? 900");
    g_auto(outcome) got =
        outcome_of(source, (struct settings){"a!|BROKEN->G", .fold = "CPU", .exclude = "x!"});
    assert_near(got.profile->broken_percent, 10);
    assert_near(got.profile->unnamed_percent, 60);
}

static void test_threads_share_stacks(void **state G_GNUC_UNUSED)
{
    g_autoptr(stack_source) source = stack_source_new(UNIT_COUNT);
    stack_id shared = build_stack(source, "A;B;C;D;E;F;G;H");
    for (thread_id thread = 0; thread < 100; thread++) {
        g_autofree char *root = g_strdup_printf("Process;Thread %u", thread);
        build_root(source, thread, root);
        vector_push(&source->samples, (struct sample){0, 1, shared, thread});
    }
    g_auto(outcome) got =
        outcome_of(source, (struct settings){.focus = "A", VIEW(VIEW_CALLER_CALLEE)});
    assert_int_equal(got.row_count, 102);
    assert_true(got.profile->paths.count <= source->table.stacks.count + 2);
}

// Main;A;B;A;B;... with a sample at every depth, and then 90,000 leaves at the bottom.
static void test_deep_and_wide(void **state G_GNUC_UNUSED)
{
    enum {
        DEPTH = 10000,
        FAN = 300,
        TOTAL = DEPTH + FAN * FAN
    };
    g_autoptr(stack_source) source = stack_source_new(UNIT_COUNT);
    build_root(source, 0, "Process;Thread");
    source->duration_ns = WHEN_BUCKETS;
    frame_id frames[FAN], pair[] = {build_frame(source, "A"), build_frame(source, "B")};
    stack_id stack = build_stack(source, "Main");
    for (int i = 0; i < DEPTH; i++) {
        stack = stack_table_push(&source->table, stack, pair[i % 2]);
        vector_push(&source->samples, (struct sample){0, 1, stack});
    }
    for (int i = 0; i < FAN; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i);
        frames[i] = build_frame(source, name);
    }
    for (int i = 0; i < FAN; i++) {
        stack_id middle = stack_table_push(&source->table, stack, frames[i]);
        for (int k = 0; k < FAN; k++)
            vector_push(&source->samples,
                        (struct sample){k < FAN / 2 ? 5 : 29, 1,
                                        stack_table_push(&source->table, middle, frames[k])});
    }
    const size_t row_counts[] = {
        [VIEW_BY_NAME] = FAN + 5,       [VIEW_TREE] = TOTAL + 4,  [VIEW_CALLERS] = DEPTH * 3 - 1,
        [VIEW_CALLEES] = FAN * FAN + 2, [VIEW_CALLER_CALLEE] = 4,
    };
    for (enum stack_view_kind kind = 0; kind < G_N_ELEMENTS(row_counts); kind++) {
        if (kind == VIEW_INVERTED)
            continue; // it has 900 million rows
        g_auto(outcome) got = outcome_of(source, (struct settings){.focus = "A", VIEW(kind)});
        assert_near(outcome_row(&got, "A")->inclusive.amount.metric, TOTAL);
        assert_int_equal(got.row_count, row_counts[kind]);
        assert_string_equal(outcome_when(&got, "A"), "4____K_______________________K__");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recursive_focus),
        cmocka_unit_test(test_fold_percent),
        cmocka_unit_test(test_fold_percent_spares_broken_and_negative),
        cmocka_unit_test(test_fold_column_leaves_out_merging),
        cmocka_unit_test(test_order_and_limits),
        cmocka_unit_test(test_small_branches),
        cmocka_unit_test(test_spans_are_spread_and_clipped),
        cmocka_unit_test(test_range_ends_are_inclusive),
        cmocka_unit_test(test_when_characters),
        cmocka_unit_test(test_when_scales_to_the_data),
        cmocka_unit_test(test_when_is_weighted_under_recursion),
        cmocka_unit_test(test_quality_is_before_grouping),
        cmocka_unit_test(test_threads_share_stacks),
        cmocka_unit_test(test_deep_and_wide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

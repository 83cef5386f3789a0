#include "answers.h"

#include "unit.h"

enum {
    MAIN = 1
};

// Collection N begins at N seconds and pauses for N ms. Each tenth is an induced one of
// generation 2.
static void hundred_add(struct gc_builder *b)
{
    for (uint32_t n = 1; n <= 100; n++) {
        struct built_gc gc = {n,
                              n % 10 ? 0 : 2,
                              BLOCKING,
                              n % 10 ? ALLOC_SMALL : INDUCED,
                              .conditions = n % 10 == 0,
                              .sizes = {{1000}}};
        build_blocking_gc(gc_at(b, n * 1000, MAIN), &gc, n);
    }
}

static void generations_have_percentiles(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    hundred_add(&b);
    g_autoptr(result) found = gc_answer(&b, "");
    const struct result *rollup = part(found, "generations");
    assert_number(cell(rollup, 0, "count"), 90);
    assert_int_equal(cell(rollup, 1, "p50_pause_ms").kind, VALUE_UNDEFINED);
    assert_number(cell(rollup, 2, "induced"), 10);
    assert_number(cell(rollup, 2, "p50_pause_ms"), 50);
    assert_number(cell(rollup, 2, "p95_pause_ms"), 100);
    assert_number(cell(rollup, 2, "allocated_mb_per_pause_ms"), 0.01 / 550);
    assert_number(cell(rollup, 3, "mean_pause_ms"), 50.5);
    assert_number(cell(rollup, 3, "p95_pause_ms"), 95);
    assert_number(cell(rollup, 3, "p99_pause_ms"), 99);
    assert_number(fact(found, "pause_percent"), 100.0 * 5050 / 100100);
    assert_number(fact(found, "allocated_bytes"), 99000);
    assert_string_equal(fact(found, "allocation_basis").text, "lower bound");
    assert_false(found->quality.is_estimated);
    assert_string_equal(cell(part(found, "reasons"), 1, "reason").text, "Induced");
    assert_number(cell(part(found, "conditions"), 0, "count"), 10);
    assert_string_equal(cell(found, 9, "conditions").text, "induced");
}

static void filters_choose_collections(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    hundred_add(&b);
    g_autoptr(result) range = gc_answer(&b, "from=10001 to=13001");
    assert_number(fact(range, "total_pause_ms"), 11 + 12 + 13);
    assert_number(fact(range, "duration_ms"), 3000);
    g_autoptr(result) slow = gc_answer(&b, "generation=2 min-pause=80 sort=pause_ms top=1");
    assert_number(fact(slow, "count"), 3);
    assert_number(cell(slow, 0, "number"), 100);
    assert_int_equal(slow->hidden_count, 2);
}

static void processes_stay_apart(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    for (int pid = 7; pid <= 8; pid++) {
        b.base.pid = pid;
        build_blocking_gc(gc_at(&b, 10 + pid, pid), &(struct built_gc){1}, pid);
    }
    g_autoptr(result) both = gc_answer(&b, "");
    assert_number(fact(both, "total_pause_ms"), 15);
    assert_int_equal(fact(both, "pause_percent").kind, VALUE_UNDEFINED);
    assert_number(cell(part(both, "processes"), 0, "pid"), 8);
    g_autoptr(result) one = gc_answer(&b, "process=7");
    assert_number(fact(one, "total_pause_ms"), 7);
}

static void a_server_sums_its_heaps_however_many(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, .heaps = 4, .sizes = {{100}, {0}, {0}, {300, 300}}};
    build_blocking_gc(gc_at(&b, 10, MAIN), &gc, 1);
    gc = (struct built_gc){2, .heaps = 2, .sizes = {{100}, {0}, {0}, {650, 650}}};
    build_blocking_gc(gc_at(&b, 20, MAIN), &gc, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 1, "gen0_allocated_bytes"), 200);
    assert_number(cell(found, 1, "loh_allocated_bytes"), 100);
    const struct result *changes = part(found, "heap_count_changes");
    assert_int_equal(changes->row_count, 1);
    assert_number(cell(changes, 0, "heaps_before"), 4);
    assert_number(cell(changes, 0, "heaps"), 2);
}

static void one_heap_may_report_the_free_space_of_another(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    const struct built_sizes free_only[BUILT_GENERATIONS] = {
        [2] = {.free_before = 200, .free_after = 250},
        [3] = {.free_before = 100, .free_after = 100},
    };
    struct built_gc gc = {1, 2, .heaps = 2, .first_heap = free_only,
                          .sizes = {[2] = {1000, 1000, 0, 600}, [3] = {500, 500}}};
    build_blocking_gc(gc_at(&b, 10, MAIN), &gc, 1);
    build_blocking_gc(gc_at(&b, 20, MAIN), &(struct built_gc){2, .sizes = {[3] = {700}}}, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "gen2_fragmentation_percent"), 25);
    assert_number(cell(found, 0, "gen2_survival_percent"), 75);
    assert_number(cell(found, 1, "loh_allocated_bytes"), 300);
}

static void a_spent_budget_may_be_reported_as_a_condition(void **state G_GNUC_UNUSED)
{
    enum {
        LOW_CARD_EFFICIENCY = 1 << 5,
        GEN2_BUDGET = 1 << 11
    };
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 1, .conditions = LOW_CARD_EFFICIENCY, .is_raised = true};
    build_blocking_gc(gc_at(&b, 10, MAIN), &gc, 1);
    gc =
        (struct built_gc){2, 2, .conditions = LOW_CARD_EFFICIENCY | GEN2_BUDGET, .is_raised = true};
    build_blocking_gc(gc_at(&b, 20, MAIN), &gc, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "budget_generation"), 0);
    assert_number(cell(found, 1, "budget_generation"), 2);
    assert_string_equal(cell(found, 1, "conditions").text, "low card efficiency; gen 2 budget");
}

static void ticks_stand_in_for_sizes_and_count_once(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 100000, "A", 0, 0);
    build_tick(&b, LARGE_HEAP, 400000, "B", 0, 0);
    build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){41}, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "allocated_bytes"), 500000);
    assert_string_equal(cell(found, 0, "allocation_basis").text, "estimated");
    assert_true(has_note(found, "estimated"));
    assert_true(found->quality.is_estimated);
}

static void finalized_objects_are_counted_by_type(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){1}, 1);
    build_finalized(&b, 0x20, NULL);
    build_finalized(&b, 0x10, "Handle");
    build_finalized(&b, 0x10, "Handle");
    g_autoptr(result) found = gc_answer(&b, "view=finalized");
    assert_string_equal(cell(found, 0, "name").text, "Handle");
    assert_number(cell(found, 0, "count"), 2);
    assert_not_recorded(cell(found, 1, "name"));
    assert_true(has_note(found, "0x1080000"));
    assert_non_null(found->columns.items[result_column(found, "type_id")].title);
}

static void no_collection_differs_from_none_recorded(void **state G_GNUC_UNUSED)
{
    for (int is_recorded = 0; is_recorded < 2; is_recorded++) {
        g_auto(gc_builder) b =
            gc_builder_begin(8, (const char *[]){"Perfglass.Recorded", is_recorded ? "gc" : "jit"});
        build_module(&b.base);
        build_method(&b.base, METHOD_LOAD, 0x1000, "T", "Main");
        g_autoptr(result) found = gc_answer(&b, "");
        assert_int_equal(found->quality.not_recorded == NULL, is_recorded);
        assert_int_equal(fact(found, "count").kind,
                         is_recorded ? VALUE_INTEGER : VALUE_NOT_RECORDED);
        assert_not_recorded(fact(found, "finalized_types"));
    }
}

static void a_skipped_number_without_loss_costs_no_collection(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){1}, 1);
    build_blocking_gc(gc_at(&b, 20, MAIN), &(struct built_gc){3}, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(fact(found, "count"), 2);
    assert_number(fact(found, "missing"), 1);
    assert_not_recorded(cell(found, 1, "interval_ms"));
    assert_not_recorded(cell(found, 1, "since_ms"));
    assert_number(cell(found, 1, "until_ms"), 20.3);
    g_autoptr(result) before = gc_answer(&b, "to=5");
    g_autoptr(result) within = gc_answer(&b, "from=14 to=15");
    g_autoptr(result) after = gc_answer(&b, "from=20");
    assert_number(fact(before, "missing"), 0);
    assert_number(fact(within, "missing"), 1);
    assert_number(fact(after, "missing"), 0);
}

static void a_process_without_a_runtime_is_not_recorded(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, (const char *[]){"Perfglass.Recorded", "gc"});
    build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){1}, 1);
    b.base.pid = 8;
    build_moment(gc_at(&b, 10, 8), CPU_SAMPLE);
    g_autoptr(result) found = gc_answer(&b, "process=8");
    assert_not_recorded(fact(found, "count"));
    assert_non_null(strstr(found->quality.not_recorded, "No .NET runtime"));
}

static void advice_names_the_heap_that_was_filled(void **state G_GNUC_UNUSED)
{
    for (int is_pinned = 0; is_pinned < 2; is_pinned++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        struct built_gc gc = {1, 2, BLOCKING, ALLOC_LARGE,
                              .sizes = {[3] = {500}, [4] = {is_pinned ? 900 : 100}}};
        build_blocking_gc(gc_at(&b, 10, MAIN), &gc, 1);
        gc.number++;
        build_blocking_gc(gc_at(&b, 20, MAIN), &gc, 1);
        g_autoptr(result) found = gc_answer(&b, "");
        assert_int_equal(has_note(found, "Pinned objects triggered 2 of 2"), is_pinned);
        assert_int_equal(has_note(found, "--focus LargeObject"), !is_pinned);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generations_have_percentiles),
        cmocka_unit_test(filters_choose_collections),
        cmocka_unit_test(processes_stay_apart),
        cmocka_unit_test(a_server_sums_its_heaps_however_many),
        cmocka_unit_test(one_heap_may_report_the_free_space_of_another),
        cmocka_unit_test(a_spent_budget_may_be_reported_as_a_condition),
        cmocka_unit_test(ticks_stand_in_for_sizes_and_count_once),
        cmocka_unit_test(finalized_objects_are_counted_by_type),
        cmocka_unit_test(no_collection_differs_from_none_recorded),
        cmocka_unit_test(a_skipped_number_without_loss_costs_no_collection),
        cmocka_unit_test(a_process_without_a_runtime_is_not_recorded),
        cmocka_unit_test(advice_names_the_heap_that_was_filled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

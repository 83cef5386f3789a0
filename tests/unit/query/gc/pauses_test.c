// The first two tests are the worked examples of PerfView's figures.
#include "answers.h"

#include "unit.h"

enum {
    MAIN = 1,
    COLLECTOR,
    SAMPLER
};

static void suspension_begin(struct gc_builder *b, double ms, double suspended_ms, uint64_t tid,
                             enum built_suspension why, uint32_t last_number)
{
    build_suspend(gc_at(b, ms, tid), why, last_number);
    build_moment(gc_at(b, suspended_ms, tid), GC_SUSPENDED);
}

static void restart(struct gc_builder *b, double ms, uint64_t tid)
{
    build_moment(gc_at(b, ms, tid), GC_RESTARTED);
}

static void gc_end(struct gc_builder *b, double ms, uint64_t tid, const struct built_gc *gc)
{
    build_gc_history(gc_at(b, ms, tid), gc);
    build_gc_stop(b, gc);
}

// Begins at 200 ms, and ends its first pause at 201.
static void background_begin(struct gc_builder *b, const struct built_gc *gc)
{
    suspension_begin(b, 200, 200.1, MAIN, FOR_COLLECTION, gc->number - 1);
    build_gc_start(gc_at(b, 200.2, MAIN), gc);
    restart(b, 201, MAIN);
}

// A final pause from 240 to 242 ms, and the end at 260.
static void background_end(struct gc_builder *b, const struct built_gc *gc)
{
    suspension_begin(b, 240, 240.3, COLLECTOR, FOR_PREPARATION, gc->number);
    restart(b, 242, COLLECTOR);
    gc_end(b, 260, COLLECTOR, gc);
}

static void blocking_collection(void **state G_GNUC_UNUSED)
{
    for (uint32_t pointer_size = 4; pointer_size <= 8; pointer_size += 4) {
        g_auto(gc_builder) b = gc_builder_begin(pointer_size, NULL);
        build_blocking_gc(gc_at(&b, 59.2, MAIN), &(struct built_gc){1}, 1);
        struct built_gc gc = {2, .sizes = {{8000000, 0, 0, 2000000}, {1000000, 4000000, 1000000}}};
        build_blocking_gc(gc_at(&b, 100, MAIN), &gc, 4.5);
        g_autoptr(result) found = gc_answer(&b, "");
        assert_number(cell(found, 1, "start_ms"), 100);
        assert_number(cell(found, 1, "suspend_ms"), 0.2);
        assert_number(cell(found, 1, "pause_ms"), 4.5);
        assert_number(cell(found, 1, "duration_ms"), 4);
        assert_number(cell(found, 1, "pause_percent"), 100 * 4.5 / 44.5);
        assert_number(cell(found, 1, "gen0_allocation_mb_per_s"), 200);
        assert_number(cell(found, 1, "peak_bytes"), 9e6);
        assert_number(cell(found, 1, "heap_after_bytes"), 4e6);
        assert_number(cell(found, 1, "promoted_bytes"), 2e6);
        assert_number(cell(found, 1, "gen0_survival_percent"), 25);
        assert_int_equal(cell(found, 1, "gen1_survival_percent").kind, VALUE_UNDEFINED);
        assert_number(cell(found, 1, "gen1_fragmentation_percent"), 25);
        assert_not_recorded(cell(found, 1, "cpu_ms"));
        assert_not_recorded(cell(found, 0, "allocated_bytes"));
    }
}

static void background_collection(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND};
    background_begin(&b, &gc);
    background_end(&b, &gc);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_string_equal(cell(found, 0, "kind").text, "background");
    assert_number(cell(found, 0, "pause_ms"), 3);
    assert_number(cell(found, 0, "suspend_ms"), 0.4);
    assert_number(cell(found, 0, "final_pause_ms"), 2);
    assert_number(cell(found, 0, "duration_ms"), 59.8);
}

static void collections_within_a_background_one_are_rows_of_their_own(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND, .sizes = {{10}}}, ahead = {2, 1};
    suspension_begin(&b, 200, 200.1, MAIN, FOR_COLLECTION, 0);
    build_gc_start(gc_at(&b, 200.2, MAIN), &gc);
    build_gc_start(gc_at(&b, 200.5, MAIN), &ahead);
    gc_end(&b, 205, MAIN, &ahead);
    restart(&b, 206, MAIN);
    build_blocking_gc(gc_at(&b, 220, MAIN), &(struct built_gc){3, 0, FOREGROUND, .sizes = {{70}}},
                      7);
    background_end(&b, &gc);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "pause_ms"), 2.1);
    assert_number(cell(found, 0, "peak_bytes"), 70);
    assert_number(cell(found, 1, "pause_ms"), 5.5);
    assert_number(cell(found, 1, "suspend_ms"), 0);
    assert_number(cell(found, 2, "pause_ms"), 7);
    assert_number(fact(found, "other_pause_ms"), 0.4);
}

static void a_full_collection_may_follow_in_the_same_suspension(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc first = {1, 1}, full = {2, 2, BLOCKING, PROVISIONAL_FULL};
    suspension_begin(&b, 10, 11, MAIN, FOR_COLLECTION, 0);
    build_gc_start(&b, &first);
    gc_end(&b, 14, MAIN, &first);
    build_gc_start(gc_at(&b, 15, MAIN), &full);
    gc_end(&b, 34, MAIN, &full);
    restart(&b, 35, MAIN);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "pause_ms"), 5);
    assert_number(cell(found, 1, "pause_ms"), 20);
}

static void an_announced_background_collection_may_block(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    suspension_begin(&b, 10, 11, MAIN, FOR_COLLECTION, 0);
    build_gc_start(gc_at(&b, 12, COLLECTOR), &(struct built_gc){1, 2, BACKGROUND});
    struct built_gc gc = {1, 2, BLOCKING, .sizes = {{5}}};
    build_gc_history(gc_at(&b, 28, COLLECTOR), &gc);
    build_gc_stop(gc_at(&b, 29, MAIN), &gc);
    restart(&b, 30, MAIN);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_string_equal(cell(found, 0, "kind").text, "blocking");
    assert_number(cell(found, 0, "pause_ms"), 20);
    assert_number(cell(found, 0, "peak_bytes"), 5);
}

static void overlapping_suspensions_count_once(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND}, young = {2, 0, FOREGROUND};
    background_begin(&b, &gc);
    suspension_begin(&b, 241, 242.5, MAIN, FOR_COLLECTION, 1);
    build_gc_start(&b, &young);
    gc_end(&b, 244, MAIN, &young);
    restart(&b, 245, MAIN);
    background_end(&b, &gc);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "pause_ms"), 3);
    assert_number(cell(found, 1, "start_ms"), 242);
    assert_number(cell(found, 1, "suspend_ms"), 0.5);
    assert_number(fact(found, "total_pause_ms"), 1 + 5);
}

static void the_samplers_suspensions_are_no_pauses(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    suspension_begin(&b, 9, 10.1, SAMPLER, FOR_SAMPLER, UINT32_MAX);
    restart(&b, 11, SAMPLER);
    build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){1}, 5);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "suspend_ms"), 0.2);
    assert_number(fact(found, "total_pause_ms"), 5);
    assert_number(fact(found, "other_pause_ms"), 0);
}

static void sizes_beside_a_background_collection_are_no_measure(void **state G_GNUC_UNUSED)
{
    for (int has_ticks = 0; has_ticks < 2; has_ticks++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        struct built_gc gc = {1, 2, BACKGROUND, .sizes = {{50, 30}}};
        background_begin(&b, &gc);
        background_end(&b, &gc);
        if (has_ticks)
            build_tick(gc_at(&b, 270, MAIN), SMALL_HEAP, 90, "A", 0, 0);
        build_blocking_gc(gc_at(&b, 300, MAIN), &(struct built_gc){2, .sizes = {{100}}}, 1);
        g_autoptr(result) found = gc_answer(&b, "");
        assert_number(cell(found, 1, "allocated_bytes"), has_ticks ? 90 : 70);
        assert_string_equal(cell(found, 1, "allocation_basis").text,
                            has_ticks ? "estimated" : "lower bound");
    }
}

static void allocation_is_counted_between_since_and_until(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {2, 2, BACKGROUND};
    build_blocking_gc(gc_at(&b, 100, MAIN), &(struct built_gc){1}, 1);
    build_tick(gc_at(&b, 150, MAIN), SMALL_HEAP, 1, "A", 0, 0);
    background_begin(&b, &gc);
    build_tick(gc_at(&b, 210, MAIN), SMALL_HEAP, 2, "A", 0, 0);
    build_blocking_gc(gc_at(&b, 220, MAIN), &(struct built_gc){3, 0, FOREGROUND}, 7);
    build_tick(gc_at(&b, 230, MAIN), SMALL_HEAP, 4, "A", 0, 0);
    background_end(&b, &gc);
    build_tick(gc_at(&b, 270, MAIN), SMALL_HEAP, 8, "A", 0, 0);
    build_blocking_gc(gc_at(&b, 300, MAIN), &(struct built_gc){4}, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 1, "since_ms"), 226.8);
    assert_number(cell(found, 1, "until_ms"), 260);
    assert_number(cell(found, 1, "allocated_bytes"), 4);
    assert_number(cell(found, 2, "since_ms"), 100.8);
    assert_number(cell(found, 2, "until_ms"), 220.3);
    assert_number(cell(found, 3, "since_ms"), 260);
    assert_number(cell(found, 3, "until_ms"), 300.3);
    assert_number(cell(found, 3, "allocated_bytes"), 8);
}

static void cpu_time_is_that_of_the_collecting_threads(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND};
    background_begin(&b, &gc);
    build_moment(gc_at(&b, 200.5, COLLECTOR), GC_BACKGROUND_START);
    for (int ms = 210; ms < 213; ms++) {
        build_moment(gc_at(&b, ms, MAIN), CPU_SAMPLE);
        build_moment(gc_at(&b, ms, COLLECTOR), CPU_SAMPLE);
    }
    background_end(&b, &gc);
    build_moment(gc_at(&b, 301, SAMPLER), CPU_SAMPLE);
    build_blocking_gc(gc_at(&b, 300, MAIN), &(struct built_gc){2}, 5);
    build_moment(gc_at(&b, 302, MAIN), CPU_SAMPLE);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 0, "cpu_ms"), 3);
    assert_number(cell(found, 1, "cpu_ms"), 1);
    assert_number(cell(found, 1, "cpu_percent"), 50);
    assert_number(fact(found, "cpu_percent"), 50);
}

static void waits_are_known_only_with_the_private_provider(void **state G_GNUC_UNUSED)
{
    for (int is_on = 0; is_on < 2; is_on++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        struct built_gc gc = {1, 2, BACKGROUND};
        background_begin(&b, &gc);
        if (is_on) {
            build_wait(gc_at(&b, 243, MAIN), GC_WAIT_START, 10);
            build_wait(gc_at(&b, 258, MAIN), GC_WAIT_STOP, 10);
        }
        background_end(&b, &gc);
        g_autoptr(result) found = gc_answer(&b, "view=waits");
        if (is_on) {
            assert_number(cell(found, 0, "wait_ms"), 15);
            assert_string_equal(cell(found, 0, "reason").text, "AllocDuringSweep");
        } else {
            assert_not_recorded(fact(found, "waits"));
            assert_non_null(found->quality.not_recorded);
        }
    }
}

static void shares_are_of_what_lies_within_the_range(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND};
    background_begin(&b, &gc);
    build_moment(gc_at(&b, 200.5, COLLECTOR), GC_BACKGROUND_START);
    for (int ms = 202; ms < 240; ms++)
        build_moment(gc_at(&b, ms, COLLECTOR), CPU_SAMPLE);
    background_end(&b, &gc);
    build_moment(gc_at(&b, 202, MAIN), CPU_SAMPLE);
    build_blocking_gc(gc_at(&b, 300, MAIN), &(struct built_gc){2}, 50);
    build_moment(gc_at(&b, 310, MAIN), CPU_SAMPLE);
    build_moment(gc_at(&b, 360, MAIN), CPU_SAMPLE);
    static const struct {
        const char *arguments;
        double count, pause_percent, cpu_percent;
    } cases[] = {
        {"from=198 to=202", 1, 25, 50},
        {"from=231 to=241", 0, 10, 100},
        {"from=305 to=315", 0, 100, 100},
        {"from=260 to=360", 1, 50, 50},
        {"from=260 to=360 generation=2", 0, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(result) found = gc_answer(&b, cases[i].arguments);
        const struct result *processes = part(found, "processes");
        assert_number(fact(found, "count"), cases[i].count);
        assert_number(fact(found, "pause_percent"), cases[i].pause_percent);
        assert_number(fact(found, "cpu_percent"), cases[i].cpu_percent);
        assert_number(cell(processes, 0, "pause_percent"), cases[i].pause_percent);
        assert_number(cell(processes, 0, "cpu_percent"), cases[i].cpu_percent);
    }
}

static void a_pause_that_never_ends_is_reported(void **state G_GNUC_UNUSED)
{
    for (int has_stopped = 0; has_stopped < 2; has_stopped++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        build_blocking_gc(gc_at(&b, 10, MAIN), &(struct built_gc){1}, 10);
        build_suspend(gc_at(&b, 100, MAIN), has_stopped ? FOR_PREPARATION : FOR_COLLECTION, 1);
        if (has_stopped)
            build_moment(gc_at(&b, 101, MAIN), GC_SUSPENDED);
        build_moment(gc_at(&b, 1000, SAMPLER), CPU_SAMPLE);
        g_autoptr(result) found = gc_answer(&b, "");
        assert_number(fact(found, "unfinished_pause_ms"), 900);
        assert_number(fact(found, "total_pause_ms"), 10);
        assert_number(fact(found, "pause_percent"), 91);
        assert_true(has_note(found, has_stopped ? "All its threads" : "Not all its threads"));
        g_autoptr(result) earlier = gc_answer(&b, "to=50");
        assert_number(fact(earlier, "unfinished_pause_ms"), 0);
        assert_false(has_note(earlier, "into a GC pause"));
    }
}

static void a_trace_that_ends_just_within_a_pause_is_no_alarm(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    suspension_begin(&b, 100, 101, MAIN, FOR_COLLECTION, 0);
    build_gc_start(gc_at(&b, 103, MAIN), &(struct built_gc){1});
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(fact(found, "unfinished_pause_ms"), 3);
    assert_false(has_note(found, "into a GC pause"));
}

static void a_pause_whose_end_was_lost_is_not_held_for_stuck(void **state G_GNUC_UNUSED)
{
    for (int has_later_pause = 0; has_later_pause < 2; has_later_pause++) {
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        suspension_begin(&b, 100, 101, COLLECTOR, FOR_PREPARATION, 0);
        restart(&b, 102, COLLECTOR);
        b.events.items[b.events.count - 1].is_lost = true;
        build_moment(gc_at(&b, 1000, COLLECTOR), CPU_SAMPLE);
        if (has_later_pause)
            build_blocking_gc(gc_at(&b, 200, MAIN), &(struct built_gc){1}, 10);
        g_autoptr(result) found = gc_answer(&b, "");
        assert_number(fact(found, "unfinished_pause_ms"), has_later_pause ? 0 : 900);
        assert_number(fact(found, "pause_percent"), has_later_pause ? 1 : 0);
        assert_int_equal(has_note(found, "uncertain"), !has_later_pause);
    }
}

static void more_survivors_than_objects_give_no_rate(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND,
                          .sizes = {[2] = {100, 300, 0, 300}, [3] = {100, 100, 0, 100}}};
    background_begin(&b, &gc);
    background_end(&b, &gc);
    build_blocking_gc(gc_at(&b, 300, MAIN), &(struct built_gc){2, .sizes = {{100, 0, 0, 101}}}, 1);
    g_autoptr(result) found = gc_answer(&b, "");
    assert_number(cell(found, 1, "gen0_survival_percent"), 100);
    assert_int_equal(cell(found, 0, "gen2_survival_percent").kind, VALUE_UNDEFINED);
    assert_number(cell(found, 0, "loh_survival_percent"), 100);
}

static struct value bucket(const struct result *timeline, size_t row, size_t index)
{
    return cell(timeline, row, "values").group->items[index];
}

static void the_timeline_has_each_pause_where_it_lay(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&b, 175, MAIN), &(struct built_gc){1, .sizes = {{900, 300}}}, 10);
    struct built_gc gc = {2, 2, BACKGROUND, .sizes = {{500, 100}}};
    background_begin(&b, &gc);
    background_end(&b, &gc);

    g_autoptr(result) found =
        view_answer(&b, "timeline", "track=gc track=heap from=140 to=260 buckets=6");
    static const double young[] = {0, 25, 25, 0, 0, 0}, old[] = {0, 0, 0, 5, 0, 10},
                        heap[] = {0, 900, 900, 500, 500, 500};
    assert_int_equal(bucket(found, 3, 0).kind, VALUE_UNDEFINED);
    for (size_t i = 1; i < G_N_ELEMENTS(young); i++) {
        assert_number(bucket(found, 0, i), young[i]);
        assert_number(bucket(found, 2, i), old[i]);
        assert_number(bucket(found, 3, i), heap[i]);
    }
    assert_number(cell(found, 2, "total"), 3);
}

static void the_heap_rises_from_one_collection_to_the_next(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&b, 90, MAIN), &(struct built_gc){1, .sizes = {{900, 300}}}, 10);
    build_blocking_gc(gc_at(&b, 1100, MAIN), &(struct built_gc){2, .sizes = {{1300, 200}}}, 10);
    build_moment(gc_at(&b, 1450, MAIN), CPU_SAMPLE);

    g_autoptr(result) found = view_answer(&b, "timeline", "track=heap from=0 to=2000 buckets=8");
    static const double heap[] = {900, 700, 950, 1200, 1300, 200};
    for (size_t i = 0; i < G_N_ELEMENTS(heap); i++)
        assert_number(bucket(found, 0, i), heap[i]);
    assert_int_equal(bucket(found, 0, G_N_ELEMENTS(heap)).kind, VALUE_UNDEFINED);
    g_autoptr(result) between = view_answer(&b, "timeline", "track=heap from=400 to=500 buckets=2");
    assert_number(bucket(between, 0, 0), 650);
    assert_number(bucket(between, 0, 1), 700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocking_collection),
        cmocka_unit_test(background_collection),
        cmocka_unit_test(collections_within_a_background_one_are_rows_of_their_own),
        cmocka_unit_test(a_full_collection_may_follow_in_the_same_suspension),
        cmocka_unit_test(an_announced_background_collection_may_block),
        cmocka_unit_test(overlapping_suspensions_count_once),
        cmocka_unit_test(the_samplers_suspensions_are_no_pauses),
        cmocka_unit_test(sizes_beside_a_background_collection_are_no_measure),
        cmocka_unit_test(allocation_is_counted_between_since_and_until),
        cmocka_unit_test(cpu_time_is_that_of_the_collecting_threads),
        cmocka_unit_test(waits_are_known_only_with_the_private_provider),
        cmocka_unit_test(shares_are_of_what_lies_within_the_range),
        cmocka_unit_test(a_pause_that_never_ends_is_reported),
        cmocka_unit_test(a_trace_that_ends_just_within_a_pause_is_no_alarm),
        cmocka_unit_test(a_pause_whose_end_was_lost_is_not_held_for_stuck),
        cmocka_unit_test(more_survivors_than_objects_give_no_rate),
        cmocka_unit_test(the_timeline_has_each_pause_where_it_lay),
        cmocka_unit_test(the_heap_rises_from_one_collection_to_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

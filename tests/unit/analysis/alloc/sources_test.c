#include "builders/gc_builder.h"
#include "unit.h"

#include <math.h>

enum {
    MAIN = 1,
    WORKER,
    COLLECTOR
};

// Without the BROKEN frame, which all these events have for lack of a stack.
static const char *samples(struct gc_builder *b, const char *source)
{
    gc_built_trace(b);
    g_autoptr(GString) text = g_string_new(built_samples(&b->base, source));
    g_string_replace(text, "BROKEN;", "", 0);
    return arena_text(&b->base.texts, text->str);
}

static void collect(struct gc_builder *b, double ms, struct built_gc gc, enum gc_event type,
                    const uint64_t (*ranges)[3], size_t count)
{
    build_gc_start(gc_at(b, ms, MAIN), &gc);
    build_survivors(b, type, ranges, count);
    build_gc_stop(gc_at(b, ms + 1, MAIN), &gc);
}

static void ticks_end_in_their_type_and_heap(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 106000, "System.String", 0x10, 40);
    build_tick(&b, LARGE_HEAP, 400024, "System.Int32[]", 0x20, 400024);
    build_tick(&b, PINNED_HEAP, 100000, "System.Byte[]", 0x30, 0);
    assert_string_equal(samples(&b, "alloc"), "Type System.String=106000 "
                                              "Type System.Int32[];LargeObject=400024 "
                                              "Type System.Byte[]=100000");
    const double *counts = b.base.source->counts.items;
    assert_true(counts[0] == 2650 && counts[1] == 1 && counts[2] == 1);
    assert_non_null(strstr(b.base.source->estimate, "counts are of ticks"));
}

static void ticks_are_clamped_after_a_negative_one(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(4, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 500000, "A", 0, 0);
    build_tick(gc_at(&b, 2, MAIN), SMALL_HEAP, -5, "B", 0, 0);
    build_tick(gc_at(&b, 3, MAIN), SMALL_HEAP, 500000, "C", 0, 0);
    assert_string_equal(samples(&b, "alloc"), "Type A=500000 Type B=92160 Type C=112640");
}

static void samples_are_weighed_by_their_chance_and_replace_ticks(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 100000, "Tick", 0x10, 24);
    build_sampled(&b, SMALL_HEAP, "Small", 0x20, 24);
    build_sampled(&b, LARGE_HEAP, "Mean", 0x30, 102400);
    assert_string_equal(samples(&b, "alloc"), "Type Small=102412 Type Mean;LargeObject=161994");
    assert_true(fabs(b.base.source->counts.items[0] - 102412.0 / 24) < 0.001);
}

static void an_object_is_followed_until_its_generation_drops_it(void **state G_GNUC_UNUSED)
{
    for (uint32_t pointer_size = 4; pointer_size <= 8; pointer_size += 4) {
        g_auto(gc_builder) b = gc_builder_begin(pointer_size, NULL);
        build_tick(gc_at(&b, 1, WORKER), SMALL_HEAP, 1, "Brief", 0x1000, 8);
        build_tick(&b, SMALL_HEAP, 2, "Old", 0x2010, 8);
        build_tick(&b, LARGE_HEAP, 4, "Kept", 0x9000, 8);
        collect(&b, 10, (struct built_gc){1, 0}, GC_MOVED,
                (const uint64_t[][3]){{0x2000, 0x3000, 0x20}, {0xff0, 0x4000, 0x10}}, 2);
        collect(&b, 20, (struct built_gc){2, 0}, GC_SURVIVED, NULL, 0);
        collect(&b, 30, (struct built_gc){3, 1}, GC_SURVIVED, (const uint64_t[][3]){{0x3010, 0, 8}},
                1);
        build_tick(gc_at(&b, 35, WORKER), SMALL_HEAP, 8, "Young", 0x1000, 8);
        collect(&b, 40, (struct built_gc){4, 2}, GC_SURVIVED, (const uint64_t[][3]){{0x9000, 0, 8}},
                1);
        assert_string_equal(samples(&b, "net-memory"),
                            "Type Brief=1 Type Old=2 Type Kept;LargeObject=4 Type Young=8 "
                            "Type Brief=-1 Type Young=-8 Type Old=-2 GC Occurred Gen(0)=0 "
                            "GC Occurred Gen(0)=0 GC Occurred Gen(1)=0 GC Occurred Gen(2)=0");
        assert_int_equal(b.base.source->samples.items[6].time_ns, 41 * NS_PER_MS);
        assert_string_equal(samples(&b, "gen2-deaths"), "Type Old=2 Type Young;DiedYoung=8");
    }
}

static void a_survivor_that_stays_young_can_die_young(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 1, "Pinned", 0x1000, 8);
    build_gc_start(&b, &(struct built_gc){1, 0});
    build_survivors(&b, GC_SURVIVED, (const uint64_t[][3]){{0x1000, 0, 8}}, 1);
    build_generation_range(&b, 0, 0x1000, 0x100);
    build_gc_stop(&b, &(struct built_gc){1, 0});
    collect(&b, 10, (struct built_gc){2, 0}, GC_SURVIVED, NULL, 0);
    assert_non_null(strstr(samples(&b, "net-memory"), "Type Pinned=-1"));
    assert_int_equal(b.base.source->samples.items[1].time_ns, 11 * NS_PER_MS);
}

static void a_background_collection_frees_what_its_last_walk_omits(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    struct built_gc gc = {1, 2, BACKGROUND};
    build_tick(gc_at(&b, 1, MAIN), LARGE_HEAP, 1, "Dropped", 0x1000, 8);
    build_tick(&b, LARGE_HEAP, 2, "Kept", 0x2000, 8);
    build_gc_start(&b, &gc);
    collect(&b, 10, (struct built_gc){2, 0, FOREGROUND}, GC_SURVIVED, NULL, 0);
    build_suspend(gc_at(&b, 20, COLLECTOR), FOR_PREPARATION, 1);
    build_survivors(&b, GC_SURVIVED, (const uint64_t[][3]){{0x2000, 0, 8}}, 1);
    build_tick(gc_at(&b, 21, MAIN), LARGE_HEAP, 4, "Later", 0x3000, 8);
    build_gc_stop(gc_at(&b, 22, COLLECTOR), &gc);
    assert_string_equal(samples(&b, "gen2-deaths"), "Type Dropped;LargeObject=1");
}

static void an_object_whose_place_is_taken_is_dead(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), LARGE_HEAP, 1, "Swept", 0x1100, 0x100);
    build_tick(&b, LARGE_HEAP, 2, "Next", 0x1200, 0x100);
    build_tick(&b, LARGE_HEAP, 4, "Heir", 0x1000, 0x200);
    collect(&b, 10, (struct built_gc){1, 2}, GC_SURVIVED, (const uint64_t[][3]){{0x1000, 0, 0x300}},
            1);
    assert_string_equal(samples(&b, "gen2-deaths"), "Type Swept;LargeObject=1");
}

static void a_background_collection_that_blocks_promotes(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 1, "Kept", 0x1000, 8);
    collect(&b, 10, (struct built_gc){1, 2, BACKGROUND}, GC_MOVED,
            (const uint64_t[][3]){{0x1000, 0x2000, 8}}, 1);
    collect(&b, 20, (struct built_gc){2, 0}, GC_SURVIVED, NULL, 0);
    assert_null(strstr(samples(&b, "net-memory"), "=-1"));
}

static void nothing_dies_in_a_collection_that_the_trace_cuts(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 1, "A", 0x1000, 8);
    build_gc_start(&b, &(struct built_gc){1, 2});
    build_survivors(&b, GC_SURVIVED, NULL, 0);
    assert_string_equal(samples(&b, "net-memory"), "Type A=1");
}

static void what_was_not_recorded_is_not_zero(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) b = gc_builder_begin(8, NULL);
    build_tick(gc_at(&b, 1, MAIN), SMALL_HEAP, 1, "A", 0x1000, 8);
    build_blocking_gc(&b, &(struct built_gc){1}, 1);
    assert_string_equal(samples(&b, "net-memory"), "");
    assert_non_null(strstr(b.base.source->not_recorded, "--profile gc"));

    g_auto(gc_builder) collected = gc_builder_begin(8, NULL);
    build_blocking_gc(&collected, &(struct built_gc){1}, 1);
    assert_string_equal(samples(&collected, "alloc"), "");
    assert_non_null(collected.base.source->not_recorded);
}

static void survivors_without_allocations_are_not_zero(void **state G_GNUC_UNUSED)
{
    for (int has_both = 0; has_both < 2; has_both++) {
        g_autofree char *words =
            recorded_spell(RECORDED_SURVIVAL | (has_both ? RECORDED_ALLOCATIONS : 0));
        g_auto(gc_builder) b = gc_builder_begin(8, (const char *[]){RECORDING_KEY_RECORDED, words});
        collect(&b, 10, (struct built_gc){1, 2}, GC_SURVIVED, NULL, 0);
        assert_string_equal(samples(&b, "gen2-deaths"), "");
        assert_int_equal(b.base.source->not_recorded == NULL, has_both);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_end_in_their_type_and_heap),
        cmocka_unit_test(ticks_are_clamped_after_a_negative_one),
        cmocka_unit_test(samples_are_weighed_by_their_chance_and_replace_ticks),
        cmocka_unit_test(an_object_is_followed_until_its_generation_drops_it),
        cmocka_unit_test(a_survivor_that_stays_young_can_die_young),
        cmocka_unit_test(a_background_collection_frees_what_its_last_walk_omits),
        cmocka_unit_test(a_background_collection_that_blocks_promotes),
        cmocka_unit_test(an_object_whose_place_is_taken_is_dead),
        cmocka_unit_test(nothing_dies_in_a_collection_that_the_trace_cuts),
        cmocka_unit_test(what_was_not_recorded_is_not_zero),
        cmocka_unit_test(survivors_without_allocations_are_not_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

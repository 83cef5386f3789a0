#include "analysis/gc/collection_pairing.h"
#include "analysis/gc/gc_tracker.h"
#include "builders/gc_builder.h"
#include "rig.h"
#include "unit.h"

enum {
    MUTATOR = 11,
    COLLECTOR = 12
};

static struct rig *rig_of(const char *trigger, const struct gc_builder *builder)
{
    static const uint8_t ids_and_versions[][2] = {{1, 2}, {2, 1}, {3, 1},   {4, 2},
                                                  {8, 1}, {9, 1}, {205, 3}, {204, 3}};
    struct rig *rig = rig_new(trigger);
    struct recorded_type *types[G_N_ELEMENTS(ids_and_versions)];
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        types[i] = rig_type(rig,
                            (struct nettrace_metadata){CLR, "", ids_and_versions[i][0],
                                                       .version = ids_and_versions[i][1]},
                            "");
    for (size_t i = 0; i < builder->events.count; i++) {
        const struct held_gc_event *event = &builder->events.items[i];
        if (!event->is_lost)
            rig_log_bytes(rig, types[event->type - GC_START], event->ms, (uint32_t)event->tid,
                          event->payload);
    }
    return rig;
}

// As in a server, another thread than the one that suspends starts the collection.
static void pause_begin(struct gc_builder *builder, const struct built_gc *gc, double ms,
                        double suspend_ms)
{
    build_suspend(gc_at(builder, ms, MUTATOR), FOR_COLLECTION, gc->number - 1);
    build_moment(gc_at(builder, ms + suspend_ms, MUTATOR), GC_SUSPENDED);
    build_gc_start(gc_at(builder, ms + suspend_ms + 0.1, COLLECTOR), gc);
}

static void background_end(struct gc_builder *builder, const struct built_gc *gc, double ms,
                           double pause_ms)
{
    build_suspend(gc_at(builder, ms, COLLECTOR), FOR_PREPARATION, gc->number);
    build_moment(gc_at(builder, ms + 0.1, COLLECTOR), GC_SUSPENDED);
    build_moment(gc_at(builder, ms + pause_ms, COLLECTOR), GC_RESTARTED);
    build_gc_history(gc_at(builder, ms + pause_ms + 1, COLLECTOR), gc);
    build_gc_stop(builder, gc);
}

static void background_build(struct gc_builder *builder, uint32_t number, double ms,
                             double first_ms, double final_ms)
{
    struct built_gc gc = {number, 2, BACKGROUND};
    pause_begin(builder, &gc, ms, 0.2);
    build_moment(gc_at(builder, ms + first_ms, MUTATOR), GC_RESTARTED);
    background_end(builder, &gc, ms + 1000, final_ms);
}

static void test_each_figure(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) builder = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&builder, 100, MUTATOR), &(struct built_gc){1, 1}, 40);
    build_suspend(gc_at(&builder, 200, 13), FOR_SAMPLER, 1);
    build_moment(gc_at(&builder, 900, 13), GC_SUSPENDED);
    build_moment(&builder, GC_RESTARTED);
    background_build(&builder, 2, 1000, 30, 25);
    struct built_gc full = {3, 2, BLOCKING, INDUCED};
    pause_begin(&builder, &full, 3000, 60);
    build_gc_stop(gc_at(&builder, 3089, COLLECTOR), &full);
    build_moment(gc_at(&builder, 3090, MUTATOR), GC_RESTARTED);
    static const struct {
        const char *trigger;
        double ms;
        const char *words;
    } cases[] = {
        {"gc-pause>39ms", 139, "GC 1 (generation 1) paused"},
        {"gc-pause>39", 139, "gc-pause>39ms: GC 1"},
        {"gc-pause>50ms", 2020, "for 55 ms"},
        {"gc-pause>89ms", 3089, "for 90 ms"},
        {"gc-suspend>59ms", 3059, "took 60 ms to stop"},
        {"gc-final-pause>24ms", 2024, "background GC 2"},
        {"gen2", 3060.1, "GC 3 of"},
        {"gc-pause>91ms"},
        {"gc-suspend>61ms"},
        {"gc-final-pause>26ms"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(rig) rig = rig_of(cases[i].trigger, &builder);
        if (cases[i].words)
            rig_assert_fires(rig, cases[i].ms, cases[i].words);
        else
            assert_false(rig_run(rig, 9000));
    }
}

static void test_a_pause_that_does_not_end(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) builder = gc_builder_begin(8, NULL);
    pause_begin(&builder, &(struct built_gc){1}, 100, 5000);
    g_autoptr(rig) suspend = rig_of("gc-suspend>2s", &builder);
    rig_assert_fires(suspend, 2100, "had not stopped for a GC after 2");
    g_autoptr(rig) pause = rig_of("gc-pause>7s", &builder);
    rig_assert_fires(pause, 7100, "was not over");
    for (const char *const *text = LIST("gc-suspend>6s", "gc-final-pause>1s", "gen2"); *text;
         text++) {
        g_autoptr(rig) rig = rig_of(*text, &builder);
        assert_false(rig_run(rig, 20000));
    }
}

static void test_a_lost_restart_is_no_pause(void **state G_GNUC_UNUSED)
{
    g_auto(gc_builder) builder = gc_builder_begin(8, NULL);
    build_blocking_gc(gc_at(&builder, 100, MUTATOR), &(struct built_gc){1}, 5);
    builder.events.items[builder.events.count - 1].is_lost = true;
    build_blocking_gc(gc_at(&builder, 5000, MUTATOR), &(struct built_gc){2}, 5);
    build_blocking_gc(gc_at(&builder, 6000, MUTATOR), &(struct built_gc){3}, 150);
    g_autoptr(rig) rig = rig_of("gc-pause>100ms", &builder);
    assert_false(rig_run(rig, 300));
    rig->process->managed.lost_events++;
    rig_assert_fires(rig, 6100, "GC 3");
}

static void random_collections_build(struct gc_builder *builder, GRand *random)
{
    double ms = 10;
    for (uint32_t number = 1; number < 30; ms += 300) {
        struct built_gc gc = {number++, 2, BACKGROUND};
        double pause_ms = g_rand_double_range(random, 1, 200);
        if (g_rand_boolean(random)) {
            build_blocking_gc(gc_at(builder, ms, MUTATOR), &(struct built_gc){gc.number}, pause_ms);
            continue;
        }
        pause_begin(builder, &gc, ms, 0.2);
        build_moment(gc_at(builder, ms + pause_ms / 2, MUTATOR), GC_RESTARTED);
        while (g_rand_boolean(random))
            build_blocking_gc(gc_at(builder, ms += 300, MUTATOR),
                              &(struct built_gc){number++, 0, FOREGROUND},
                              g_rand_double_range(random, 1, 150));
        background_end(builder, &gc, ms += 300, g_rand_double_range(random, 1, 150));
    }
}

static void test_it_fires_for_what_the_analysis_shows(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 10; round++) {
        g_auto(gc_builder) builder = gc_builder_begin(8, NULL);
        random_collections_build(&builder, random);
        struct gc_tracker tracker = {gc_built_trace(&builder)};
        g_auto(scan) pass = {builder.base.trace};
        gc_tracker_add_to(&tracker, &pass);
        assert_true(scan_run(&pass, NULL));
        gc_tracker_finish(&tracker);
        const struct gc_process *found = gc_tracker_process(&tracker, 0);
        const struct collection *longest = found->collections.items;
        for (size_t i = 0; i < found->collections.count; i++)
            longest = found->collections.items[i].pause_ns > longest->pause_ns
                          ? &found->collections.items[i]
                          : longest;
        for (int margin_us = -5; margin_us <= 5; margin_us += 10) {
            g_autofree char *text =
                g_strdup_printf("gc-pause>%dus", (int)(longest->pause_ns / 1000) + margin_us);
            g_autofree char *name = g_strdup_printf("GC %u ", longest->number);
            g_autoptr(rig) rig = rig_of(text, &builder);
            assert_int_equal(rig_run(rig, builder.base.ms + 60000), margin_us < 0);
            if (rig->firing)
                assert_has(rig->firing->reason, name);
        }
        gc_tracker_deinit(&tracker);
    }
}

static void test_only_collections_under_way_are_kept(void **state G_GNUC_UNUSED)
{
    struct gc_process found = {0};
    struct collection_pairing pairing = collection_pairing_begin(0, &found);
    for (uint32_t number = 0; number < 1000; number++)
        vector_push(&found.collections, (struct collection){.number = number});
    pairing.background = pairing.last_background = 7;
    pairing.last_ended = 998;
    collection_pairing_forget(&pairing);
    assert_int_equal(found.collections.count, 3);
    assert_int_equal(paired_collection(&pairing, pairing.background)->number, 7);
    assert_int_equal(paired_collection(&pairing, pairing.last_ended)->number, 998);
    assert_int_equal(found.collections.items[2].number, 999);
    vector_deinit(&found.collections);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_figure),
        cmocka_unit_test(test_a_pause_that_does_not_end),
        cmocka_unit_test(test_a_lost_restart_is_no_pause),
        cmocka_unit_test(test_it_fires_for_what_the_analysis_shows),
        cmocka_unit_test(test_only_collections_under_way_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Random traces, asked about random ranges: a memo and paging change no answer, and the timeline's
// buckets add up to what the other views say.
#include "asker.h"
#include "builders/gc_builder.h"
#include "scene_builder.h"

#include "unit.h"

enum {
    SEEDS = 12,
    RANGES = 12,
    STEPS = 300,
    THREADS = 4,
};

// Gives its length.
static double scene_fill(struct scene *s, GRand *random, bool has_switches)
{
    uint32_t rate = event_file_declare(&s->file, "Shop", 2, 0, "EventCounters",
                                       "{{s:Name d:Increment f:IntervalSec}:Payload}:");
    bool is_waiting[THREADS + 1] = {false};
    unsigned serving[THREADS + 1] = {0}, number = 0;
    double ms = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t tid = g_rand_int_range(random, 1, THREADS + 1);
        at(s, ms += g_rand_int_range(random, 1, 9) / 2.0, tid,
           g_rand_boolean(random) ? "Main;A" : "Main;B");
        int deed = g_rand_int_range(random, 0, 8);
        if (is_waiting[tid]) {
            lock_stop(s, 0);
            is_waiting[tid] = false;
        } else if (deed == 0) {
            lock_start(s, 0x10 + tid % 2, 1);
            is_waiting[tid] = true;
        } else if (deed == 1) {
            throw(s, "Error", "no");
        } else if (deed == 2) {
            compile(s, ms += 1);
        } else if (deed == 3) {
            event_file_add(&s->file, rate, "sdf", "sales", (double)step, 0.004);
        } else if (deed <= 5 && serving[tid] > 0) {
            request_stop(s, serving[tid]);
            work_for(s, serving[tid] = 0);
        } else if (deed <= 5) {
            work_for(s, serving[tid] = ++number);
            request_start(s, number, tid % 2 ? "/a" : "/b/7");
        } else if (deed == 6 && has_switches) {
            switch_in(s, 0.25, 0.1);
        } else {
            cpu_sample(s);
        }
    }
    return ms;
}

// `per_ms` turns a bucket's figure into an amount for each ms, or is 0 if it is one already.
static void track_check(struct asker *asker, GRand *random, const char *options, const char *range,
                        double per_ms, double expected)
{
    int count = g_rand_int_range(random, 1, g_rand_boolean(random) ? 9 : 400);
    json_t *answer = ask(asker, "timeline %s %s buckets=%d", options, range, count);
    double length_ms = summary_number(answer, "to_ms") - summary_number(answer, "from_ms");
    assert_float_equal(rows_sum(answer, "total"), expected, 1e-4);
    size_t index = 0, bucket = 0;
    json_t *row = NULL, *value = NULL;
    json_array_foreach(json_object_get(answer, "rows"), index, row)
    {
        json_t *values = json_object_get(row, "values");
        double sum = 0, peak = 0, total = json_number_value(json_object_get(row, "total"));
        assert_int_equal(json_array_size(values), count);
        json_array_foreach(values, bucket, value)
        {
            sum += json_number_value(value) * (per_ms > 0 ? per_ms * length_ms / count : 1);
            peak = fmax(peak, json_number_value(value));
        }
        assert_true(peak == json_number_value(json_object_get(row, "peak")));
        if (length_ms > 0)
            assert_float_equal(sum, total, 1e-3 + total * 1e-6);
    }
}

static void scene_tracks_check(struct asker *a, GRand *random, const char *range)
{
    double cpu_ms = summary_number(ask(a, "stacks %s", range), "total");
    track_check(a, random, "track=cpu", range, 1, cpu_ms);
    track_check(a, random, "track=threads", range, 1, cpu_ms);
    track_check(a, random, "track=cpu thread=2", range, 1,
                rows_sum(ask(a, "info thread=2 %s", range), "cpu_ms"));
    track_check(a, random, "track=contention", range, 1,
                summary_number(ask(a, "locks %s", range), "wait_ms"));
    track_check(a, random, "track=exceptions", range, 0.001,
                summary_number(ask(a, "stacks source=exceptions %s", range), "total"));
    track_check(a, random, "track=events", range, 0,
                summary_number(ask(a, "events stats %s", range), "events"));
    track_check(a, random, "event=Request thread=3", range, 0,
                summary_number(ask(a, "events stats event=Request thread=3 %s", range), "events"));
    track_check(a, random, "where=path=/a", range, 0,
                summary_number(ask(a, "events where=path=/a %s", range), "events"));

    json_t *requests = ask(a, "requests interval=50 %s", range);
    track_check(a, random, "track=requests", range, 0.001, summary_number(requests, "count"));
    assert_float_equal(rows_sum(ask(a, "timeline track=latency buckets=1 %s", range), "peak"),
                       summary_number(requests, "p50_ms") + summary_number(requests, "max_ms"),
                       1e-4);
    assert_float_equal(rows_sum(ask(a, "timeline track=counters %s", range), "total"),
                       rows_sum(ask(a, "counters view=series %s", range), "sum"), 1e-4);
}

static void test_threads_and_requests(void **state G_GNUC_UNUSED)
{
    static const char *const questions[] = {"jit",
                                            "jit thread=1",
                                            "counters",
                                            "counters top=3",
                                            "locks view=threads",
                                            "requests view=list",
                                            "requests view=routes",
                                            "timeline"};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(scene) s = scene_begin();
        double length_ms = scene_fill(&s, random, seed % 2);
        g_auto(asker) a = asker_open(event_file_path(&s.file));
        for (int i = 0; i < RANGES; i++) {
            const char *range = random_range(&a, random, length_ms);
            scene_tracks_check(&a, random, range);
            for (size_t k = 0; k < G_N_ELEMENTS(questions); k++)
                ask(&a, "%s %s", questions[k], range);
        }
    }
}

static double collections_fill(struct gc_builder *b, GRand *random)
{
    double ms = 0;
    for (uint32_t number = 1; number < STEPS / 10;
         number += g_rand_int_range(random, 0, 9) ? 1 : 2) {
        build_tick(gc_at(b, ms += g_rand_int_range(random, 1, 9), 1), SMALL_HEAP, 100000 + number,
                   "T", 0, 0);
        build_finalized(gc_at(b, ++ms, 2), 1 + number % 3, "F");
        build_wait(gc_at(b, ++ms, 2), GC_WAIT_START, 0);
        build_wait(gc_at(b, ++ms, 2), GC_WAIT_STOP, 0);
        build_moment(gc_at(b, ++ms, 2), CPU_SAMPLE);
        struct built_gc gc = {number, g_rand_int_range(random, 0, 3)};
        gc.sizes[0] = (struct built_sizes){1000 + number, number};
        double pause_ms = g_rand_int_range(random, 2, 20);
        build_blocking_gc(gc_at(b, ++ms, 1), &gc, pause_ms);
        ms += pause_ms;
    }
    return ms;
}

static void test_collections_and_allocations(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(gc_builder) b = gc_builder_begin(8, NULL);
        double length_ms = collections_fill(&b, random);
        g_auto(asker) a = asker_begin(gc_built_trace(&b));
        json_t *all = ask(&a, "gc");
        track_check(&a, random, "track=gc", "", 0.01, summary_number(all, "total_pause_ms"));
        assert_float_equal(rows_sum(ask(&a, "timeline track=heap"), "peak"),
                           summary_number(all, "peak_bytes"), 0);
        for (int i = 0; i < RANGES; i++) {
            const char *range = random_range(&a, random, length_ms);
            ask(&a, "gc %s", range);
            json_t *process = ask(&a, "gc view=processes %s", range);
            track_check(&a, random, "track=gc", range, 0.01,
                        rows_sum(process, "pause_percent") * rows_sum(process, "duration_ms") /
                            100);
            track_check(&a, random, "track=alloc", range, 0.001,
                        summary_number(ask(&a, "stacks source=alloc %s", range), "total"));
        }
    }
}

// Rows that hold the same waits differ by rounding alone, which follows the order of the sum.
static void test_equal_rows_have_one_order(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(scene) s = scene_begin();
    double ms = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t tid = g_rand_int_range(random, 1, THREADS + 1);
        const char *stack = g_rand_boolean(random) ? "Main;A;Enter" : "Main;B;Enter";
        at(&s, ms += 1, tid, stack);
        lock_start(&s, 0x10, 1);
        at(&s, ms += g_rand_double(random), tid, stack);
        lock_stop(&s, 0);
    }
    g_auto(asker) a = asker_open(event_file_path(&s.file));
    for (int i = 0; i < 5 * RANGES; i++)
        ask(&a, "stacks source=contention sort=inclusive %s", random_range(&a, random, ms));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_threads_and_requests),
        cmocka_unit_test(test_equal_rows_have_one_order),
        cmocka_unit_test(test_collections_and_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

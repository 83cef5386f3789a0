// The `locks` view and the sources of waits.
#include "scene_builder.h"

#include "unit.h"

#include <math.h>

#define TRY_ENTER "Main;System.Private.CoreLib!System.Threading.Lock.TryEnter(int32)"

static void trace_end(struct scene *s, double ms)
{
    own_event(at(s, ms, 1, NULL), "End");
}

static void test_waits_at_the_edges(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    lock_stop(at(&s, 30, 1, NULL), 100); // began before the trace
    lock_start(at(&s, 900, 1, "Main;A"), 0xa, 2);
    lock_stop(at(&s, 1200, 1, NULL), 299);
    lock_start(at(&s, 1300, 1, "Main;B"), 0xb, 2); // its stop is lost, and the next start
    lock_stop(at(&s, 1800, 1, NULL), 5);
    lock_start(at(&s, 1900, 2, "Main;A"), 0xa, 1);
    trace_end(&s, 2000);
    assert_stacks(&s, "--source contention", "Main;A=100 Main;A=299 START (not recorded)=35");
    assert_rows(&s.file, "locks FILE", "lock,count,wait_ms", "'0xa',2,399;null,2,35;'0xb',1,0");
    assert_rows(&s.file, "locks FILE --view intervals", "from_ms,count,wait_ms",
                "0,2,130;1000,3,304");
    assert_rows(&s.file, "locks FILE --view threads --from 1000", "tid,count,wait_ms",
                "1,2,204;2,1,100");
    assert_says(&s.file, "locks FILE", 0, "after a timeout or a lost event: 1.");
    assert_says(&s.file, "stacks FILE --lock nine", 2, "--lock takes an id");
    assert_says(&s.file, "locks FILE --interval 0", 2, "--interval must be");
}

static void test_a_timeout_without_a_stop(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    for (uint64_t tid = 1; tid <= 3; tid++) {
        lock_start(at(&s, 0, tid, TRY_ENTER), tid, tid % 3 + 1);
        if (tid < 3)
            handle_start(at(&s, 1, tid, TRY_ENTER));
    }
    handle_stop(at(&s, 200, 1, NULL));
    handle_stop(at(&s, 300, 2, NULL));
    handle_start(at(&s, 301, 2, "Main;Idle"));
    trace_end(&s, 5000);
    assert_rows(&s.file, "locks FILE --view threads", "tid,wait_ms", "2,300;1,200;3,0");
    assert_answer(&s.file, "locks FILE", "summary.deadlocks", "[]");
}

// Thread 1 waits for a lock that thread 2 has meanwhile passed to thread 3.
static void test_the_owner_is_the_latest(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    lock_start(at(&s, 1, 3, "Main"), 0xa, 2);
    lock_start(at(&s, 2, 1, "Main"), 0xa, 2);
    lock_stop(at(&s, 3, 3, NULL), 2);
    lock_start(at(&s, 4, 2, "Main"), 0xb, 1);
    lock_start(at(&s, 5, 3, "Main"), 0xb, 1);
    trace_end(&s, 1000);
    assert_answer(&s.file, "locks FILE", "summary.deadlocks.0.0.owner_tid", "3");
    assert_answer(&s.file, "locks FILE", "summary.deadlocks.0.1.tid", "3");
    assert_answer(&s.file, "locks FILE", "summary.waiting.0.tid", "2");
}

static void test_a_waiter_that_was_passed_over_casts_doubt(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    lock_start(at(&s, 1, 1, "Main"), 0xa, 2);
    handle_start(&s);
    handle_stop(at(&s, 2, 1, NULL));
    handle_start(at(&s, 3, 1, "Main"));
    lock_start(at(&s, 4, 2, "Main"), 0xb, 1);
    trace_end(&s, 1000);
    assert_says(&s.file, "locks FILE", 0, "Possible deadlock of 2");
    assert_answer(&s.file, "locks FILE", "summary.deadlocks.0.1.owner_is_doubtful", "false");
}

static void test_an_instant_of_contention_is_no_deadlock(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    lock_start(at(&s, 990, 1, "Main"), 0xa, 2);
    lock_start(at(&s, 995, 2, "Main"), 0xb, 1);
    trace_end(&s, 1000);
    assert_answer(&s.file, "locks FILE", "summary.deadlocks", "[]");
}

static void test_cycles_are_those_of_a_naive_search(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 40; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(scene) s = scene_begin();
        uint64_t waits_for[SCENE_THREADS + 1] = {0};
        for (uint64_t tid = 1; tid <= SCENE_THREADS; tid++) {
            uint64_t owner = g_rand_int_range(random, 1, SCENE_THREADS + 1);
            waits_for[tid] = owner == tid ? 0 : owner;
            if (waits_for[tid] || tid == 1)
                lock_start(at(&s, (double)tid, tid, "Main"), owner, waits_for[tid]);
        }
        trace_end(&s, 1000);
        unsigned cycles = 0;
        for (uint64_t tid = 1; tid <= SCENE_THREADS; tid++) {
            uint64_t next = waits_for[tid];
            for (int step = 0; step < SCENE_THREADS && next > tid; step++)
                next = waits_for[next];
            cycles += next == tid; // counted at its lowest thread
        }
        assert_int_equal(scene_number(&s, "locks FILE", "summary.deadlock_count"), cycles);
    }
}

static void test_threads_that_were_already_stuck(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    for (int ms = 0; ms <= 400; ms += 20) {
        thread_sample(
            at(&s, ms, 1, "Main;System.Private.CoreLib!System.Threading.Monitor.Enter_Slowpath"));
        thread_sample(
            at(&s, ms, 2, "Main;System.Private.CoreLib!System.Threading.Thread.Sleep(int32)"));
        thread_sample(at(&s, ms, 3, ms == 200 ? "Main;Other" : "Main;Read"));
    }
    assert_answer(&s.file, "locks FILE", "summary.deadlocks", "null");
    assert_answer(&s.file, "locks FILE", "summary.stuck.0.waits_on", "'a lock'");
    assert_answer(&s.file, "locks FILE --thread 2", "summary.stuck", "[]");
    assert_answer(&s.file, "locks FILE --thread 3", "summary.stuck", "[]");
    assert_says(&s.file, "locks FILE", 0, "Thread 1: 400 ms on a lock");
}

static void test_threads_that_the_recorder_found_still(void **state G_GNUC_UNUSED)
{
    const char *in_lock = "Main;System.Private.CoreLib!System.Threading.Monitor.Enter_Slowpath";
    g_auto(scene) s = scene_begin();
    stuck(at(&s, 400, 1, NULL), 300, true);
    stuck(at(&s, 400, 1, in_lock), 300, true);
    stuck(at(&s, 400, 2, in_lock), 300, true);
    stuck(at(&s, 1400, 2, NULL), 0, false); // it has gone on
    stuck(at(&s, 3000, 1, NULL), 2900, true);
    stuck(at(&s, 3000, 1, in_lock), 2900, true);
    stuck(at(&s, 3000, 3, in_lock), 1000, false);
    stuck(at(&s, 3000, 4, in_lock), 9000, false); // since before a ring's window
    assert_answer(&s.file, "locks FILE", "summary.deadlocks", "null");
    assert_answer(&s.file, "locks FILE --thread 1", "summary.stuck.0.wait_ms", "2900");
    assert_answer(&s.file, "locks FILE --thread 2", "summary.stuck", "[]");
    assert_answer(&s.file, "locks FILE --thread 3", "summary.waiting.0.since_ms", "2000");
    assert_answer(&s.file, "locks FILE --thread 4", "summary.stuck.0.wait_ms", "3000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_waits_at_the_edges),
        cmocka_unit_test(test_a_timeout_without_a_stop),
        cmocka_unit_test(test_the_owner_is_the_latest),
        cmocka_unit_test(test_a_waiter_that_was_passed_over_casts_doubt),
        cmocka_unit_test(test_an_instant_of_contention_is_no_deadlock),
        cmocka_unit_test(test_cycles_are_those_of_a_naive_search),
        cmocka_unit_test(test_threads_that_were_already_stuck),
        cmocka_unit_test(test_threads_that_the_recorder_found_still),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

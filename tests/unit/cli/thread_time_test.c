// Thread time, tasks, and the labels of the runtime's CPU time.
#include "scene_builder.h"

#include "unit.h"

#include <math.h>

#define READY "READIED_TIME (waiting for cpu)"
#define DISPATCH "System.Private.CoreLib!System.Threading.ExecutionContext.RunInternal"
#define POOL "Pool;" DISPATCH

// PerfView's example, but that the time before a thread's first sample goes to that sample.
static void test_a_run_and_a_wait(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    switch_in(at(&s, 10, 1, "S0"), 0, 0);
    cpu_sample(at(&s, 10.4, 1, "S1"));
    cpu_sample(at(&s, 11.4, 1, "S2"));
    wake(at(&s, 20, 2, "Main;Signal"), 1);
    switch_in(at(&s, 23, 1, "S3"), 11, 3);
    thread_exit(at(&s, 23.25, 1, NULL));
    assert_stacks(
        &s, "--source thread-time",
        "S1;CPU_TIME=1.4 S2;CPU_TIME=0.85 S3;READIED BY TID(2) App (4242);BLOCKED_TIME=8 S3;" READY
        "=3");
    assert_stacks(&s, "--source ready-thread --from 19 --to 21",
                  "S3;READIED BY TID(2) App (4242);Main (READIED_BY);Signal "
                  "(READIED_BY);BLOCKED_TIME=1 S3;" READY "=1");
}

static void test_a_wait_that_never_ends_and_a_pause(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    switch_in(at(&s, 0, 1, "Start"), 0, 0);
    gc_pause(at(&s, 1, 2, NULL), 6);
    switch_in(at(&s, 6.5, 1, "Poll"), 4.5, 0.5);
    still_waiting(at(&s, 9, 1, "Sleep"), 2);
    gc_pause(at(&s, 50, 2, NULL), 100);
    assert_stacks(&s, "--source thread-time",
                  "CPU_TIME=2.5 Poll;GC_PAUSE=4 Poll;" READY "=0.5 Sleep;BLOCKED_TIME=93");
}

static void test_spans_add_up_to_each_threads_life(void **state G_GNUC_UNUSED)
{
    for (uint32_t seed = 0; seed < 20; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(scene) s = scene_begin();
        double ms = 0, cpu_ms = 0, ready_ms = 0;
        switch_in(at(&s, 0, 1, "A"), 0, 0);
        for (int i = 0; i < 50; i++) {
            double run = g_rand_int_range(random, 0, 12) / 4.0,
                   off = g_rand_int_range(random, 1, 40) / 4.0;
            double ready = g_rand_int_range(random, 0, 3) * off / 2;
            for (int sample = 0; sample + 0.5 < run; sample++)
                cpu_sample(at(&s, ms + sample + 0.5, 1, g_rand_boolean(random) ? "A;B" : "A"));
            if (g_rand_boolean(random))
                gc_pause(at(&s, ms + run, 2, NULL), ms + run + off / 2);
            if (ready < off && g_rand_boolean(random))
                still_waiting(at(&s, ms + run + off / 2, 1, "A;Wait"), off / 2);
            ms += run + off;
            switch_in(at(&s, ms, 1, "A;Wait"), off, ready);
            cpu_ms += run;
            ready_ms += ready;
        }
        thread_exit(at(&s, ms, 1, NULL));
        const char *total = "summary.total";
        assert_float_equal(scene_number(&s, "stacks FILE --source thread-time", total), ms, 1e-4);
        assert_float_equal(
            scene_number(&s, "stacks FILE --source thread-time --include CPU_TIME", total), cpu_ms,
            1e-4);
        assert_float_equal(
            scene_number(&s, "stacks FILE --source thread-time --include READIED_TIME", total),
            ready_ms, 1e-4);
    }
}

static void test_a_task_is_under_its_creator(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    task_event(
        at(&s, 1, 1,
           "Main;Queue;System.Private.CoreLib!System.Threading.Tasks.TplEventSource.TaskScheduled"),
        7, 5, 0);
    switch_in(at(&s, 2, 2, "Pool"), 0, 0);
    task_event(at(&s, 2, 2, NULL), 8, 5, 0);
    cpu_sample(at(&s, 2, 2, POOL ";Work"));
    task_event(at(&s, 3, 2, NULL), 9, 5, 0);
    cpu_sample(at(&s, 3, 2, POOL ";Other"));
    thread_exit(at(&s, 4, 2, NULL));
    assert_stacks(&s, "--source task-time --thread 1", "Main;Queue;STARTING TASK;Work;CPU_TIME=1");
    assert_stacks(&s, "--source task-time --thread 2", POOL ";Other;CPU_TIME=1");
}

// Outer awaits Inner, which awaits a timer three times.
static void test_an_async_loop_stays_one_path_and_counts_once(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    task_event(at(&s, 0, 1, "Main;Outer;Inner"), 10, 100, 1);
    task_event(at(&s, 0, 1, "Main;Outer"), 10, 1, 2);
    switch_in(at(&s, 0, 2, "Pool"), 0, 0);
    for (uint32_t i = 0; i < 3; i++) {
        double ms = 10 * (i + 1);
        switch_in(at(&s, ms, 2, "Pool"), i > 0 ? 9 : 10, 0);
        task_event(at(&s, ms, 2, NULL), 11, 100 + i, 0);
        cpu_sample(at(&s, ms, 2, POOL ";Inner;Work"));
        if (i < 2)
            task_event(at(&s, ms + 1, 2, POOL ";Inner"), 10, 101 + i, 1);
        task_event(at(&s, ms + 1, 2, NULL), 13, 100 + i, 0);
    }
    thread_exit(at(&s, 31, 2, NULL));
    assert_stacks(&s, "--source task-time --thread 1",
                  "Main;Outer;Inner;AWAIT_TIME=28 Main;Outer;Inner;Work;CPU_TIME=3");
}

static void test_labels_come_from_the_threads_own_events(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    const char *in_runtime = "Main;New;libcoreclr.so!;libc.so.6!memset";
    gc_pause(at(&s, 0, 1, NULL), 2);
    compile(at(&s, 3, 1, NULL), 4);
    lock_start(at(&s, 6, 1, "Main;Enter"), 1, 2);
    lock_stop(at(&s, 7, 1, NULL), 1);
    cpu_sample(at(&s, 1, 1, in_runtime));
    cpu_sample(at(&s, 1, 2, in_runtime));
    cpu_sample(at(&s, 3.5, 1, "Main;libcoreclr.so!;libclrjit.so!"));
    cpu_sample(at(&s, 5, 1, "Main;Enter;libcoreclr.so!"));
    cpu_sample(at(&s, 8, 1, "Main;Spin;libcoreclr.so!(spin lock)"));
    assert_stacks(&s, "",
                  "Main;Enter;LOCK_SPIN=1 Main;JIT=1 Main;New;GC;libc.so.6!memset=1 "
                  "Main;New;libcoreclr.so!?;libc.so.6!memset=1 Main;Spin;LOCK_SPIN=1");
    assert_answer(&s.file, "stacks FILE", "summary.lock_spin_percent", "40");
    assert_answer(&s.file, "stacks FILE --thread 1 --exclude Spin", "summary.gc_percent", "50");
    assert_rows(&s.file, "jit FILE", "name,ms,tier,trigger,il_bytes,native_bytes",
                "'T.M()',1,'QuickJitted','Foreground',10,50");
}

static void test_many_messages_of_one_type_share_a_row(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    for (int i = 0; i < 100; i++) {
        g_autofree char *numbered = g_strdup_printf("order %d.", i),
                        *other = g_strnfill(i + 1, 'x');
        throw(at(&s, i, 1, "Main"), "Missing", numbered);
        throw(&s, "Odd", other);
        throw(&s, "Plain", i % 2 ? "404" : "500");
    }
    assert_stacks(&s, "--source exceptions",
                  "Main;Throw(Missing) order #.=100 Main;Throw(Odd) (various messages)=100 "
                  "Main;Throw(Plain) 404=50 Main;Throw(Plain) 500=50");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run_and_a_wait),
        cmocka_unit_test(test_a_wait_that_never_ends_and_a_pause),
        cmocka_unit_test(test_spans_add_up_to_each_threads_life),
        cmocka_unit_test(test_a_task_is_under_its_creator),
        cmocka_unit_test(test_an_async_loop_stays_one_path_and_counts_once),
        cmocka_unit_test(test_labels_come_from_the_threads_own_events),
        cmocka_unit_test(test_many_messages_of_one_type_share_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

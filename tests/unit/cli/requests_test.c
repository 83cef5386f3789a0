// The `requests` view and the source of request time.
#include "scene_builder.h"

#include "unit.h"

#include <math.h>

static void test_overlapping_requests_on_one_thread(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    switch_in(at(&s, 0, 1, "Loop"), 0, 0);
    work_for(at(&s, 0, 1, NULL), 1);
    request_start(at(&s, 0, 1, "Loop;Serve;Log"), 1, "/a/17");
    cpu_sample(at(&s, 0.5, 1, "Loop;Serve;A"));
    work_for(at(&s, 1, 1, "Loop;Serve;A;Fetch"), 1);
    task_event(&s, 10, 9, 8);
    work_for(at(&s, 1, 1, NULL), 2);
    request_start(at(&s, 1, 1, "Loop;Serve;Log"), 2, "/b");
    gc_pause(at(&s, 10, 2, NULL), 12);
    switch_in(at(&s, 31, 1, "Loop;Serve;B;Sleep"), 29, 1);
    work_for(at(&s, 32, 1, NULL), 0);
    request_stop(&s, 2);
    task_event(at(&s, 50, 1, NULL), 11, 9, 0);
    work_for(&s, 1);
    work_for(at(&s, 52, 1, NULL), 0);
    request_stop(&s, 1);
    request_start(at(&s, 60, 1, NULL), 3, "/b");
    thread_exit(at(&s, 100, 1, NULL));

    assert_rows(&s.file, "requests FILE --view list",
                "number,name,state,ms,cpu_ms,blocked_ms,ready_ms,await_ms,gc_ms",
                "1,'GET /a/17','finished',52,3,0,0,49,2;3,'GET /b','unfinished',40,0,0,0,40,0;"
                "2,'GET /b','finished',31,2,28,1,0,2");
    assert_stacks(
        &s, "--request 1",
        "Activity GET /a/{id};Serve;A;CPU_TIME=3 Activity GET /a/{id};Serve;A;Fetch;AWAIT_TIME=49");
    assert_rows(&s.file, "requests FILE --interval 40",
                "started,count,per_second,max_ms,in_progress,gc_pause_ms",
                "2,1,25,31,1.78,2;1,1,25,52,0.8,0;0,0,0,null,1,0");
    assert_rows(&s.file, "requests FILE --view routes --from 40", "name,count", "'GET /a/{id}',1");
    assert_says(&s.file, "requests FILE --activity Job", 2, "Microsoft.AspNetCore.Hosting/Request");
}

static void test_rates_count_from_the_attach(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    cpu_sample(at(&s, 0, 1, "Loop"));
    runtime_attached(at(&s, 60, 1, NULL));
    request_start(at(&s, 65, 1, NULL), 1, "/a");
    request_stop(at(&s, 75, 1, NULL), 1);
    thread_exit(at(&s, 80, 1, NULL));
    assert_rows(&s.file, "requests FILE --interval 40", "count,per_second,in_progress",
                "null,null,null;1,50,0.5");
    assert_answer(&s.file, "requests FILE", "summary.per_second", "50");
}

static void test_latencies_are_each_requests_own(void **state G_GNUC_UNUSED)
{
    enum {
        COUNT = 100
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_auto(scene) s = scene_begin();
    int starts[COUNT];
    for (int i = 0; i < COUNT; i++)
        starts[i] = g_rand_int_range(random, 0, 200);
    // Request i takes i + 1 ms.
    for (int ms = 0; ms <= 200 + COUNT; ms++) {
        for (int i = 0; i < COUNT; i++) {
            uint64_t tid = g_rand_int_range(random, 1, SCENE_THREADS);
            if (ms == starts[i])
                request_start(at(&s, ms, tid, NULL), i + 1, "/x/0123abcd-77/v2");
            if (ms == starts[i] + i + 1)
                request_stop(at(&s, ms, tid, NULL), i + 1);
        }
    }
    assert_rows(&s.file, "requests FILE --view routes",
                "name,count,mean_ms,p50_ms,p95_ms,p99_ms,max_ms,cpu_ms,gc_ms",
                "'GET /x/{id}/v2',100,50.5,50,95,99,100,null,null");
}

static void test_a_request_from_before_the_trace_has_no_latency(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    request_start(at(&s, 1, 1, NULL), 2, "/a");
    request_stop(at(&s, 5, 2, NULL), 1);
    request_stop(at(&s, 8, 2, NULL), 2);
    assert_answer(&s.file, "requests FILE", "summary.count", "2");
    assert_answer(&s.file, "requests FILE", "summary.mean_ms", "7");
}

static void test_without_ids_only_what_is_certain_is_paired(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    for (uint64_t tid = 1; tid <= 2; tid++) {
        request_start(at(&s, (double)tid, tid, NULL), 0, "/a");
        own_event(&s, "SyncStart");
        own_event(&s, "HopStart");
    }
    for (uint64_t tid = 1; tid <= 2; tid++) {
        request_stop(at(&s, 10 * (double)tid, tid, NULL), 0);
        own_event(&s, "SyncStop");
        own_event(at(&s, 10 * (double)tid, tid + 2, NULL), "HopStop");
    }
    assert_answer(&s.file, "requests FILE", "summary.count", "null");
    assert_says(&s.file, "requests FILE", 0, "2 requests overlap and have no activity ids");
    assert_rows(&s.file, "requests FILE --view list --activity own/sync", "ms", "18;9");
    assert_answer(&s.file, "requests FILE --activity Hop", "summary.count", "null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_overlapping_requests_on_one_thread),
        cmocka_unit_test(test_rates_count_from_the_attach),
        cmocka_unit_test(test_latencies_are_each_requests_own),
        cmocka_unit_test(test_a_request_from_before_the_trace_has_no_latency),
        cmocka_unit_test(test_without_ids_only_what_is_certain_is_paired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

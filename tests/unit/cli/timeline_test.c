// Worked examples of the `timeline` view. Its sums are checked in recall_test.c.
#include "scene_builder.h"

#include "unit.h"

static void test_threads_and_requests(void **state G_GNUC_UNUSED)
{
    g_auto(scene) s = scene_begin();
    cpu_sample(at(&s, 0, 1, "Main"));
    cpu_sample(at(&s, 9.5, 2, "Main"));
    cpu_sample(at(&s, 12, 2, "Main"));
    request_start(at(&s, 13, 1, NULL), 1, "/a");
    request_start(at(&s, 14, 1, NULL), 2, "/a");
    lock_start(at(&s, 15, 3, "Main"), 0x10, 1);
    request_stop(at(&s, 20, 1, NULL), 2);
    request_stop(at(&s, 21, 1, NULL), 1);
    lock_stop(at(&s, 30, 3, NULL), 15);

    assert_rows(&s.file, "timeline FILE --track threads --buckets 3", "tid,unit,total,peak,values",
                "2,'cores',2,0.15,[0.05,0.15,0];1,'cores',1,0.1,[0.1,0,0]");
    assert_rows(&s.file, "timeline FILE --track threads --top 1 --to 10", "tid,total", "1,1");
    assert_rows(&s.file, "timeline FILE --track contention --buckets 4 --to 40", "total,values",
                "15,[0,0.5,1,null]");
    assert_rows(&s.file, "timeline FILE --track latency --track requests --buckets 3",
                "name,total,values",
                "'Requests',2,[0,0,200];'p50',null,[null,null,6];'max',null,[null,null,8]");
    assert_answer(&s.file, "timeline FILE --from 6 --buckets 4", "summary.bucket_ms", "6");
    assert_says(&s.file, "timeline FILE --track contention --buckets 4 --to 40", 0, "▁▅█ ");
    assert_says(&s.file, "timeline FILE --track gc", 0, "--profile gc-collect");
    assert_answer(&s.file, "timeline FILE", "quality.not_recorded", "null");
    assert_says(&s.file, "timeline FILE --buckets 4097", 2, "from 1 to 4096");
    assert_says(&s.file, "timeline FILE --buckets 0", 2, "from 1 to 4096");
}

static void test_marks_and_counters(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t mark = event_file_declare(&file, "Shop", 1, 0, "Mark", "i:Step s:Message");
    uint32_t bare = event_file_declare(&file, "Other", 1, 0, "Mark", "");
    uint32_t sum = event_file_declare(&file, "Shop", 2, 0, "EventCounters",
                                      "{{s:Name d:Increment f:IntervalSec}:Payload}:");
    file.ms = 2000;
    event_file_add(&file, mark, "is", 1, "warmed up");
    event_file_add(&file, sum, "sdf", "sales", 10.0, 1.0);
    file.ms = 4000;
    event_file_add(&file, sum, "sdf", "sales", 80.0, 2.0);
    event_file_add(&file, sum, "sdf", "returns", 2.0, 2.0);
    file.thread = 3, file.ms = 100;
    event_file_add(&file, bare, "");

    assert_rows(&file, "timeline FILE --track marks", "name,source,pid,tid,time_ms,values",
                "'Mark','Other',200,21,100,null;'warmed up','Shop',100,11,2000,null");
    assert_rows(&file, "timeline FILE --track marks --process 100", "name", "'warmed up'");
    assert_rows(&file, "timeline FILE -c sales --buckets 4", "unit,total,values",
                "'/s',90,[null,10,40,40]");
    assert_rows(&file, "timeline FILE -c sales --buckets 1", "values", "[30]");
    assert_rows(&file, "timeline FILE -c sales --buckets 2 --from 2500 --to 2600", "total,values",
                "null,[40,40]");
    assert_rows(&file, "timeline FILE -e Mark --buckets 2", "track,total,values",
                "'events',2,[1,1]");
    assert_says(&file, "timeline FILE -e Mork", 1, "the nearest");
}

static void test_the_recorders_marks_are_in_every_selection(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t own = event_file_declare(&file, "Perfglass", 9, 0, "Mark", "s:Text");
    uint32_t other = event_file_declare(&file, "Other", 1, 0, "Mark", "");
    file.ms = 100;
    event_file_add(&file, own, "s", "cpu>90");
    event_file_add(&file, other, "");
    file.thread = 3, file.ms = 200;
    event_file_add(&file, other, "");
    assert_rows(&file, "timeline FILE --track marks --process 200", "name,pid",
                "'cpu>90',100;'Mark',200");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_threads_and_requests),
        cmocka_unit_test(test_marks_and_counters),
        cmocka_unit_test(test_the_recorders_marks_are_in_every_selection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

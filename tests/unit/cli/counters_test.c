// The `counters` view, on events shaped as the runtime writes them.
#include "events_builder.h"

#include "unit.h"

#include <math.h>

#define METRICS "System.Diagnostics.Metrics"
#define INSTRUMENT "s:meterName s:instrumentName s:unit s:tags "

static void collection_start(struct event_file *file, uint32_t type, double ms,
                             uint64_t planned_second)
{
    const uint64_t epoch = 133536836960000000, ticks_per_second = 10000000;
    file->ms = ms;
    event_file_add(file, type, "tt", epoch + (planned_second - 1) * ticks_per_second,
                   epoch + planned_second * ticks_per_second);
}

static struct event_file counters_build(void)
{
    struct event_file file = event_file_begin();
    uint32_t mean = event_file_declare(
        &file, "Shop", 1, 0, "EventCounters",
        "{{s:Name d:Mean i:Count d:Min d:Max f:IntervalSec s:Metadata s:DisplayUnits}:Payload}:");
    uint32_t sum = event_file_declare(&file, "Shop", 2, 0, "EventCounters",
                                      "{{s:Name d:Increment f:IntervalSec}:Payload}:");
    file.ms = 1000;
    event_file_add(&file, mean, "sdiddfss", "latency", 10.0, 1, 10.0, 10.0, 1.0, "", "ms");
    event_file_add(&file, mean, "sdiddfss", "level", 5.0, 1, 5.0, 5.0, 1.0, "disk:a", "%");
    event_file_add(&file, sum, "sdf", "sales", 10.0, 1.0);
    file.ms = 5000;
    event_file_add(&file, mean, "sdiddfss", "latency", 20.0, 9, 2.0, 90.0, 4.0, "", "ms");
    event_file_add(&file, mean, "sdiddfss", "level", -1.0, 1, -1.0, -1.0, 4.0, "disk:a", "%");
    event_file_add(&file, sum, "sdf", "sales", 90.0, 4.0);
    file.ms = 6000;
    event_file_add(&file, mean, "sdiddfss", "latency", 0.0, 0, INFINITY, -INFINITY, 1.0, "", "ms");
    file.thread = 3;
    event_file_add(&file, sum, "sdf", "sales", 1.0, 0.5);
    event_file_add(&file, sum, "sdf", "sales", 2.0, 0.5);
    return file;
}

static void test_event_counters(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = counters_build();
    assert_rows(&file, "counters FILE --view series --process 100",
                "label,kind,unit,mean,min,max,last,count,sum",
                "'latency','mean','ms',19,2,90,null,10,190;"
                "'level{disk:a}','gauge','%',2,-1,5,-1,null,null;"
                "'sales','rate','/s',20,10,22.5,22.5,null,100");
    assert_rows(&file, "counters FILE -c latency", "time_ms,interval_ms,value,count,min",
                "1000,1000,10,1,10;5000,4000,20,9,2;6000,1000,null,0,null");
    assert_rows(&file, "counters FILE --process 200", "instance,value", "1,2;2,4");
    assert_rows(&file, "counters FILE -c Shop/sales --from 2000 --to 5000", "value,sum", "22.5,90");
    assert_rows(&file, "counters FILE -c sales -c disk:a --top 2", "name", "'level';'sales'");
    assert_answer(&file, "counters FILE --top 2", "summary.points", "9");
    assert_answer(&file, "counters FILE", "summary.series.0.mean", "19");
    assert_says(&file, "counters FILE", 0, "▄▄▄██████████     sales");
    assert_says(&file, "counters FILE --view points --top 2", 0, "7 more rows");
    assert_says(&file, "counters FILE -c latancy", 1, "are latency");
    assert_says(&file, "counters FILE --thread 11", 2, "--thread");
}

static void test_metrics(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t start = event_file_declare(&file, METRICS, 2, 0, "CollectionStart",
                                        "t:intervalStartTime t:intervalEndTime");
    uint32_t stop = event_file_declare(&file, METRICS, 3, 0, "CollectionStop", "");
    uint32_t rate =
        event_file_declare(&file, METRICS, 4, 1, "Counter", INSTRUMENT "s:rate s:value");
    uint32_t gauge =
        event_file_declare(&file, METRICS, 5, 1, "Gauge", INSTRUMENT "s:lastValue i:instrumentId");
    uint32_t histogram = event_file_declare(&file, METRICS, 6, 1, "Histogram",
                                            INSTRUMENT "s:quantiles i:count d:sum");
    uint32_t level =
        event_file_declare(&file, METRICS, 16, 1, "UpDown", INSTRUMENT "s:rate s:value");
    event_file_add(&file, rate, "ssssss", "M", "orders", "", "a=1", "7", "7");
    collection_start(&file, start, 1000, 1);
    event_file_add(&file, rate, "ssssss", "M", "orders", "", "a=1", "30", "37");
    event_file_add(&file, rate, "ssssss", "M", "seen", "", "", "", "500");
    event_file_add(&file, gauge, "sssssi", "M", "heat", "Cel", "", "-1.5", 8);
    event_file_add(&file, histogram, "sssssid", "M", "weight", "kg", "", "0.5=2;0.95=3;0.99=4", 1,
                   2.0);
    event_file_add(&file, stop, "");
    collection_start(&file, start, 3000, 2); // a second late
    event_file_add(&file, rate, "ssssss", "M", "orders", "", "a=1", "30", "67");
    event_file_add(&file, gauge, "sssssi", "M", "heat", "Cel", "", "3", 9);
    event_file_add(&file, histogram, "sssssid", "M", "weight", "kg", "", "0.5=1;0.95=1;0.99=1E+01",
                   3, 18.0);
    event_file_add(&file, level, "ssssss", "M", "queue", "", "", "-3", "7");
    event_file_add(&file, stop, "");
    collection_start(&file, start, 9000, 9); // after a gap
    event_file_add(&file, rate, "ssssss", "M", "orders", "", "a=1", "0", "99");
    event_file_add(&file, histogram, "sssssid", "M", "weight", "kg", "", "", 0, 0.0);
    event_file_add(&file, gauge, "sssssi", "M", "heat", "Cel", "", "1,5", 8);
    event_file_add(&file, gauge, "ss", "M", "cut short");
    event_file_add(&file, event_file_declare(&file, METRICS, 13, 0, "HistogramLimitReached", ""),
                   "");

    assert_rows(&file, "counters FILE -c orders", "interval_ms,value,sum",
                "null,null,7;1000,30,30;2000,15,30;1000,0,0");
    assert_rows(&file, "counters FILE -c weight", "value,count,p50,p95,p99",
                "2,1,2,3,4;6,3,1,1,10;null,0,null,null,null");
    assert_rows(&file, "counters FILE --view series", "label,kind,mean,max,sum,worst_p99",
                "'heat','gauge',-1.5,-1.5,null,null;'heat #2','gauge',3,3,null,null;"
                "'orders{a=1}','rate',15,30,67,null;'queue','gauge',7,7,null,null;"
                "'seen','rate',null,null,null,null;'weight','histogram',5,null,20,10");
    assert_answer(&file, "counters FILE", "quality.undecoded_events", "2");
    assert_says(&file, "counters FILE", 0, "MaxHistograms");
}

static void test_no_counters_are_not_zero(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    event_file_add(&file, event_file_declare(&file, "Shop", 1, 0, "Order", ""), "");
    assert_answer(&file, "counters FILE -c cpu", "summary.points", "null");
    assert_says(&file, "counters FILE", 0, "--counters");
}

static void test_a_rate_is_zero_until_it_appears(void **state G_GNUC_UNUSED)
{
    g_auto(event_file) file = event_file_begin();
    uint32_t start = event_file_declare(&file, METRICS, 2, 0, "CollectionStart",
                                        "t:intervalStartTime t:intervalEndTime");
    uint32_t rate =
        event_file_declare(&file, METRICS, 4, 1, "Counter", INSTRUMENT "s:rate s:value");
    for (int second = 1; second <= 10; second++) {
        collection_start(&file, start, 1000 * second, second);
        if (second < 9)
            continue;
        event_file_add(&file, rate, "ssssss", "M", "errors", "", "", "50", "");
        event_file_add(&file, rate, "ssssss", "M", "observed", "", "", second == 9 ? "" : "7", "");
    }
    assert_rows(&file, "counters FILE --view series", "name,mean,min,sum",
                "'errors',10,0,100;'observed',7,7,7");
    assert_rows(&file, "counters FILE --view series -c errors --from 5000", "mean", "20");
    assert_rows(&file, "counters FILE --view series -c errors --from 9500", "mean,min", "50,50");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_event_counters),
        cmocka_unit_test(test_metrics),
        cmocka_unit_test(test_no_counters_are_not_zero),
        cmocka_unit_test(test_a_rate_is_zero_until_it_appears),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

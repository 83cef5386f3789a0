#include "record/clock.h"
#include "record/trigger/open_pairs.h"
#include "rig.h"
#include "unit.h"

#include <signal.h>
#include <sys/wait.h>

#define HOSTING "Microsoft.AspNetCore.Hosting"
#define TYPE(rig, fields, ...) rig_type(rig, (struct nettrace_metadata){__VA_ARGS__}, fields)

// It stops on another thread than it starts on; with a negative duration, never.
static void request_log(struct rig *rig, uint32_t number, double ms, double duration_ms)
{
    struct recorded_type *start =
        TYPE(rig, "method:s path:s", HOSTING, "RequestStart", 3, .opcode = 1);
    struct recorded_type *stop = TYPE(rig, "", HOSTING, "RequestStop", 4, .opcode = 2);
    g_autofree char *path = g_strdup_printf("/orders/%u", number);
    if (duration_ms >= 0)
        rig_set_activity(rig_log(rig, stop, ms + duration_ms, 100 + number, ""), number);
    rig_set_activity(rig_log(rig, start, ms, 1, "ss", "GET", path), number);
}

static void throw_log(struct rig *rig, double ms, const char *type, const char *message)
{
    rig_log(rig, TYPE(rig, "", CLR, "", 80, .version = 1), ms, 1, "ssnn", type, message, 0, 0);
}

static void test_requests(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("request>2s");
    for (uint32_t i = 1; i <= 100; i++)
        request_log(rig, i, 30 * i, i % 2 == 0 ? 1999 : 1);
    assert_false(rig_run(rig, 10000));
    g_autofree char *status = triggers_describe(rig->triggers);
    assert_string_equal(status, "request>2s (longest 1999 ms)");
    request_log(rig, 101, 10010, 2001);
    rig_assert_fires(rig, 12010, "GET /orders/101 took 2001 ms in");
    assert_int_equal(rig->firing->pid, rig->child);
}

static void test_a_request_that_never_ends(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("request>2s");
    request_log(rig, 1, 50, -1);
    for (uint32_t i = 2; i < 100; i++)
        request_log(rig, i, 40 * i, 10);
    rig_assert_fires(rig, 2050, "GET /orders/1 had not ended after 2");
}

static void test_a_stop_that_is_late_or_lost_is_no_hang(void **state G_GNUC_UNUSED)
{
    enum {
        BACKLOG,
        LOSS,
        STOPPED,
        KILLED,
        CAUSES
    };
    for (int cause = 0; cause < CAUSES; cause++) {
        g_autoptr(rig) rig = rig_new("request>1s");
        request_log(rig, 1, 50, cause == BACKLOG ? 900 : -1);
        assert_false(rig_run(rig, 500));
        if (cause == BACKLOG)
            rig->backlog_ms = 5000;
        else if (cause == LOSS)
            rig->process->managed.lost_events++;
        else if (kill(rig->child, cause == STOPPED ? SIGSTOP : SIGKILL) == 0)
            waitid(P_PID, (id_t)rig->child, &(siginfo_t){0}, WEXITED | WSTOPPED | WNOWAIT);
        assert_false(rig_run(rig, 20000));
    }
}

static void test_a_threshold_decays(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig =
        rig_new_with("request>1s", (struct trigger_wish){.decay_ns = 1000 * NS_PER_SECOND}, NULL);
    request_log(rig, 1, 400000, 500);
    request_log(rig, 2, 600000, 500);
    assert_false(rig_run(rig, 600000));
    assert_true(rig_run(rig, 601400));
    assert_has(rig->firing->reason, "/orders/2 took 500 ms");
    assert_has(rig->firing->reason, "the threshold had fallen to 3");
}

static void test_exceptions(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) any = rig_new("exception");
    rig_assert_warns(any, "no events came from a .NET runtime");
    throw_log(any, 50, "A", "");
    rig_assert_fires(any, 50, "threw A: ");

    g_autoptr(rig) rig = rig_new("exception ~ Timeout\\w+: .*late$");
    throw_log(rig, 50, "System.TimeoutException", "LATE");
    throw_log(rig, 60, "System.Exception", "Timeout, late");
    assert_false(rig_run(rig, 2000));
    rig_assert_warns(rig, NULL);
    throw_log(rig, 2050, "System.TimeoutException", "too\n\x1b[2J late");
    rig_assert_fires(rig, 2050, "\\x1b[2J late");
    assert_null(strchr(rig->firing->reason, '\n'));
}

static void test_a_process_filter(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) other =
        rig_new_with("exception", (struct trigger_wish){.process = "Shop"}, NULL);
    throw_log(other, 50, "A", "");
    assert_false(rig_run(other, 2000));
    rig_assert_warns(other, "limited to 'Shop'");
    g_autoptr(rig) own = rig_new_with("event:Clr/Exception/Start;Process=RECORD_TRIGGER_EVENT_TEST",
                                      (struct trigger_wish){.process = "Shop"}, NULL);
    throw_log(own, 50, "A", "");
    rig_assert_fires(own, 50, "ExceptionType=A");
}

static void test_one_event(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        {"event:Shop/Order/Start", "name=ann"},
        {"event:*Shop/orderstart;Verbose=true;", "name=ann"},
        {"event:Shop/EventID(7);FieldFilter=size>5", "name=Bob"},
        {"event:Shop/OrderStart;FieldFilter=name~^[a-c].B$;FieldFilter=size!=9", "name=cob"},
        {"event:Shop/OrderStart;FieldFilter=size>50", NULL, NULL},
        {"event:Shop/Order", NULL, "The nearest that did are Order/Start"},
        {"event:shop/OrderStart", NULL, "shop gave no events"},
        {"event:Shop/OrderStart;FieldFilter=sise!=5", NULL, "the nearest are size"},
        {"event:Shop/OrderStart;FieldFilter=size>big", NULL, "size is a number"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(rig) rig = rig_new(cases[i][0]);
        struct recorded_type *order =
            TYPE(rig, "name:s size:n", "Shop", "OrderStart", 7, .opcode = 1);
        rig_log(rig, order, 10, 1, "sn", "ann", 5);
        rig_log(rig, order, 20, 1, "sn", "Bob", 9);
        rig_log(rig, order, 30, 1, "sn", "cob", 10);
        assert_int_equal(rig_run(rig, 900), cases[i][1] != NULL);
        if (cases[i][1])
            assert_has(rig->firing->reason, cases[i][1]);
        else
            rig_assert_warns(rig, cases[i][2]);
    }
}

// Job 1 takes 300 ms and job 2 takes 100. Each ends on the other's thread, and so thread 1 is busy
// for 150 ms and thread 2 for 250.
static void test_pairs(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"TriggerMSec=299", "id=1 kind=slow took 300 ms"},
        {"TriggerMSec=301"},
        {"TriggerMSec=299;StartStopID=ID;StopEvent=Shop/JobEnd", "took 300 ms"},
        {"TriggerMSec=249;StartStopID=ThreadID", "id=2 kind=fast took 250 ms"},
        {"TriggerMSec=251;StartStopID=ThreadID"},
        {"TriggerMSec=99;FieldFilter=kind=fast", "took 100 ms"},
        {"TriggerMSec=101;FieldFilter=kind=fast"},
        {"TriggerMSec=500;StopEvent=EventID(9)", "had not ended"},
        {"TriggerMSec=500;StartStopID=kind"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("event:Shop/JobBegin;", cases[i][0], NULL);
        g_autoptr(rig) rig = rig_new(text);
        struct recorded_type *begin = TYPE(rig, "id:n kind:s", "Shop", "JobBegin", 4);
        struct recorded_type *end = TYPE(rig, "id:n", "Shop", "JobEnd", 5);
        rig_log(rig, begin, 10, 1, "ns", 1, "slow");
        rig_log(rig, begin, 60, 2, "ns", 2, "fast");
        rig_log(rig, end, 160, 1, "n", 2);
        rig_log(rig, end, 310, 2, "n", 1);
        assert_int_equal(rig_run(rig, 5000), cases[i][1] != NULL);
        if (cases[i][1])
            assert_has(rig->firing->reason, cases[i][1]);
    }
}

static void test_a_tracepoint_that_may_have_been_lost(void **state G_GNUC_UNUSED)
{
    for (uint64_t lost_events = 0; lost_events < 2; lost_events++) {
        g_autoptr(rig) rig = rig_new("event:kernel/a:enter;TriggerMSec=500;StopEvent=a:exit");
        rig_log(rig, TYPE(rig, "", "kernel", "a:enter", 1), 0, 1, "");
        triggers_note_losses(rig->triggers, lost_events);
        assert_int_equal(rig_run(rig, 1400), lost_events == 0);
    }
}

static void test_ids_that_never_match_are_no_hang(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("event:Shop/Send;TriggerMSec=500;StopEvent=Reply");
    rig_log(rig, TYPE(rig, "url:s", "Shop", "Send", 1), 10, 1, "s", "/a");
    rig_log(rig, TYPE(rig, "status:n", "Shop", "Reply", 9), 20, 1, "n", 200);
    assert_false(rig_run(rig, 5000));
    rig_assert_warns(rig, "StartStopID");
}

static void test_open_pairs_keep_only_what_is_open(void **state G_GNUC_UNUSED)
{
    struct open_pairs pairs = {0};
    const struct event_type type = {0};
    assert_null(open_pairs_stop(&pairs, LITERAL("late"), 20));
    assert_int_equal(
        open_pairs_start(&pairs, &(struct open_pair){10, 1, &type, .id = LITERAL("late")}), 20);
    for (int64_t i = 0; i < 3000; i++) {
        if (i % 3 != 0)
            open_pairs_start(
                &pairs, &(struct open_pair){i, 1, i % 3 == 1 ? &type : NULL, .id = BYTES_OF(i)});
        if (i % 3 != 2)
            g_free(open_pairs_stop(&pairs, BYTES_OF(i), i));
        open_pairs_expire(&pairs, 0, i - 30);
        assert_in_range(g_hash_table_size(pairs.by_id), 1, 21);
    }
    open_pairs_expire(&pairs, 0, INT64_MAX);
    assert_int_equal(pairs.size_bytes, 0);
    open_pairs_deinit(&pairs);
}

static void gauges_log(struct rig *rig, const char *source, const char *name, const double *values,
                       size_t count)
{
    struct recorded_type *type =
        TYPE(rig, "Name:s Mean:f Count:n IntervalSec:f", source, "EventCounters");
    for (size_t i = 0; i < count; i++)
        rig_log(rig, type, 1000 * (double)i + 10 - (double)i, 1, "sfnf", name, values[i], 1, 1.0);
}

static void test_counters(void **state G_GNUC_UNUSED)
{
    static const double values[] = {9, 9, 1, 8, 8, 8, 4};
    static const struct {
        const char *trigger;
        int report; // at which it fires, or -1
        const char *words;
    } cases[] = {
        {"counter:Shop/queue>5", 0, "was 9"},
        {"counter: Shop / Queue <= 1", 2, "queue of"},
        {"counter:Shop/queue>5 for 2s", 5, "was 8"},
        {"counter:Shop/queue>5 for 3s", -1},
        {"counter:Shop/queue>9", -1},
        {"counter:Shop/qeue>1", -1, "the nearest are queue"},
        {"counter:Other/queue>1", -1, "never reported"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(rig) rig = rig_new(cases[i].trigger);
        gauges_log(rig, "Shop", "queue", values, G_N_ELEMENTS(values));
        if (cases[i].report >= 0) {
            rig_assert_fires(rig, 999 * cases[i].report + 10, cases[i].words);
        } else {
            assert_false(rig_run(rig, 20000));
            rig_assert_warns(rig, cases[i].words);
        }
    }
}

static void test_the_first_cpu_usage_is_no_reading(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("counter:cpu-usage<5");
    gauges_log(rig, "System.Runtime", "cpu-usage", (const double[]){0.004, 50, 3}, 3);
    rig_assert_fires(rig, 2008, "was 3");
}

static void test_the_last_events_still_fire(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("request>5ms");
    request_log(rig, 1, 1e6, 10);
    for (size_t i = 0; i < rig->unsent.count; i++)
        triggers_take(rig->triggers, &rig->unsent.items[i]);
    assert_false(rig_run(rig, 100));
    assert_has(triggers_finish(rig->triggers, INT64_MAX)->reason, "took 10 ms");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_requests),
        cmocka_unit_test(test_a_request_that_never_ends),
        cmocka_unit_test(test_a_stop_that_is_late_or_lost_is_no_hang),
        cmocka_unit_test(test_a_threshold_decays),
        cmocka_unit_test(test_exceptions),
        cmocka_unit_test(test_a_process_filter),
        cmocka_unit_test(test_one_event),
        cmocka_unit_test(test_pairs),
        cmocka_unit_test(test_a_tracepoint_that_may_have_been_lost),
        cmocka_unit_test(test_ids_that_never_match_are_no_hang),
        cmocka_unit_test(test_open_pairs_keep_only_what_is_open),
        cmocka_unit_test(test_counters),
        cmocka_unit_test(test_the_first_cpu_usage_is_no_reading),
        cmocka_unit_test(test_the_last_events_still_fire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The built traces come from a machine with two CPUs.
#include "builders/trace_builder.h"
#include "unit.h"

enum {
    WORK = 0x1000,
    SLEEP = 0x2000,
    POLL = 0x3000,
    ENTER = 0x4000,
    NATIVE_CALL = 0x5000
};

static struct trace_builder program_begin(const char *const key[2])
{
    struct trace_builder b = trace_builder_begin(6, 8, key);
    build_module(&b);
    build_method(&b, METHOD_LOAD, WORK, "T", "Work");
    build_method(&b, METHOD_LOAD, NATIVE_CALL, "T", "Compress");
    build_method(&b, METHOD_LOAD, SLEEP, "System.Threading.Thread", "Sleep");
    build_method(&b, METHOD_LOAD, POLL, "System.Threading.Thread", "PollGC");
    build_method(&b, METHOD_LOAD, ENTER, "System.Threading.Monitor", "Enter");
    return b;
}

static void sample(struct trace_builder *b, double ms, uint64_t tid, enum built_sample_kind kind,
                   uint64_t address)
{
    b->ms = ms;
    b->tid = tid;
    build_thread_sample(b, kind, &address, 1);
}

static void assert_thread_ms(struct trace_builder *b, const char *source_name, uint64_t tid,
                             double expected)
{
    const struct stack_source *source = built_source(b, source_name);
    double total = 0;
    for (size_t i = 0; i < source->samples.count; i++) {
        if (b->trace->threads.items[source->samples.items[i].thread].tid == tid)
            total += source->samples.items[i].metric;
    }
    assert_float_equal(total, expected, 1e-5);
}

static void thread_time_lasts_until_a_round_misses_the_thread(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = program_begin(NULL);
    static const double rounds_ms[] = {10, 12, 17, 20, 30};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds_ms); i++) {
        sample(&b, rounds_ms[i], 1, IN_EXTERNAL_CODE, SLEEP);
        if (i != 2 && i != 3)
            sample(&b, rounds_ms[i], 2, IN_MANAGED_CODE, WORK);
    }
    // The last round counts for the sampler's interval of 1 ms.
    assert_thread_ms(&b, "thread-time", 1, 20 + 1);
    assert_thread_ms(&b, "thread-time", 2, 7 + 1);
    assert_null(b.source->estimate);
    assert_thread_ms(&b, "cpu", 1, 0);
    assert_thread_ms(&b, "cpu", 2, 7 + 1);
    assert_non_null(b.source->estimate);
    assert_null(b.source->remark);
}

static void waits_are_left_out_and_unknown_calls_remarked_on(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = program_begin(NULL);
    sample(&b, 0, 1, IN_MANAGED_CODE, SLEEP);
    sample(&b, 1, 1, IN_MANAGED_CODE, ENTER + 1); // spinning
    sample(&b, 3, 1, IN_MANAGED_CODE, ENTER + 2); // blocked, as the next sample shows
    sample(&b, 7, 1, IN_EXTERNAL_CODE, ENTER + 2);
    sample(&b, 15, 1, IN_EXTERNAL_CODE, NATIVE_CALL);
    assert_string_equal(built_samples(&b, "cpu"),
                        "App!System.Threading.Monitor.Enter()=2 App!T.Compress()=1");
    assert_non_null(strstr(b.source->remark, "33%"));
}

static void a_gc_poll_is_charged_to_its_caller(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = program_begin(NULL);
    build_thread_sample(&b, IN_EXTERNAL_CODE, FRAMES(POLL, POLL + 1, WORK));
    b.ms = 2;
    build_thread_sample(&b, IN_EXTERNAL_CODE, FRAMES(POLL, ENTER));
    b.ms = 5;
    build_thread_sample(&b, IN_MANAGED_CODE, FRAMES(POLL + 2));
    assert_string_equal(built_samples(&b, "cpu"),
                        "App!T.Work()=2 App!System.Threading.Monitor.Enter()=3 "
                        "App!System.Threading.Thread.PollGC()=1");
    assert_null(b.source->remark);
}

// Four threads work for 4 ms on two CPUs, then one works alone for 3 ms. A fifth sleeps throughout.
static void running_threads_share_the_cpus(void **state G_GNUC_UNUSED)
{
    for (uint64_t processes = 1; processes <= 2; processes++) {
        g_auto(trace_builder) b = program_begin(NULL);
        for (int ms = 0; ms < 7; ms++) {
            for (uint64_t tid = 1; tid <= 5; tid++) {
                b.pid = STREAM_PID + (tid == 3 || tid == 4 ? processes - 1 : 0);
                if (ms < 4 || tid == 1 || tid == 5)
                    sample(&b, ms, tid, IN_MANAGED_CODE, tid == 5 ? SLEEP : WORK);
            }
        }
        assert_thread_ms(&b, "cpu", 1, 2 + 3);
        for (uint64_t tid = 2; tid <= 4; tid++)
            assert_thread_ms(&b, "cpu", tid, 2);
        assert_thread_ms(&b, "thread-time", 4, 4);
    }
}

static void kernel_samples_are_preferred_and_weigh_their_interval(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = program_begin((const char *[]){"Perfglass.CpuIntervalNs", "250000"});
    sample(&b, 1, 1, IN_MANAGED_CODE, WORK);
    build_cpu_sample(&b, 1, FRAMES(WORK));
    assert_thread_ms(&b, "cpu", 1, 0.25);
    assert_null(b.source->estimate);
}

static void no_samples_mean_no_cpu_only_if_the_sampler_was_on(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) off = program_begin(NULL);
    assert_non_null(built_source(&off, "cpu")->not_recorded);
    g_auto(trace_builder) on =
        program_begin((const char *[]){"Perfglass.CpuIntervalNs", "1000000"});
    assert_null(built_source(&on, "cpu")->not_recorded);
}

static void time_found_at_an_exit_is_spread_over_the_thread(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = program_begin(NULL);
    build_mapping(&b, 1, 0x800, 0x830, MAPPING_NAME_LABELS);
    build_symbol(&b, 1, 0x820, 0x821, LABEL_EXITED);
    for (int i = 1; i <= 6; i++) {
        b.ms = 10 * i;
        build_cpu_sample(&b, 1, FRAMES(WORK));
    }
    b.ms = 100;
    for (int i = 0; i < 4; i++)
        build_cpu_sample(&b, 1, FRAMES(0x820));
    const struct sample *missed = built_source(&b, "cpu")->samples.items + 6;
    static const int64_t expected_ms[] = {20, 40, 60, 100};
    for (size_t i = 0; i < G_N_ELEMENTS(expected_ms); i++)
        assert_int_equal(missed[i].time_ns, expected_ms[i] * NS_PER_MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_time_lasts_until_a_round_misses_the_thread),
        cmocka_unit_test(waits_are_left_out_and_unknown_calls_remarked_on),
        cmocka_unit_test(time_found_at_an_exit_is_spread_over_the_thread),
        cmocka_unit_test(a_gc_poll_is_charged_to_its_caller),
        cmocka_unit_test(running_threads_share_the_cpus),
        cmocka_unit_test(kernel_samples_are_preferred_and_weigh_their_interval),
        cmocka_unit_test(no_samples_mean_no_cpu_only_if_the_sampler_was_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

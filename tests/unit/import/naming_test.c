// From addresses to names, through processes that come and go.
#include "builders/trace_builder.h"
#include "unit.h"

static const char *const OUR_KEY[] = {"Perfglass.Version", "1"};

static const char *root_of(struct trace_builder *builder, size_t sample)
{
    const struct stack_source *source = builder->source;
    return built_path(builder, source->thread_roots.items[source->samples.items[sample].thread]);
}

static void methods_are_named_by_time_in_every_version_and_width(void **state G_GNUC_UNUSED)
{
    for (uint32_t format = 0; format < 8; format++) {
        uint32_t pointer_size = format % 2 ? 8 : 4;
        uint64_t main = pointer_size == 4 ? 0xf0001000 : 0x7f00f0001000, reused = main + 0x1000;
        g_auto(trace_builder) b = trace_builder_begin(3 + format / 2, pointer_size, NULL);
        b.ms = 1;
        build_method(&b, METHOD_LOAD, reused, "T", "Old");
        build_thread_sample(&b, IN_MANAGED_CODE, FRAMES(reused, main + 9));
        b.ms = 2;
        build_method(&b, METHOD_UNLOAD, reused, "T", "Old");
        b.ms = 3;
        build_thread_sample(&b, IN_MANAGED_CODE, FRAMES(reused, main + 9));
        b.ms = 4;
        build_thread_sample(&b, IN_MANAGED_CODE, FRAMES(reused + BUILT_METHOD_BYTES, main + 9));
        build_method(&b, METHOD_RUNDOWN, reused, "T", "New");
        build_method(&b, METHOD_RUNDOWN, main, "T", "Main");
        build_module(&b);
        assert_string_equal(
            built_samples(&b, "thread-time"),
            "App!T.Main();App!T.Old()=2 App!T.Main();App!T.New()=1 App!T.Main();?!?=1");
        assert_true(
            g_str_has_prefix(root_of(&b, 0), pointer_size == 4 ? "Process32" : "Process64"));
    }
}

// Every program has other code at the same address.
static void program_run(struct trace_builder *b, enum built_type announcement, const char *name)
{
    b->ms++;
    build_process(b, announcement, name);
    build_mapping(b, g_str_hash(name), 0x1000, 0x2000, name);
    build_cpu_sample(b, 1, FRAMES(0x1800));
}

static void a_reused_pid_and_an_exec_begin_new_processes(void **state G_GNUC_UNUSED)
{
    g_auto(trace_builder) b = trace_builder_begin(6, 8, OUR_KEY);
    program_run(&b, PROCESS_EXISTING, "first");
    build_method(&b, METHOD_LOAD, 0x1800, "T", "OfTheFirst");
    program_run(&b, PROCESS_EXISTING, "first"); // as each segment says again
    program_run(&b, PROCESS_CREATE, "second");
    build_exec(&b);
    program_run(&b, PROCESS_EXISTING, "third");
    assert_string_equal(
        built_samples(&b, "cpu"),
        "ManagedModule!T.OfTheFirst()=1 ManagedModule!T.OfTheFirst()=1 second!?=1 third!?=1");
    assert_string_equal(root_of(&b, 0), "Process64 first (4242);Thread (10) CPU=2ms");
    assert_string_equal(root_of(&b, 2), "Process64 second (4242);Thread (10) CPU=1ms");
    assert_string_equal(root_of(&b, 3), "Process64 third (4242);Thread (10) CPU=1ms");
}

static void another_recorder_gives_weights_and_has_its_roots_checked(void **state G_GNUC_UNUSED)
{
    const uint64_t kernel = 0xffffffff81000000;
    g_auto(trace_builder) b = trace_builder_begin(6, 8, NULL);
    build_cpu_sample(&b, 3, FRAMES(kernel + 5, 0x5010, 0x10ff));
    build_cpu_sample(&b, 2, FRAMES(0x1100));
    build_cpu_sample(&b, 1, FRAMES(0x5010));
    build_cpu_sample(&b, 1, NULL, 0);
    b.ms = 9; // the names come last, and a symbol even before its mapping
    build_process(&b, PROCESS_EXISTING, "host");
    build_symbol(&b, 1, 0x1000, 0x10ff, "start");
    build_mapping(&b, 1, 0x1000, 0x2000, "/lib/libc.so.6");
    build_mapping(&b, 2, 0x5000, 0x6000, "/memfd:doublemapper (deleted)");
    build_symbol(&b, 2, 0x5000, 0x50ff, "class [Lib]R [App] T::Run(int32[])[OptimizedTier1]");
    build_mapping(&b, 3, kernel, kernel + 0x1000, "vmlinux");
    build_symbol(&b, 3, kernel, kernel + 9, "schedule");
    assert_string_equal(built_samples(&b, "cpu"),
                        "libc.so.6!start;App!T::Run(int32[]);vmlinux!schedule=3 libc.so.6!?=2 "
                        "BROKEN;App!T::Run(int32[])=1 BROKEN=1");
    assert_null(b.source->estimate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(methods_are_named_by_time_in_every_version_and_width),
        cmocka_unit_test(a_reused_pid_and_an_exec_begin_new_processes),
        cmocka_unit_test(another_recorder_gives_weights_and_has_its_roots_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What the qualifiers of a recording become.
#include "cli/perfview/stop_variables.h"
#include "cli/perfview/translated.h"
#include "unit.h"

#define START(qualifiers, options)                                                                 \
    {                                                                                              \
        "start -o x " qualifiers, "start " options " -o x"                                         \
    }
#define COUNTER(text, options)                                                                     \
    START("/MinSecForTrigger:0 '/StopOnPerfCounter:" text "'", "--stop-on " options)

static void sizes_times_and_targets_carry_over(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"collect -o x /MaxCollectSec:60", "collect --duration 60 --ring-mb 500 -o x"},
        {"collect -o x /CircularMB:0", "collect -o x"}, START("/CircularMB:0", "--ring-mb 0"),
        START("/MaxCollectSec:60", "--duration 60"), START("/FocusProcess:12", "--pid 12"),
        START("/FocusProcess:Shop.EXE", "--process Shop"),
        START("/DumpHeap /CollectMultiple:3", "--repeat 3 --snapshot-at-stop")));
    assert_notes(EXAMPLES({"start /Process:Shop", "does not narrow"}));
}

static void kernel_keywords_choose_sources(G_GNUC_UNUSED void **state)
{
    assert_translations(
        EXAMPLES({"start -o x /KernelEvents:Default", "start -o x"},
                 {"start -o x /KernelEvents:0x101270F", "start -o x"},
                 START("/KernelEvents:ThreadTime", "--thread-time"),
                 START("/KernelEvents:Default-Profile", "--sampler none"),
                 START("/KernelEvents:Default+DiskIO,DiskIOInit", "--kernel-events disk-io"),
                 START("/KernelEvents:verbose-Memory-VirtualAlloc-VAMap",
                       "--thread-time --kernel-events file-io"),
                 START("/KernelEvents:128", "--kernel-events syscalls --sampler none"),
                 START("/CpuCounters:BranchMispredictions:10000,cycles",
                       "--kernel-events branch-misses/10000 --kernel-events cycles")));
    assert_notes(EXAMPLES({"start /KernelEvents:Verbose", "nothing equal: Registry"}));
    assert_refusals(EXAMPLES({"start /KernelEvents:Default+Registry", "keyword Registry"},
                             {"start /KernelEvents:FileOI", "FileIO"},
                             {"start /KernelEvents:+FileIO", "a keyword is missing"}));
}

static void runtime_keywords_choose_a_profile(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"start -o x /ClrEvents:Default /ClrEventLevel:Verbose", "start -o x"},
        {"start -o x /ClrEvents:0x14C14FCCBD", "start -o x"},
        START("/ClrEvents:Default+GCHandle", "--providers Clr:0x2:5"),
        START("/ClrEvents:None", "--profile cpu"),
        START("/ClrEvents:16384 /KernelEvents:None", "--profile none --providers Clr:0x4000:5"),
        START("/ClrEvents:GC+Stack /ClrEventLevel:Informational",
              "--profile cpu --providers Clr:0x40000001:4"),
        START("/GCOnly", "--profile gc --sampler none"),
        START("/GCCollectOnly /GCTriggeredStacks", "--profile gc-collect --providers Clr:0x1:4"),
        START("/GCCollectOnly /ThreadTime", "--thread-time --profile cpu --providers Clr:0x1:4"),
        START("/OnlyProviders:*Shop:::@StacksEnabled=true",
              "--profile none --providers *Shop:::@StacksEnabled=true"),
        START("/TplEvents:Default /JITInlining",
              "--providers Clr:0x1000:5 --providers .NetTasks:0x1ff:5")));
    assert_refusals(EXAMPLES({"start /ClrEvents:Contension", "nearest are Contention"},
                             {"start /ClrEventLevel:Loud", "a level is"}));
}

static void intrusive_keywords_come_only_by_name(G_GNUC_UNUSED void **state)
{
    assert_translations(
        EXAMPLES(START("/Providers:Clr", "--providers Clr"),
                 START("/Providers:clr:*:4:K=V", "--providers clr:0xfffffffffd07ffff:4:K=V"),
                 START("/Providers:Clr:14c14fccbd:K=V", "--providers Clr:0x14c107ccbd:K=V"),
                 START("/Providers:Clr:10", "--providers Clr:10"),
                 START("/ClrEvents:All", "--providers Clr:0xffffffeb3c003302:5"),
                 START("/ClrEvents:Default+Type", "--providers Clr:0x80000:5")));
    assert_notes(EXAMPLES(
        {"start /ClrEvents:Default+Type", "lack names"},
        {"start /Providers:Clr:0x800000", "forces a full GC"},
        {"start -o x /ClrEvents:All /Providers:ClrRundown,{A669021C-C450-4609-A035-5AF59AF4DF18}",
         ""}));
}

static void process_filters_become_targets(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        START("'/Providers:A:@ProcessIDFilter=7  8;K=V'", "--pid 7 --pid 8 --providers A:;K=V"),
        START("/Providers:A:1:4:@processnamefilter=Shop.exe", "--process Shop --providers A:1:4:"),
        START("/Providers:A:@ProcessIDFilter=", "--providers A:@ProcessIDFilter="),
        {"start /Providers:A:@ProcessIDFilter=7 -o x -p 9", "start --providers A: -o x -p 9"}));
    assert_notes(EXAMPLES({"start /Providers:A:@ProcessIDFilter=7", "limits all that is recorded"},
                          {"/Providers:A:@ProcessIDFilter=7 run ls", "has no effect"}));
}

static void stop_qualifiers_become_triggers(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        START("/StopOnGCOverMsec:200 /Process:Shop /DecayToZeroHours:1.5",
              "--stop-on gc-pause>200ms --decay-hours 1.5 --trigger-process Shop"),
        START("/StopOnGCSuspendOverMSec:5 /StopOnBGCFinalPauseOverMsec:6 /StopOnRequestOverMsec:0",
              "--stop-on gc-suspend>5ms --stop-on gc-final-pause>6ms"),
        START("/StopOnGen2GC /Process:*", "--stop-on gen2"),
        START("/StopOnException: /StopOnException:a{1,2}",
              "--stop-on exception --stop-on exception~a{1,2}"),
        START("'/StopOnEtwEvent:A/B;FieldFilter=C~x{1,2},D/E'",
              "--stop-on event:A/B;FieldFilter=C~x{1,2} --stop-on event:D/E"),
        START("/StopOnEventLogMessage:app.log@a@b", "--stop-on log:app.log~a@b"),
        START("'/StartOnPerfCounter:Processor:% Processor Time:_Total<5' /MinSecForTrigger:1",
              "--start-on 'machine-cpu<5 for 1s'"),
        {"start -o x /DelayAfterTriggerSec:9 /DecayToZeroHours:1", "start -o x"}));
    assert_refusals(
        EXAMPLES({"start /StopOnEventLogMessage:System@disk", "only Windows has event logs"},
                 {"start /StopOnGen2GC '/StopOnPerfCounter:Process:Working Set:Shop>1'",
                  "the same process"}));
}

static void counters_keep_their_units_and_meaning(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        COUNTER("Processor Information:% processor time:_total > 90.5 ", "machine-cpu>90.5"),
        COUNTER("Memory:Available MBytes:<1000", "available-memory<1048.576MB"),
        COUNTER("Memory:Available KBytes<1000", "available-memory<1.024MB"),
        COUNTER("Process:% Processor Time:Shop>150", "process-cpu>150 --trigger-process Shop"),
        COUNTER("Process:Working Set:12>2000000000", "process-memory>2000MB --trigger-process 12"),
        COUNTER(".NET CLR Memory:% Time in GC:_Global_>20", "counter:time-in-gc>20"),
        COUNTER(".NET CLR Memory:# Bytes in all Heaps:*>5000000", "counter:gc-heap-size>5"),
        COUNTER(".NET CLR Memory:Gen 2 heap size:*>5000000", "counter:gen-2-size>5000000"),
        COUNTER(".NET CLR Exceptions:# of Exceps Thrown/Sec:>9", "counter:exception-count>9"),
        COUNTER("ASP.NET v4.0.30319:Request Execution Time:>2000", "request>2000ms"),
        COUNTER("ASP.NET Applications:Requests/Sec:__Total__<1",
                "counter:Microsoft.AspNetCore.Hosting/requests-per-second<1"),
        START("'/MonitorPerfCounter:.NET CLR Memory:% Time in GC:_Global_@5'",
              "--counters System.Runtime")));
    assert_refusals(EXAMPLES(
        {"start '/StopOnPerfCounter:Process:Private Bytes:Shop>1'",
         "nearest is --stop-on 'process-memory"},
        {"start '/StopOnPerfCounter:Process:% Processor Time:_Total>1'", "'cpu>PERCENT'"},
        {"start '/StopOnPerfCounter:Processor:% Processor Time:3>1'", "whole machine"},
        {"start '/StopOnPerfCounter:Process:Working Set:Shop#1>1'", "name or pid"},
        {"start '/StopOnPerfCounter:Disk:Reads:>1'", "counter:PROVIDER/NAME"},
        {"start '/StopOnPerfCounter:Processor:% Processor Time:_Total'", "in quotes"},
        {"start /StopOnPerfCounter:cpu\\>90", "CATEGORY:COUNTER"},
        {"start '/MonitorPerfCounter:Memory:Available MBytes:@10'", "nothing here records"}));
}

// The shell itself says what each command means.
static void the_stop_command_gets_names_as_data(G_GNUC_UNUSED void **state)
{
#define FOLDER "/a  b/$(echo no)`echo no`;*'\""
    static const struct example examples[] = {
        {"%OUTPUTDIR%", "<" FOLDER ">"},
        {"\"x %OUTPUTDIR% 'y'\"", "<x " FOLDER " 'y'>"},
        {"'x \"%outputdir% y'", "<x \"" FOLDER " y>"},
        {"\\' %OUTPUTBASENAME%x \"\\\"%OUTPUTBASENAME%\"", "<'><-n ax><\"-n a>"},
        {"%OUTPUTDIR%\\%OUTPUTBASENAME%.etl.zip", "<" FOLDER "/-n a.nettrace>"},
        {"out\\%OUTPUTBASENAME%.log 100%", "<out/-n a.log><100%>"},
        {"\"$(printf '[%s]' %OUTPUTDIR% '%OUTPUTBASENAME%')(%OUTPUTDIR%\"",
         "<[" FOLDER "][-n a](" FOLDER ">"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        struct arena arena = {0};
        g_autofree char *typed = g_strconcat("printf '<%s>' ", examples[i].typed, NULL),
                        *out = NULL;
        char *argv[] = {"/bin/sh", "-c", (char *)stop_variables_replace(&arena, typed), NULL};
        char *environment[] = {"PERFGLASS_FOLDER=" FOLDER, "PERFGLASS_BASENAME=-n a", NULL};
        assert_true(g_spawn_sync(NULL, argv, environment, 0, NULL, NULL, &out, NULL, NULL, NULL));
        assert_string_equal(out, examples[i].expected);
        arena_deinit(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_times_and_targets_carry_over),
        cmocka_unit_test(kernel_keywords_choose_sources),
        cmocka_unit_test(runtime_keywords_choose_a_profile),
        cmocka_unit_test(intrusive_keywords_come_only_by_name),
        cmocka_unit_test(process_filters_become_targets),
        cmocka_unit_test(stop_qualifiers_become_triggers),
        cmocka_unit_test(counters_keep_their_units_and_meaning),
        cmocka_unit_test(the_stop_command_gets_names_as_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

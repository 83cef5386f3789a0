// How the words of a command line are told apart, and which files they name.
#include "cli/perfview/qualifiers.h"
#include "cli/perfview/translated.h"
#include "unit.h"

#include <stdbool.h>

static void the_published_lines_translate(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"collect /merge /Zip /AcceptEULA \"/StopOnPerfCounter=Processor:% Processor "
         "Time:_Total>90\" /nogui /NoNGenRundown /DelayAfterTriggerSec=30",
         "collect -o PerfViewData.nettrace --stop-on 'machine-cpu>90 for 3s' "
         "--delay-after-trigger 30"},
        {"/DataFile:HighCPU.etl /BufferSizeMB:256 /Providers:\"Microsoft-Windows-DotNETRuntime:0x1:"
         "5,Microsoft-Windows-DotNETRuntimeRundown:0x1:5\" collect",
         "collect -o HighCPU.nettrace --buffer-mb 256 --providers "
         "Microsoft-Windows-DotNETRuntime:0x1:5"},
        {"/NoGui /AcceptEula /DataFile:Old.etl GcStats", "gc Old.nettrace"}));
}

static void paths_and_commands_are_not_qualifiers(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"gc /tmp/x.nettrace"}, {"gc /merge/a.etl"}, {"gc /zip"}, {"gc /missing"},
        {"run /zip /merge"}, {"run -o /data -- /NoGui"}, {"run /opt/app /ThreadTime --pid"},
        {"run /missing"}, {"collect -o /merge --cgroup /NoGui"}, {"snapshot /Shop"},
        {"stacks x --focus /Process"}, {"mark /Checkout"}, {"mark -- /merge"}, {"collect Shop"},
        {"stack x"}, {"--pid 12"}, {"/zip", "view /zip"},
        {"/zip /merge collect -o /zip", "collect -o /zip"},
        {"/NoGui run -o x /opt/app /NoGui -- -h", "run -o x -- /opt/app /NoGui -- -h"},
        {"run /ThreadTime -o x ls /merge", "run --thread-time -o x -- ls /merge"},
        {"/DataFile /tmp/a.etl collect", "collect -o /tmp/a.nettrace"},
        {"/NoGui gc -- -x", "gc -- -x"}));
}

static void our_options_mix_in_and_win(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"--pid 12 collect", "collect --pid 12"},
        {"--thread-time --cgroup=/a --all collect", "collect --thread-time --cgroup=/a --all"},
        {"--process start /NoGui collect -o x", "collect --process start -o x"},
        {"--stop-command /NoGui -p 3 /FocusProcess:a START -o x",
         "start --stop-command /NoGui -p 3 -o x"},
        {"collect /DataFile:a /CircularMB:5 /MaxCollectSec:9 --output=b --ring-mb 1 --duration=2",
         "collect --output=b --ring-mb 1 --duration=2"},
        {"--reverse /Process:Shop.exe /SkipMSec:5 Stacks a",
         "stacks --process Shop --from 5 --reverse a"},
        {"GcStats a /Process:1 --process 2", "gc --process 2 a"}));
}

static void values_take_every_form(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"start -o x /ThreadTime:FALSE /DumpHeap= /Zip:false /CollectMultiple:0", "start -o x"},
        {"start -o x /Circular=0x10 /CircularMB 16 –ThreadTime",
         "start --ring-mb 16 --thread-time -o x"},
        {"start '/DataFile:\"a b.etl\"' '\"/SampleIntervalMS=.5\"'",
         "start -o 'a b.nettrace' --interval 0.5"},
        {"start -o x '/Providers:A,B:::K=\"1,2\"' /Providers=C,",
         "start --providers A --providers B:::K=\"1,2\" --providers C -o x"}));
    assert_refusals(EXAMPLES(
        {"collect /ThredTime", "nearest are /ThreadTime"}, {"/nogiu collect", "/NoGui"},
        {"run -DataFil:x ls", "nearest are /DataFile"}, {"/DataFil x.etl collect", "/DataFile"},
        {"collect /DataFile", "needs a value"}, {"collect /DataFile /merge", "needs a value"},
        {"collect /DataFile --pid 1", "needs a value"}, {"collect /Zip:maybe", "true or false"},
        {"collect /CircularMB:-1", "takes a number"}, {"collect /MaxCollectSec:5s", "not '5s'"},
        {"collect /Circular:1 /CircularMB:2", "twice"}, {"/NoGui", "no command"},
        {"/NoGui colect", "'colect' is not a command"}));
}

static void files_get_our_extension_and_are_found_again(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"collect a.ETL.zip", "collect -o a.nettrace"}, {"Collect a.b", "collect -o a.b.nettrace"},
        {"start a.nettrace", "start -o a.nettrace"}, {"run -o a.etl ls"},
        {"/GCCollectOnly run ls",
         "run -o PerfViewGCCollectOnly.nettrace --profile gc-collect -- ls"},
        {"diff Old.etl --focus Old.etl Old.etl.zip",
         "diff Old.nettrace --focus Old.etl Old.nettrace"},
        {"gc real.etl"}, {"gc gone.etl"}, {"Old.etl --no-open", "view --no-open Old.nettrace"},
        {"/DataFile:Old", "view Old.nettrace"}, {"merge", "info PerfViewData.etl"},
        {"UserCommand savecpustacksascsv Old.etl Shop 10", "stacks --process Shop Old.nettrace"},
        {"HeapSnapshot Shop.exe", "snapshot -o PerfViewGCHeap.gcdump Shop"},
        {"heapsnapshot 12 heap.etl", "snapshot -o heap.1.gcdump 12"},
        {"HeapSnapshot /Process:12 /DataFile:a.gcDump", "snapshot -o a.gcDump 12"}));
    assert_notes(EXAMPLES({"collect a.etl", "a.nettrace, which commands also find as a.etl"},
                          {"collect real.etl", "real.etl is another file"},
                          {"gc Old.etl", "reading Old.nettrace"},
                          {"collect a.nettrace /Merge", ""}));
    assert_refusals(EXAMPLES(
        {"collect 'C:\\a.etl'", "path of Windows"}, {"collect a.etl /DataFile:b.etl", "one file"},
        {"GcStats a.etl /DataFile:b.etl", "leave one out"}, {"/DataFile:a dump 12", "-o names"}));
}

static void commands_translate_or_say_what_to_type(G_GNUC_UNUSED void **state)
{
    assert_translations(EXAMPLES(
        {"LISTSESSIONS /NoGui", "sessions"}, {"ForceGC Shop", "force-gc Shop"},
        {"Mark hello /SessionName:a", "mark --session a hello"},
        {"stop /DataFile:a.etl /Providers:A /NetworkCapture /SessionName:a", "stop --session a"}));
    assert_refusals(EXAMPLES({"UserCommand DumpEventsAsXml a", "perfglass events"},
                             {"UserCommand GCStat a", "nearest are GCStats"},
                             {"UserCommand", "GCStats"}, {"GuiCollect", "perfglass collect"},
                             {"ForceGC", "takes a process"}, {"stop /DumpHeap", "give it to start"},
                             {"/StopCommand:a run ls", "does not work with run"}));
}

static void every_qualifier_has_its_effect(G_GNUC_UNUSED void **state)
{
    for (const struct qualifier *row = qualifiers; row->name; row++) {
        if (row->effect != EFFECT_NONE && row->effect != EFFECT_NOTE &&
            row->effect != EFFECT_REFUSAL)
            continue;
        const char *command = row->kinds & KIND_READ                       ? "GcStats a"
                              : row->kinds && !(row->kinds & KIND_COLLECT) ? "HeapSnapshot 1"
                                                                           : "collect -o a";
        g_autofree char *typed = g_strdup_printf(
            "/%s:%s %s", row->name, row->type == QUALIFIER_SWITCH ? "true" : "7", command);
        struct example example = {typed, row->text ?: ""};
        (row->effect == EFFECT_REFUSAL ? assert_refusals : assert_notes)(&example, 1);
    }
}

static char *in_any_case(GRand *random, const char *text)
{
    char *copy = g_strdup(text);
    for (char *at = copy; *at; at++)
        *at = g_rand_boolean(random) ? g_ascii_toupper(*at) : g_ascii_tolower(*at);
    return copy;
}

static void qualifier_insert(GPtrArray *groups, GRand *random, const char *name, const char *value)
{
    g_autofree char *spelt = in_any_case(random, name);
    char separator = ":=\n"[g_rand_int_range(random, 0, 3)];
    char *group = g_strdup_printf("%c%s%.*s%s", g_rand_boolean(random) ? '/' : '-', spelt,
                                  value != NULL, &separator, value ?: "");
    g_ptr_array_insert(groups, g_rand_int_range(random, 0, (int)groups->len + 1), group);
}

// Words that stay together are a group, with line ends between them.
static char *groups_translate(GPtrArray *groups)
{
    g_ptr_array_add(groups, NULL);
    g_autofree char *joined = g_strjoinv("\n", (char **)groups->pdata);
    g_auto(GStrv) words = g_strsplit(joined, "\n", 0);
    return translated_words((const char *const *)words, NULL);
}

static void order_case_and_separator_do_not_matter(G_GNUC_UNUSED void **state)
{
    static const char *const pool[][2] = {
        {"DataFile", "/merge/a b.etl"},
        {"ThreadTime"},
        {"GCOnly"},
        {"Merge"},
        {"DumpHeap"},
        {"CircularMB", "20"},
        {"MaxCollectSec", "9"},
        {"ClrEvents", "GC+Stack"},
        {"JITInlining"},
        {"KernelEvents", "Default+FileIO"},
        {"Providers", "*A:1:4:K=V"},
        {"StopOnGen2GC"},
        {"StopOnException", "a:b=c"},
        {"StopOnPerfCounter", "Memory:Available MBytes:<9"},
        {"Process", "start"},
        {"SessionName", "run"},
        {"DelayAfterTriggerSec", "0"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 300; round++) {
        guint32 chosen = g_rand_int(random) | 1;
        g_autofree char *first = NULL;
        for (int spelling = 0; spelling < 4; spelling++) {
            g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
            g_ptr_array_add(groups, in_any_case(random, "collect"));
            g_ptr_array_insert(groups, g_rand_boolean(random), g_strdup("--cgroup\n/NoGui"));
            for (size_t i = 0; i < G_N_ELEMENTS(pool); i++) {
                if (chosen >> i & 1)
                    qualifier_insert(groups, random, pool[i][0], pool[i][1]);
            }
            g_autofree char *line = groups_translate(groups);
            assert_true(g_str_has_prefix(line, "collect -o '/merge/a b.nettrace' "));
            first = first ?: g_strdup(line);
            assert_string_equal(line, first);
        }
    }
}

static void our_own_lines_pass_unchanged(G_GNUC_UNUSED void **state)
{
    static const char *const commands[] = {"run",    "collect", "stacks",
                                           "events", "view",    "snapshot"};
    static const char *const options[] = {"-o", "--process", "--focus", "--stop-command", "--top"};
    static const char *const values[] = {"/NoGui", "-Merge",  "/DataFile:x", "collect", "--",
                                         "/?",     "Old.etl", "/data",       "--pid"};
    static const char *const paths[] = {"/zip", "/merge/a.x", "/tmp/x.trace", "plain", "/opt/app"};
#define ANY(list) ((char *)(list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))])
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GPtrArray) words = g_ptr_array_new();
        g_ptr_array_add(words, ANY(commands));
        for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
            g_ptr_array_add(words, ANY(options));
            g_ptr_array_add(words, ANY(values));
        }
        g_ptr_array_add(words, ANY(paths));
        while (strcmp(words->pdata[0], "run") == 0 && g_rand_boolean(random))
            g_ptr_array_add(words, ANY(values));
        g_ptr_array_add(words, NULL);
        g_autofree char *typed = g_strjoinv(" ", (char **)words->pdata), *notes = NULL;
        g_autofree char *line = translated_words((const char *const *)words->pdata, &notes);
        assert_string_equal(line, typed);
        assert_string_equal(notes, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_published_lines_translate),
        cmocka_unit_test(paths_and_commands_are_not_qualifiers),
        cmocka_unit_test(our_options_mix_in_and_win),
        cmocka_unit_test(values_take_every_form),
        cmocka_unit_test(files_get_our_extension_and_are_found_again),
        cmocka_unit_test(commands_translate_or_say_what_to_type),
        cmocka_unit_test(every_qualifier_has_its_effect),
        cmocka_unit_test(order_case_and_separator_do_not_matter),
        cmocka_unit_test(our_own_lines_pass_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "record/runtime/session_plan.h"

#include "model/recorded.h"
#include "unit.h"

#include <inttypes.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ALL "ffffffffffffffff"

// "name keywords level arguments" for each provider, with | between them; or the error.
static char *spell(const char *const *providers, const char *const *counters)
{
    g_auto(provider_specs) specs = {0};
    g_autoptr(GError) error = NULL;
    if (!provider_specs_parse(&specs, providers, counters, &error)) {
        assert_int_equal(error->code, ERROR_USAGE);
        return g_strconcat("error: ", error->message, NULL);
    }
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < specs.specs.count; i++) {
        const struct ipc_provider *provider = &specs.specs.items[i].provider;
        g_string_append_printf(text, "%s%s %" PRIx64 " %u %s", i > 0 ? "|" : "", provider->name,
                               provider->keywords, provider->level, provider->arguments ?: "-");
    }
    return g_string_free(text, false);
}

static void test_spellings(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"Shop", "Shop " ALL " 5 -"},
        {" *Shop:*:* , Other:10:warning,", "Shop " ALL " 5 -|Other 10 3 -"},
        {"Shop:0x0:LogAlways", "Shop 0 5 -"},
        {"Shop:1:2,Shop:0X2:4", "Shop 3 4 -"},
        {"Shop::200:stack", "Shop " ALL " 5 -"},
        {"clr", RUNTIME " 14c107ccbd 5 -"},
        {"microsoft-windows-dotnetruntime:gc+Jit|0x4000:Informational", RUNTIME " 4011 4 -"},
        {"Clr:Default-Contention-GCKeyword", RUNTIME " 14c1078cbc 5 -"},
        {"{E13C0D23-CCBC-4E12-931B-D9CC2EEE27E4}:Exception:Error", RUNTIME " 8000 2 -"},
        {".NetTasks:Tasks|TaskStops", "System.Threading.Tasks.TplEventSource 42 5 -"},
        {"Shop:0:1:EventCounterIntervalSec=2", "Shop 0 1 EventCounterIntervalSec=2"},
        {"*Shop:@StacksEnabled=true;A=b:c;", "Shop " ALL " 5 A=b:c"},
        {"Shop:1:4:stacks:A=1; B = x=y ;A=2", "Shop 1 4 A=2;B=\"x=y\""},
        {"Shop:::Specs=\"a:1;b,c\\nd\",Other:0", "Shop " ALL " 5 Specs=\"a:1;b,c\nd\"|Other 0 5 -"},
        {"Shop:::Specs=\\\"a;b\\\"", "Shop " ALL " 5 Specs=\"a;b\""},
        {"System.Diagnostics.Metrics:2:4:Metrics=\"M\\name,M\\\\total\"",
         "System.Diagnostics.Metrics 2 4 Metrics=M\\name,M\\total"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = spell(LIST(cases[i][0]), NULL);
        assert_string_equal(found, cases[i][1]);
    }
}

static void test_counters(void **state G_GNUC_UNUSED)
{
    g_autofree char *found = spell(
        LIST("Shop:1:4:EventCounterIntervalSec=5", "System.Diagnostics.Metrics:2::MaxHistograms=9"),
        LIST("Shop, M[a, b]", "Web.*"));
    assert_string_equal(found, "Shop 1 4 EventCounterIntervalSec=5|"
                               "System.Diagnostics.Metrics 2 5 "
                               "MaxHistograms=9;MaxTimeSeries=10000;Metrics=Shop,M\\a,M\\b,Web.*|"
                               "M 0 2 EventCounterIntervalSec=1");
    static const char *const wrong[] = {"", "A,,B", "M[a", "M[a]b", "M]", "Shop:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autofree char *error = spell(NULL, LIST(wrong[i]));
        assert_true(g_str_has_prefix(error, "error: --counters"));
    }
}

static void test_refusals(void **state G_GNUC_UNUSED)
{
    g_autofree char *long_name = g_strnfill(40000, 'x');
    const char *const cases[][2] = {
        {"", "not the name"},
        {"*", "not the name"},
        {"@App.dll", "not the name"},
        {"Shop;Other", "not the name"},
        {"Shop:Orders", "hexadecimal"},
        {"Shop:1ffffffffffffffff", "64 bits"},
        {"Shop:-1", "hexadecimal"},
        {"Clr:GC+Contenton", "are Contention"},
        {"Shop:1:loud", "a level is"},
        {"Shop:1:4:oops", "Key=Value"},
        {"Shop:1:4:A=1;oops", "Key=Value"},
        {"Shop:::A=\"b", "quote"},
        {"Shop:::EventCounterIntervalSec=0.5", "deadlock"},
        {"Shop\xff", "UTF-8"},
        {"Shop:@Stacks=true", "@StacksEnabled"},
        {"Shop:@StacksEnabled=yes", "true or false"},
        {"Shop:@EventIDsToEnable=1 two", "event ids"},
        {"Shop:@EventIDsToEnable=", "event ids"},
        {"Shop:@ProcessNameFilter=app", "--process"},
        {"12345678-1234-1234-1234-123456789abc", "only by name"},
        {"Microsoft-Windows-Kernel-File", "only on Windows"},
        {"ASP.NET", "Microsoft.AspNetCore.Hosting"},
        {"ClrRundown", "by itself"},
        {"System.Diagnostics.Metrics", "--counters"},
        {long_name, "accepts"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = spell(LIST(cases[i][0]), NULL);
        if (!g_str_has_prefix(found, "error: ") || !strstr(found, cases[i][1]))
            fail_msg("'%s' gave %s", cases[i][0], found);
    }
}

static const struct profile *profile_named(const char *name)
{
    const struct profile *profile = profiles;
    while (strcmp(profile->name, name) != 0)
        profile++;
    return profile;
}

static void test_filters_spare_what_the_profile_takes(void **state G_GNUC_UNUSED)
{
    g_auto(provider_specs) specs = {0};
    assert_true(provider_specs_parse(
        &specs,
        LIST("Clr:GC+Contention:4:@EventIDsToEnable=81 91;@EventIDsToDisable=91",
             "Shop:@StacksEnabled=false;@EventIDStacksToEnable=2"),
        NULL, NULL));
    struct session_plan plan;
    session_plan_init(&plan, &(struct session_wishes){profile_named("gc-collect"), &specs});
    assert_int_equal(plan.recorded & (RECORDED_GC | RECORDED_CONTENTION), RECORDED_GC);
    const struct {
        struct nettrace_metadata event;
        enum event_share share;
    } cases[] = {
        {{RUNTIME, "", 1, 0x1, .level = 4}, SHARE_ALL},
        {{RUNTIME, "", 81, 0x4000, .level = 4}, SHARE_ALL},
        {{RUNTIME, "", 90, 0x4000, .level = 4}, SHARE_NOTHING},
        {{RUNTIME, "", 91, 0x4000, .level = 4}, SHARE_NOTHING},
        {{"Shop", "", 1}, SHARE_WITHOUT_STACK},
        {{"Shop", "", 2}, SHARE_ALL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(session_plan_share(&plan, 1, &cases[i].event), cases[i].share);
    session_plan_deinit(&plan);
}

static void test_counters_alone_keep_a_profile_cheap(void **state G_GNUC_UNUSED)
{
    g_auto(provider_specs) specs = {0};
    assert_true(provider_specs_parse(&specs, NULL, LIST("Shop"), NULL));
    struct session_plan plan;
    session_plan_init(&plan, &(struct session_wishes){profile_named("gc-collect"), &specs});
    assert_int_equal(plan.session_count, 1);
    assert_false(plan.sessions[0].wants_stacks);
    assert_int_equal(plan.sessions[0].provider_count, 4);
    session_plan_deinit(&plan);
}

static void test_arguments_add_to_the_profiles(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"System.Runtime", "System.Runtime EventCounterIntervalSec=1|"},
        {"System.Runtime:::A=b", "System.Runtime EventCounterIntervalSec=1;A=b|"},
        {"System.Runtime:::A=b;EventCounterIntervalSec=5",
         "System.Runtime A=b;EventCounterIntervalSec=5|"},
        {"Shop:::A=b,shop:::C=d", "System.Runtime EventCounterIntervalSec=1|Shop A=b|shop C=d|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(provider_specs) specs = {0};
        assert_true(provider_specs_parse(&specs, LIST(cases[i][0]), NULL, NULL));
        struct session_plan plan;
        session_plan_init(&plan, &(struct session_wishes){profile_named("default"), &specs});
        g_autoptr(GString) found = g_string_new(NULL);
        for (size_t k = 0; k < plan.providers.count; k++) {
            const struct ipc_provider *provider = &plan.providers.items[k];
            if (provider->arguments && !strstr(provider->name, "AspNetCore"))
                g_string_append_printf(found, "%s %s|", provider->name, provider->arguments);
        }
        assert_string_equal(found->str, cases[i][1]);
        session_plan_deinit(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spellings),
        cmocka_unit_test(test_counters),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_filters_spare_what_the_profile_takes),
        cmocka_unit_test(test_counters_alone_keep_a_profile_cheap),
        cmocka_unit_test(test_arguments_add_to_the_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "model/recorded.h"
#include "record/runtime/session_plan.h"
#include "record/trigger/threshold.h"
#include "rig.h"
#include "unit.h"

#include <inttypes.h>
#include <unistd.h>

// The error of parsing it and of starting it on the scope, or NULL.
static char *refusal_of(const char *text, const char *process, const struct scope *scope)
{
    struct trigger_wish wish = {LIST(text), process};
    g_autoptr(triggers) triggers = NULL;
    g_autoptr(GError) error = NULL;
    if (triggers_parse(&wish, &triggers, &error) && triggers_start(triggers, scope, &error))
        return NULL;
    return g_strdup(error->message);
}

static void test_thresholds(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        enum threshold_form form;
        struct threshold expected;
    } cases[] = {
        {">90", FORM_PERCENT, {90, MEASURE_PERCENT}},
        {" < 12.5 % FOR 3s", FORM_PERCENT, {12.5, MEASURE_PERCENT, true, .hold_ns = 3000000000}},
        {">=2gb", FORM_SIZE, {2e9, MEASURE_BYTES, .is_inclusive = true}},
        {">1 MiB for 500ms", FORM_SIZE, {1048576, MEASURE_BYTES, .hold_ns = 500000000}},
        {">90", FORM_PERCENT_OR_SIZE, {90, MEASURE_PERCENT}},
        {"<500MB", FORM_SIZE_OR_PERCENT, {5e8, MEASURE_BYTES, true}},
        {">200", FORM_DURATION, {2e8, MEASURE_NS}},
        {">1.5m", FORM_DURATION, {9e10, MEASURE_NS}},
        {"<-1e3", FORM_NUMBER, {-1000, MEASURE_NUMBER, true}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct threshold found = {0}, expected = cases[i].expected;
        assert_true(threshold_parse(&found, cases[i].text, cases[i].form, NULL));
        assert_true(found.value == expected.value && found.unit == expected.unit);
        assert_true(found.is_below == expected.is_below &&
                    found.is_inclusive == expected.is_inclusive);
        assert_int_equal(found.hold_ns, expected.hold_ns);
    }
}

static void test_refusals(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"", "no such trigger"},
        {"gc-puase>5", "nearest are gc-pause"},
        {"cpu", "in quotes"},
        {"cpu=90", "needs > or <"},
        {"cpu>nan", "not a percentage"},
        {"cpu>-1", "not a percentage"},
        {"cpu>90 for 3", "not a time with its unit"},
        {"cpu<0", "at least 0%"},
        {"cpu>150", "at most 100%"},
        {"machine-cpu>100", "never fire"},
        {"process-cpu>1e9", "never fire"},
        {"memory>2000", "with its unit"},
        {"memory>900TB", "never fire"},
        {"available-memory<500", "with its unit"},
        {"machine-memory>101%", "never fire"},
        {"gc-pause<5ms", "needs > and a time"},
        {"gc-pause>5MB", "not a time"},
        {"gc-pause>5 for 1s", "'for' goes only"},
        {"request>1e12h", "longer than any"},
        {"gen2>1", "nothing follows"},
        {"exception:Timeout", "exception~"},
        {"exception~(", "bad pattern '('"},
        {"exception~\xff", "UTF-8"},
        {"counter>5", "is named as in"},
        {"counter:Shop/>5", "is named as in"},
        {"counter:a,b/c>5", "is named as in"},
        {"counter:gc-heap-sise>5", "nearest are gc-heap-size"},
        {"counter:gc-heap-size>5GB", "own unit"},
        {"counter:gc-heap-size<0", "never fire"},
        {"event:Shop", "PROVIDER/EVENT"},
        {"event:Clr/GC/Strat", "nearest are GC/Start"},
        {"event:Clr/GC/Start;FieldFilter=Dept>1", "nearest are Depth"},
        {"event:Clr/GC/Start;FieldFilter=Reason=Inducd", "nearest are Induced"},
        {"event:Clr/GC/Start;TriggerMSec=5;StartStopID=Reason", "GC/Stop has no field 'Reason'"},
        {"event:Clr/GC/Start;TriggerMSec=5;StopEvent=GC/End", "no event 'GC/End'"},
        {"event:Clr/GC/BulkNode", "Keywords="},
        {"event:Shop/A;TrigerMSec=5", "nearest are TriggerMSec"},
        {"event:Shop/A;TriggerMSec=5s", "takes a number"},
        {"event:Shop/A;Level", "needs a value"},
        {"event:Shop/A;Level=Loud", "a level is"},
        {"event:Shop/A;StopEvent=B", "need a TriggerMSec"},
        {"event:Shop/A;TriggerMSec=5;StopEvent=a", "another event"},
        {"event:Shop/A;FieldFilter=size", "FieldFilter takes"},
        {"event:Shop/A;FieldFilter=name~[", "bad pattern"},
        {"event:Microsoft-Windows-Kernel-Process/ProcessStart", "only on Windows"},
        {"event:kernel/exec", "sched:sched_process_exec"},
        {"event:kernel/a:b;TriggerMSec=5", "needs a StopEvent"},
        {"log:/tmp/app.log", "a file and a pattern"},
        {"log:/no/such/folder/app.log~x", "no folder /no/such/folder"},
        {"log:/dev/null~x", "not a regular file"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *refusal = refusal_of(cases[i][0], NULL, &(struct scope){SCOPE_MACHINE});
        assert_has(refusal, cases[i][1]);
    }
}

static void test_targets_that_cannot_fire(void **state G_GNUC_UNUSED)
{
    g_autoptr(rig) rig = rig_new("cpu>50");
    g_autofree char *pid = g_strdup_printf("%d", rig->child),
                    *other = g_strdup_printf("%d", getppid());
    g_auto(scope) scope = {0};
    assert_true(scope_resolve(&scope, &(struct scope_wish){LIST(pid)}, NULL));
    assert_null(refusal_of("Cpu > 50", pid, &scope));
    assert_null(refusal_of("event:kernel/sched:sched_process_exec", NULL, &scope));
    for (const char *const *text = LIST("gen2", "request>1s", "counter:A/b>1"); *text; text++) {
        g_autofree char *refusal = refusal_of(*text, NULL, &scope);
        assert_has(refusal, "needs a .NET process");
    }
    g_autofree char *refusal = refusal_of("cpu>50", other, &scope);
    assert_has(refusal, "not among those recorded");
    g_autofree char *misspelt = refusal_of("cpu>50", "Shpo", &scope);
    assert_has(misspelt, "none of the recorded processes has that name");
    assert_null(refusal_of("cpu>50", "record_trigger_syntax_test", &scope));
}

// Whatever is typed is taken or refused.
static void test_mangled_texts(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {
        "process-memory >= 2GB for 3s",
        "counter:Shop/orders<5 for 1m",
        "exception~^(a|b)+$",
        "event:Clr/GC/Start;TriggerMSec=5;StopEvent=GC/Stop;FieldFilter=Depth>1;Keywords=GC",
        "event:*Shop/Query/Start;StartStopID=id;TriggerMSec=1;DecayToZeroHours=2",
        "log:~/a~b",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    unsigned taken = 0;
    for (unsigned i = 0; i < 1500; i++) {
        g_autoptr(GString) text = g_string_new(texts[i % G_N_ELEMENTS(texts)]);
        int at = g_rand_int_range(random, 0, (int)text->len);
        g_string_erase(text, at, g_rand_int_range(random, 0, (int)text->len - at + 1));
        g_string_insert_c(text, at, "<>=~:;/ 9"[g_rand_int_range(random, 0, 9)]);
        g_autofree char *refusal = refusal_of(text->str, NULL, &(struct scope){SCOPE_MACHINE});
        taken += !refusal;
    }
    assert_in_range(taken, 100, 1400);
}

// Each session's providers, with a * for stacks and a ? if only web servers get it.
static char *sessions_spell(const char *profile_name, const char *text, uint32_t *recorded)
{
    const struct profile *profile = profiles;
    while (strcmp(profile->name, profile_name) != 0)
        profile++;
    g_autoptr(rig) rig = rig_new(text);
    struct trigger_needs needs = triggers_needs(rig->triggers);
    g_auto(provider_specs) specs = {0};
    assert_true(provider_specs_parse(&specs, NULL, needs.counters, NULL));
    struct session_plan plan;
    session_plan_init(&plan, &(struct session_wishes){profile, &specs, needs.providers});
    GString *spelt = g_string_new(NULL);
    for (size_t i = profile->has_stacks; i < plan.session_count; i++) {
        const struct ipc_session *session = &plan.sessions[i];
        g_string_append(spelt, session->wants_stacks ? "[*" : "[");
        for (size_t k = 0; k < session->provider_count; k++) {
            const struct ipc_provider *provider = &session->providers[k];
            g_string_append_printf(spelt, "%s%s:%" PRIx64 ":%u", k > 0 ? " " : "",
                                   strcmp(provider->name, CLR) == 0
                                       ? "Clr"
                                       : (strrchr(provider->name, '.') ?: provider->name),
                                   provider->keywords, provider->level);
        }
        g_string_append(spelt,
                        i + 1 == plan.session_count && plan.is_last_for_requests ? "?]" : "]");
    }
    *recorded = plan.recorded;
    session_plan_deinit(&plan);
    return g_string_free(spelt, false);
}

static void test_no_more_is_recorded_than_needed(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *profile, *trigger, *sessions;
        uint32_t recorded;
    } cases[] = {
        {"none", "cpu>50", ""},
        {"none", "gen2", "[Clr:1:4]", RECORDED_GC},
        {"none", "counter:alloc-rate>1", "[.Runtime:0:2]"},
        {"none", "counter:Shop/orders>1", "[Shop:0:2 .Metrics:2:5]"},
        {"none", "request>1s", "[.TplEventSource:80:4 .Hosting:0:4]", RECORDED_REQUESTS},
        {"none", "event:Shop/A;Keywords=0x6;Level=2", "[Shop:f00000000006:2]"},
        {"none", "event:Shop/A;TriggerMSec=5;StartStopID=id", "[Shop:ffffffffffffffff:4]"},
        {"none", "event:Clr/ContentionStart;TriggerMSec=5", "[Clr:4000:4]", RECORDED_CONTENTION},
        {"gc-collect", "exception", "[Clr:1:4 " CLR "Private:1:4][Clr:8000:2]",
         RECORDED_GC | RECORDED_EXCEPTIONS},
        {"cpu", "exception", "[*Clr:8000:2]", RECORDED_JIT | RECORDED_EXCEPTIONS},
        {"cpu", "request>1s", "[.Hosting:0:4][.TplEventSource:80:4?]",
         RECORDED_JIT | RECORDED_REQUESTS},
        {"cpu", "event:Clr/Method/JittingStarted", "", RECORDED_JIT},
    };
    uint32_t recorded = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *sessions = sessions_spell(cases[i].profile, cases[i].trigger, &recorded);
        assert_string_equal(sessions, cases[i].sessions);
        assert_int_equal(recorded, cases[i].recorded);
    }
    g_autofree char *plain = sessions_spell("default", "cpu>50", &recorded);
    for (const char *const *text = LIST("gen2", "exception", "request>1", "counter:loh-size>1");
         *text; text++) {
        g_autofree char *sessions = sessions_spell("default", *text, &recorded);
        assert_string_equal(sessions, plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_thresholds),
        cmocka_unit_test(test_refusals),
        cmocka_unit_test(test_targets_that_cannot_fire),
        cmocka_unit_test(test_mangled_texts),
        cmocka_unit_test(test_no_more_is_recorded_than_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

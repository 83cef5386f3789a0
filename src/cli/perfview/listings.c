#include "cli/perfview/listings.h"

#include "cli/perfview/qualifiers.h"
#include "cli/terminal.h"
#include "record/available_counters.h"

#include <inttypes.h>

enum {
    HELP_COLUMNS = 80
};

static void paragraph_print(const GString *text)
{
    terminal_put_paragraph((struct terminal){stdout, HELP_COLUMNS}, STYLE_PLAIN, text->str);
}

static void verbs_print(const struct verb *table, const char *lead)
{
    static const char *const results[] = {
        [ACTION_CHECK_FILE] = "checks that the file opens",
        [ACTION_GC_FIGURES] = "gc, and a line for each figure",
        [ACTION_GC_FILES] = "gc, as .gcStats.html and .gcStats.PID.csv",
        [ACTION_JIT_FILES] = "jit, as .jitStats.html and .jitStats.PID.csv",
        [ACTION_CPU_FILE] = "stacks, as .perfView.csv",
        [ACTION_LIST_COUNTERS] = "the counters that this machine has",
        [ACTION_HELP] = "this list",
    };
    for (const struct verb *verb = table; verb->word; verb++) {
        g_autofree char *words = g_strconcat(lead, verb->word, NULL);
        if (!verb->refusal && verb->kind != KIND_USER)
            printf("  %-31s %s\n", words, results[verb->action] ?: verb->command);
    }
}

static void names_print(const char *title, enum qualifier_effect effect)
{
    g_autoptr(GString) text = g_string_new(title);
    for (const struct qualifier *row = qualifiers; row->name; row++) {
        if (row->effect == effect)
            g_string_append_printf(text, " /%s", row->name);
    }
    putchar('\n');
    paragraph_print(text);
}

void perfview_help_print(void)
{
    puts("Usage: perfglass [/QUALIFIER[:VALUE]...] COMMAND [OPERAND...]\n\n"
         "PerfView's command lines become perfglass's, whose own options mix with them.\n\n"
         "Commands:");
    verbs_print(verbs, "");
    verbs_print(user_verbs, "UserCommand ");
    puts("\nQualifiers:");
    for (const struct qualifier *row = qualifiers; row->name; row++) {
        const char *lead = row->effect == EFFECT_TRIGGER ? "--stop-on "
                           : row->effect == EFFECT_ALIAS ? "/"
                                                         : "";
        if (*lead || row->effect == EFFECT_OPTION || row->effect == EFFECT_WORKED)
            printf("  /%-30s %s%s\n", row->name, lead, row->text);
    }
    names_print("Not needed here:", EFFECT_NONE);
    names_print("Ignored, with the reason:", EFFECT_NOTE);
    names_print("Refused, with what to do instead:", EFFECT_REFUSAL);
}

static void counter_print(const char *name, uint64_t period)
{
    printf("%-26s %14" PRIu64 "\n", name, period);
}

void cpu_counters_print(void)
{
    printf("%-26s %14s\n", "Counter", "Default period");
    g_autoptr(GError) lack = NULL;
    available_counters_each(counter_print, &lack);
    g_autoptr(GString) text =
        g_string_new("Record one with /CpuCounters:NAME:PERIOD or --kernel-events NAME/PERIOD.");
    if (lack)
        g_string_append_printf(text, " None of the processor's is listed: %s.", lack->message);
    putchar('\n');
    paragraph_print(text);
}

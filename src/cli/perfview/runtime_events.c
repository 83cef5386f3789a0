#include "cli/perfview/runtime_events.h"

#include "cli/perfview/keyword_sets.h"
#include "cli/perfview/targets.h"
#include "cli/perfview/wording.h"
#include "record/runtime/keywords.h"
#include "record/runtime/provider_names.h"

#include <inttypes.h>

// With all of these, PerfView records its other defaults too.
#define CLR_CORE (CLR_PERFVIEW_DEFAULT & ~(uint64_t)(KEYWORD_PRECOMPILED | 0x40000))
#define CLR_TYPE 0x80000
#define CLR_INLINING 0x1000
#define CLR_LOADING UINT64_C(0xe000000000)

static bool clr_name_parse(const char *name, uint64_t *bits, GError **error)
{
    return provider_keywords_parse(RUNTIME, name, bits, error);
}

static bool task_name_parse(const char *name, uint64_t *bits, GError **error)
{
    return provider_keywords_parse("System.Threading.Tasks.TplEventSource", name, bits, error);
}

static bool clr_keywords_parse(struct translation *self, const char *text, bool is_hexadecimal,
                               uint64_t *bits, GError **error)
{
    struct keyword_family family = {clr_name_parse, CLR_CORE, CLR_INTRUSIVE, is_hexadecimal};
    struct keyword_set set;
    if (!keyword_set_parse(&family, text, &set, error))
        return false;
    *bits = set.bits;
    if (set.bits & KEYWORD_COLLECT)
        translation_note(self, "the keyword GCHeapCollect (0x800000) forces a full GC in each "
                               "recorded process");
    if (set.bits & CLR_TYPE)
        translation_note(self, "while the keyword Type (0x80000) is recorded, heap snapshots of "
                               "the same process lack names");
    return true;
}

static void provider_add(struct translation *self, const char *name, uint64_t bits, uint32_t level)
{
    if (bits != 0)
        translation_add(self, "--providers",
                        translation_printf(self, "%s:0x%" PRIx64 ":%u", name, bits, level));
}

// The name of a well-known provider, also of one that --providers refuses.
static const char *known_name(const char *text)
{
    const char *name = text;
    provider_name_parse(text, &name, NULL);
    return name;
}

static bool listed_provider_add(struct translation *self, const char *spec, GError **error)
{
    char *rest = arena_text(&self->line.arena, spec);
    const char *typed_name = g_strstrip(strsep(&rest, ":")), *name = known_name(typed_name);
    if (strcmp(name, RUNTIME "Rundown") == 0) // a recording takes that by itself
        return true;
    if (strcmp(name, RUNTIME) == 0) {
        const char *text = rest && rest[strcspn(rest, ":=")] != '=' ? strsep(&rest, ":") : "";
        uint64_t bits = 0, as_typed = 0;
        if (!provider_keywords_parse(RUNTIME, text, &as_typed, error) ||
            !clr_keywords_parse(self, *text ? text : "Default", true, &bits, error))
            return false;
        if (bits != as_typed)
            spec = translation_printf(self, "%s:0x%" PRIx64 "%s%s", typed_name, bits,
                                      rest ? ":" : "", rest ?: "");
    }
    translation_add(self, "--providers", spec);
    return true;
}

static bool listed_providers_add(struct translation *self, const char *qualifier, GError **error)
{
    for (const char *const *item = typed_line_items(&self->line, qualifier); *item; item++) {
        if (!listed_provider_add(self, process_filters_take(self, *item), error))
            return false;
    }
    return true;
}

struct runtime_choice {
    const char *profile;
    uint64_t keywords; // of the runtime's provider, beyond the profile's
    uint32_t level;
};

// What the shortcuts ask for, where /ClrEvents does not replace it. A level of 0 was not given.
static struct runtime_choice shortcut_choose(const struct typed_line *line, bool samples_cpu,
                                             uint32_t level)
{
    const char *bare = samples_cpu ? "cpu" : "none";
    bool is_full = level == 0 || level == VERBOSE;
    if (typed_line_text(line, "GCCollectOnly")) {
        level = level ?: INFORMATIONAL;
        bool is_plain =
            !samples_cpu && level == INFORMATIONAL && !typed_line_text(line, "GCTriggeredStacks");
        return is_plain
                   ? (struct runtime_choice){"gc-collect"}
                   : (struct runtime_choice){samples_cpu ? "cpu" : "gc-collect", KEYWORD_GC, level};
    }
    if (typed_line_text(line, "GCOnly"))
        return is_full ? (struct runtime_choice){"gc"}
                       : (struct runtime_choice){bare, KEYWORD_GC | KEYWORD_SURVIVAL, level};
    if (typed_line_text(line, "OnlyProviders"))
        return (struct runtime_choice){bare};
    return is_full ? (struct runtime_choice){"default"}
                   : (struct runtime_choice){bare, CLR_SAFE_DEFAULT, level};
}

static bool profile_choose(struct translation *self, bool samples_cpu, uint32_t level,
                           struct runtime_choice *choice, GError **error)
{
    const char *text = typed_line_text(&self->line, "ClrEvents");
    *choice = shortcut_choose(&self->line, samples_cpu, level);
    if (!text)
        return true;
    uint64_t bits = 0;
    if (!clr_keywords_parse(self, text, false, &bits, error))
        return false;
    level = level ?: typed_line_text(&self->line, "GCCollectOnly") ? INFORMATIONAL : VERBOSE;
    uint64_t core = CLR_CORE & ~CLR_INTRUSIVE;
    *choice = (bits & core) == core && level == VERBOSE
                  ? (struct runtime_choice){"default", bits & ~CLR_SAFE_DEFAULT, level}
                  : (struct runtime_choice){samples_cpu ? "cpu" : "none", bits, level};
    return true;
}

static void choice_add(struct translation *self, struct runtime_choice choice, bool samples_cpu)
{
    const struct typed_line *line = &self->line;
    bool is_default = strcmp(choice.profile, "default") == 0;
    bool has_allocations = is_default || strcmp(choice.profile, "gc") == 0;
    if (!is_default)
        translation_set(self, "--profile", choice.profile);
    if (!samples_cpu && has_allocations)
        translation_set(self, "--sampler", "none");
    provider_add(self, "Clr", choice.keywords, choice.level);

    bool adds_allocations = typed_line_text(line, "DotNetAllocSampled") && !has_allocations;
    provider_add(self, "Clr",
                 (typed_line_text(line, "JITInlining") ? CLR_INLINING : 0) |
                     (typed_line_text(line, "RuntimeLoading") ? CLR_LOADING : 0) |
                     (adds_allocations ? KEYWORD_GC | KEYWORD_ALLOCATION_SAMPLING : 0),
                 VERBOSE);
}

bool runtime_events_translate(struct translation *self, bool samples_cpu, GError **error)
{
    static const struct keyword_family tasks = {task_name_parse};
    const char *level_text = typed_line_text(&self->line, "ClrEventLevel");
    uint32_t level = 0;
    struct runtime_choice choice;
    struct keyword_set task_set;
    if ((level_text && !provider_level_parse(level_text, &level, error)) ||
        !profile_choose(self, samples_cpu, level, &choice, error) ||
        !keyword_set_parse(&tasks, typed_line_text(&self->line, "TplEvents") ?: "None", &task_set,
                           error))
        return false;
    choice_add(self, choice, samples_cpu);
    provider_add(self, ".NetTasks", task_set.bits, level ?: VERBOSE);
    return listed_providers_add(self, "OnlyProviders", error) &&
           listed_providers_add(self, "Providers", error);
}

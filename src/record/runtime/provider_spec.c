#include "record/runtime/provider_spec.h"

#include "record/runtime/provider_names.h"

enum {
    METRICS_KEYWORD_VALUES = 0x2,
    // The message that starts a session holds 64 KB, of which the profile needs a little.
    ROOM_BYTES = 60000,
    PROVIDER_BYTES = 24,
};

static void choice_deinit(struct event_choice *choice)
{
    vector_deinit(&choice->only);
    vector_deinit(&choice->except);
}

void provider_specs_deinit(struct provider_specs *specs)
{
    for (size_t i = 0; i < specs->specs.count; i++) {
        choice_deinit(&specs->specs.items[i].events);
        choice_deinit(&specs->specs.items[i].stacks);
        vector_deinit(&specs->specs.items[i].arguments);
    }
    vector_deinit(&specs->specs);
    arena_deinit(&specs->arena);
}

const struct provider_spec *provider_specs_find(const struct provider_specs *specs,
                                                const char *name)
{
    for (size_t i = 0; i < specs->specs.count; i++) {
        if (strcmp(specs->specs.items[i].provider.name, name) == 0)
            return &specs->specs.items[i];
    }
    return NULL;
}

// It lasts until the next call.
static struct provider_spec *spec_raise(struct provider_specs *specs, const char *name,
                                        uint64_t keywords, uint32_t level)
{
    if (!provider_specs_find(specs, name))
        vector_push(&specs->specs, (struct provider_spec){{name}});
    struct provider_spec *spec = (struct provider_spec *)provider_specs_find(specs, name);
    spec->provider.keywords |= keywords;
    spec->provider.level = MAX(spec->provider.level, level);
    return spec;
}

static struct provider_argument *argument_find(const struct provider_spec *spec, const char *key)
{
    for (size_t i = 0; i < spec->arguments.count; i++) {
        if (strcmp(spec->arguments.items[i].key, key) == 0)
            return &spec->arguments.items[i];
    }
    return NULL;
}

bool provider_spec_sets(const struct provider_spec *spec, const char *key)
{
    return argument_find(spec, key) != NULL;
}

// A later value replaces an earlier one, but lists of meters add up.
static void argument_set(struct provider_spec *spec, const char *key, const char *value,
                         struct arena *arena)
{
    struct provider_argument *known = argument_find(spec, key);
    if (!known)
        vector_push(&spec->arguments, (struct provider_argument){key, value});
    else if (strcmp(key, "Metrics") == 0)
        known->value = arena_printf(arena, "%s,%s", known->value, value);
    else
        known->value = value;
}

// Cuts off the text up to the first `separator` that is not between `open` and `close`, and leaves
// the rest in `text`, or NULL.
static char *piece_cut(char **text, char separator, char open, char close)
{
    char *piece = *text, *at = piece;
    for (bool is_inside = false; *at && (is_inside || *at != separator); at++)
        is_inside = is_inside ? *at != close : *at == open;
    *text = *at ? at + 1 : NULL;
    *at = '\0';
    return g_strstrip(piece);
}

// Takes out the quotes and the escapes that dotnet-trace knows. A meter's instrument follows a
// plain backslash, so there only a doubled one is an escape.
static char *value_unquote(char *value, bool has_escapes)
{
    char *out = value;
    for (const char *at = value; *at; at++) {
        const char *letters = has_escapes ? "\\nrt" : "\\";
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        if (letter)
            *out++ = "\\\n\r\t"[letter - letters];
        else if (*at != '"' && !(*at == '\\' && at[1] == '"'))
            *out++ = *at;
        at += letter != NULL;
    }
    *out = '\0';
    return value;
}

static bool ids_parse(const char *key, const char *text, event_id_list *ids, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, " ,", 0);
    size_t count = ids->count;
    bool is_valid = true;
    for (char **word = words; is_valid && *word; word++) {
        guint64 id = 0;
        if (**word != '\0' &&
            (is_valid = g_ascii_string_to_unsigned(*word, 10, 0, UINT32_MAX, &id, NULL)))
            vector_push(ids, (uint32_t)id);
    }
    return (is_valid && ids->count > count) ||
           fail_usage(error, "%s takes event ids with spaces between them, not '%s'", key, text);
}

// PerfView's keys that are for the recorder, and not for the provider.
static bool option_parse(struct provider_spec *spec, const char *key, const char *value,
                         GError **error)
{
    const struct {
        const char *key;
        struct event_choice *choice;
        bool is_only;
    } lists[] = {
        {"@EventIDsToEnable", &spec->events, true},
        {"@EventIDsToDisable", &spec->events, false},
        {"@EventIDStacksToEnable", &spec->stacks, true},
        {"@EventIDStacksToDisable", &spec->stacks, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        struct event_choice *choice = lists[i].choice;
        if (g_ascii_strcasecmp(key, lists[i].key) != 0)
            continue;
        choice->has_only |= lists[i].is_only;
        return ids_parse(key, value, lists[i].is_only ? &choice->only : &choice->except, error);
    }
    if (g_ascii_strcasecmp(key, "@StacksEnabled") == 0) {
        spec->refuses_stacks = g_ascii_strcasecmp(value, "false") == 0;
        return spec->refuses_stacks || g_ascii_strcasecmp(value, "true") == 0 ||
               fail_usage(error, "%s is true or false, not '%s'", key, value);
    }
    if (g_ascii_strcasecmp(key, "@ProcessIDFilter") == 0 ||
        g_ascii_strcasecmp(key, "@ProcessNameFilter") == 0)
        return fail_usage(error,
                          "%s does not apply: every recorded process gets the provider, so "
                          "record only the one that should, with --pid or --process",
                          key);
    return fail_usage(error,
                      "there is no %s; there are @StacksEnabled, @EventIDsToEnable, "
                      "@EventIDsToDisable, @EventIDStacksToEnable and @EventIDStacksToDisable",
                      key);
}

static bool arguments_parse(struct provider_spec *spec, char *text, struct arena *arena,
                            GError **error)
{
    while (text) {
        char *key = piece_cut(&text, ';', '"', '"'), *equals = strchr(key, '=');
        if (*key == '\0')
            continue;
        if (!equals || equals == key || strcspn(key, ":\"") < (size_t)(equals - key))
            return fail_usage(
                error, "'%s' is not Key=Value; a provider is NAME:KEYWORDS:LEVEL:Key=Value;...",
                key);
        *equals = '\0';
        g_strchomp(key);
        char *value = value_unquote(g_strchug(equals + 1), strcmp(key, "Metrics") != 0);
        // A shorter interval makes the first poll immediate. That has deadlocked .NET 8 against an
        // EventSource's constructor, over the class constructor of ArrayPoolEventSource.
        if (strcmp(key, "EventCounterIntervalSec") == 0 && g_ascii_strtod(value, NULL) < 1)
            return fail_usage(
                error, "%s takes 1 or more, not '%s': less can deadlock a runtime that is starting",
                key, value);
        if (*key != '@')
            argument_set(spec, key, value, arena);
        else if (!option_parse(spec, key, value, error))
            return false;
    }
    return true;
}

// PerfView lets the arguments begin after any part.
static const char *part_cut(char **text)
{
    return *text && (*text)[strcspn(*text, ":=")] != '=' ? g_strstrip(strsep(text, ":")) : "";
}

static bool provider_parse(struct provider_specs *specs, char *text, GError **error)
{
    const char *name = NULL;
    uint64_t keywords = 0;
    uint32_t level = 0;
    if (!provider_name_parse(g_strstrip(strsep(&text, ":")), &name, error) ||
        !provider_keywords_parse(name, part_cut(&text), &keywords, error) ||
        !provider_level_parse(part_cut(&text), &level, error))
        return false;
    const char *stack = part_cut(&text);
    if (*stack && g_ascii_strcasecmp(stack, "stack") != 0 &&
        g_ascii_strcasecmp(stack, "stacks") != 0)
        return fail_usage(
            error, "'%s' is not Key=Value; a provider is NAME:KEYWORDS:LEVEL:Key=Value;...", stack);
    struct provider_spec *spec = spec_raise(specs, name, keywords, level);
    spec->wants_events |= strcmp(name, METRICS_PROVIDER) != 0;
    return arguments_parse(spec, text, &specs->arena, error);
}

// As dotnet-counters has it, a name may be an EventSource's or a meter's: "Name[first,second]".
static bool counters_parse(struct provider_specs *specs, char *text, GError **error)
{
    struct arena *arena = &specs->arena;
    char *instruments = text, *name = g_strstrip(strsep(&instruments, "["));
    char *end = instruments ? strchr(instruments, ']') : NULL;
    if (*name == '\0' || strpbrk(name, "]:;=\"\\") ||
        (instruments && (!end || end[1] || strpbrk(instruments, "[\""))))
        return fail_usage(error, "--counters takes names of EventSources or meters, as in "
                                 "'System.Net.Http,My.Meter[orders,queue]'");
    if (!strchr(name, '*'))
        argument_set(spec_raise(specs, name, 0, LEVEL_ERROR), "EventCounterIntervalSec", "1",
                     arena);

    struct provider_spec *metrics =
        spec_raise(specs, METRICS_PROVIDER, METRICS_KEYWORD_VALUES, LEVEL_VERBOSE);
    // The runtime's own limit of 20 histograms is less than a small web service has.
    argument_set(metrics, "MaxHistograms", "200", arena);
    argument_set(metrics, "MaxTimeSeries", "10000", arena);
    if (!instruments)
        argument_set(metrics, "Metrics", name, arena);
    else
        *end = '\0';
    while (instruments)
        argument_set(metrics, "Metrics",
                     arena_printf(arena, "%s\\%s", name, g_strstrip(strsep(&instruments, ","))),
                     arena);
    return true;
}

static bool lists_parse(struct provider_specs *specs, const char *const *lists, bool has_counters,
                        GError **error)
{
    const char *option = has_counters ? "--counters" : "--providers";
    for (; lists && *lists; lists++) {
        size_t quotes = 0;
        for (const char *at = *lists; *at; at++)
            quotes += *at == '"';
        if (!g_utf8_validate(*lists, -1, NULL))
            return fail_usage(error, "%s is not valid UTF-8", option);
        if (quotes % 2 != 0)
            return fail_usage(error, "%s has a quote that is not closed", option);
        char *text = arena_text(&specs->arena, *lists);
        do {
            if (!(has_counters ? counters_parse(specs, piece_cut(&text, ',', '[', ']'), error)
                               : provider_parse(specs, piece_cut(&text, ',', '"', '"'), error)))
                return false;
        } while (text && text[strspn(text, " \t\r\n")] != '\0');
    }
    return true;
}

// The runtime splits at each ; and = outside quotes.
static const char *arguments_spell(const struct provider_spec *spec, struct arena *arena)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < spec->arguments.count; i++) {
        struct provider_argument argument = spec->arguments.items[i];
        const char *quote = strpbrk(argument.value, ";=") ? "\"" : "";
        g_string_append_printf(text, "%s%s=%s%s%s", i > 0 ? ";" : "", argument.key, quote,
                               argument.value, quote);
    }
    return text->len > 0 ? arena_text(arena, text->str) : NULL;
}

bool provider_specs_parse(struct provider_specs *specs, const char *const *providers,
                          const char *const *counters, GError **error)
{
    if (!lists_parse(specs, counters, true, error) || !lists_parse(specs, providers, false, error))
        return false;
    size_t size_bytes = 0;
    for (size_t i = 0; i < specs->specs.count; i++) {
        struct ipc_provider *provider = &specs->specs.items[i].provider;
        provider->arguments = arguments_spell(&specs->specs.items[i], &specs->arena);
        size_bytes +=
            PROVIDER_BYTES + 2 * (strlen(provider->name) + strlen(provider->arguments ?: ""));
    }
    const struct provider_spec *metrics = provider_specs_find(specs, METRICS_PROVIDER);
    if (metrics && !argument_find(metrics, "Metrics"))
        return fail_usage(error, METRICS_PROVIDER
                          " reports only the meters that it is given; name them with --counters");
    return size_bytes <= ROOM_BYTES ||
           fail_usage(error, "the providers take %zu bytes, and a runtime accepts %d", size_bytes,
                      ROOM_BYTES);
}

static bool is_listed(const event_id_list *ids, uint32_t id)
{
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->items[i] == id)
            return true;
    }
    return false;
}

static bool is_chosen(const struct event_choice *choice, uint32_t id)
{
    return (!choice->has_only || is_listed(&choice->only, id)) && !is_listed(&choice->except, id);
}

bool provider_spec_keeps_event(const struct provider_spec *spec, uint32_t id)
{
    return is_chosen(&spec->events, id);
}

bool provider_spec_keeps_stack(const struct provider_spec *spec, uint32_t id)
{
    return is_chosen(&spec->stacks, id) && (spec->stacks.has_only || !spec->refuses_stacks);
}

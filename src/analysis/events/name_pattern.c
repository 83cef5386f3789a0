#include "analysis/events/name_pattern.h"

#define PROVIDER(symbol, name) PROVIDER_##symbol,
static const enum provider known_providers[] = {
#include "schemas/all.def"
};

#define EVENT(id, ...) id,
#define EVENT_WITH(id, ...) id,
#define EVENT_BEFORE(version, id, ...)
#define EVENTS(provider, ...) __VA_ARGS__
static const uint32_t known_ids[] = {
#include "schemas/all.def"
};

bool name_pattern_init(struct name_pattern *pattern, const char *text, GError **error)
{
    bool is_negated = *text == '!';
    text += is_negated;
    *pattern = (struct name_pattern){g_strdup(text), is_negated, *text == '@'};
    if (*text == '\0')
        return fail_usage(error, "--event takes the name of an event, such as GC/Start");
    // The pattern is compiled as typed too, so that an error quotes what was typed.
    g_autofree char *bounded = g_strconcat("/", text, g_str_has_suffix(text, "/") ? "" : "/", NULL);
    if (!pattern_new(text, &pattern->pattern, error))
        return false;
    if (pattern->is_regex)
        return true;
    g_clear_pointer(&pattern->pattern, pattern_free);
    return pattern_new(bounded, &pattern->pattern, error);
}

void name_pattern_deinit(struct name_pattern *pattern)
{
    g_free(pattern->text);
    pattern_free(pattern->pattern);
}

static bool spelling_matches(struct name_pattern *pattern, const char *provider, const char *name,
                             GError **error)
{
    const char *bound = pattern->is_regex ? "" : "/";
    g_autofree char *whole = g_strconcat(bound, provider, "/", name, bound, NULL);
    bool is_match = false;
    return !*error && pattern_match(pattern->pattern, whole, &is_match, error) && is_match;
}

bool name_pattern_matches(struct name_pattern *pattern, const struct event_type *type,
                          GError **error)
{
    // An EventSource's method is RequestStart, and its event Request/Start.
    g_autoptr(GString) method = g_string_new(type->name);
    g_string_replace(method, "/", "", 0);
    g_autofree char *numbered = g_strdup_printf("EventID(%u)", type->id);
    g_autofree char *both = g_strconcat(type->name, "/", numbered, NULL);
    bool asks_for_id =
        strcasestr(pattern->text, pattern->is_regex ? "EventID\\(" : "EventID(") != NULL;
    return spelling_matches(pattern, type->provider, type->name, error) ||
           (!strpbrk(pattern->text, "*%") && !pattern->is_regex &&
            spelling_matches(pattern, type->provider, method->str, error)) ||
           (asks_for_id && spelling_matches(pattern, type->provider, numbered, error)) ||
           (asks_for_id && pattern->is_regex &&
            spelling_matches(pattern, type->provider, both, error));
}

bool name_pattern_is_known(struct name_pattern *pattern, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_providers); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(known_ids); k++) {
            const struct event_schema *schema = schema_get(known_providers[i], known_ids[k]);
            if (schema && spelling_matches(pattern, schema_provider_name(known_providers[i]),
                                           schema->name, error))
                return true;
        }
    }
    return false;
}

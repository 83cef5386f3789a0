#include "model/schema.h"

#define FIELD(type, name, ...) {#name, FIELD_##type, __VA_ARGS__},
#define SINCE(version) .since_version = (version)
#define NAMED(name) .names = (&name##_names)
#define OF(name) .members = (&name##_layout)
#define COUNT_IN(field) .repeat = REPEAT_BY_FIELD, .count_field = #field
#define COUNT(count) .repeat = REPEAT_FIXED, .fixed_count = (count)
#define TO_END .repeat = REPEAT_TO_END

#define EVENT(id, name) {id, name},
#define EVENT_WITH(id, name, layout) {id, name, &layout##_layout},
#define EVENT_BEFORE(version, id, name, layout) {id, name, &layout##_layout, version},

#define NAMES(name, ...)                                                                           \
    static const char *const name##_texts[] = {__VA_ARGS__};                                       \
    const struct value_names name##_names = {name##_texts, G_N_ELEMENTS(name##_texts)};
#define LAYOUT(name, ...)                                                                          \
    static const struct event_field name##_list[] = {__VA_ARGS__};                                 \
    const struct event_layout name##_layout = {name##_list, G_N_ELEMENTS(name##_list)};
#include "schemas/all.def"

#define PROVIDER(symbol, name) [PROVIDER_##symbol] = (name),
static const char *const provider_names[] = {
#include "schemas/all.def"
};

#define EVENTS(symbol, ...) {PROVIDER_##symbol, (const struct event_schema[]){__VA_ARGS__{0}}},
static const struct {
    enum provider provider;
    const struct event_schema *events; // ends with a NULL name
} groups[] = {
#include "schemas/all.def"
};

const char *schema_provider_name(enum provider provider)
{
    return provider_names[provider];
}

// By name if one is given, and else by id.
static const struct event_schema *schema_find(enum provider provider, uint32_t id, uint32_t version,
                                              const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        if (groups[i].provider != provider)
            continue;
        for (const struct event_schema *event = groups[i].events; event->name; event++) {
            if ((name ? strcmp(event->name, name) == 0 : event->id == id) &&
                (event->before_version == 0 || version < event->before_version))
                return event;
        }
    }
    return NULL;
}

const struct event_schema *schema_get(enum provider provider, uint32_t id)
{
    return schema_find(provider, id, UINT32_MAX, NULL);
}

struct event_identity schema_identify(const char *provider_name, uint32_t id, uint32_t version,
                                      const char *name)
{
    enum provider provider = G_N_ELEMENTS(provider_names) - 1;
    while (provider != PROVIDER_OTHER && strcmp(provider_names[provider], provider_name) != 0)
        provider--;
    bool is_known_by_name = provider == PROVIDER_UNIVERSAL_EVENTS;
    return (struct event_identity){
        provider, schema_find(provider, id, version, is_known_by_name ? name : NULL)};
}

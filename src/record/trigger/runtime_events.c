#include "record/trigger/runtime_events.h"

#include "base/near_names.h"
#include "record/runtime/keywords.h"
#include "record/trigger/event_spec.h"

enum {
    LAST_EVENT_ID = 1000
};

// From ClrEtwAll.man. Left out are those that walk the heap, or work only from a runtime's start.
static const struct {
    uint16_t first_id, last_id;
    uint64_t keyword;
    uint32_t level;
} switches[] = {
    {1, 9, KEYWORD_GC, INFORMATIONAL},
    {10, 10, KEYWORD_GC, VERBOSE},
    {11, 14, KEYWORD_GC, INFORMATIONAL},
    {21, 23, KEYWORD_SURVIVAL, INFORMATIONAL},
    {29, 29, KEYWORD_GC, VERBOSE},
    {30, 31, 0x2, INFORMATIONAL},
    {33, 33, KEYWORD_GC, VERBOSE},
    {35, 35, KEYWORD_GC, INFORMATIONAL},
    {39, 39, KEYWORD_GC, INFORMATIONAL},
    {44, 55, KEYWORD_THREADING, INFORMATIONAL},
    {56, 56, KEYWORD_THREADING, VERBOSE},
    {57, 59, KEYWORD_THREADING, INFORMATIONAL},
    {60, 65, KEYWORD_THREADING, VERBOSE},
    {70, 71, KEYWORD_THREADING, INFORMATIONAL},
    {72, 72, 0x4000000000, INFORMATIONAL},
    {73, 74, 0x8000000000, INFORMATIONAL},
    {80, 80, KEYWORD_EXCEPTION, ERROR},
    {81, 81, KEYWORD_CONTENTION, INFORMATIONAL},
    {85, 87, KEYWORD_THREADING, INFORMATIONAL},
    {88, 89, 0x2000, INFORMATIONAL},
    {90, 91, KEYWORD_CONTENTION, INFORMATIONAL},
    {143, 146, KEYWORD_JIT, VERBOSE},
    {151, 157, KEYWORD_LOADER, INFORMATIONAL},
    {185, 186, 0x1000, VERBOSE},
    {188, 189, 0x1000, VERBOSE},
    {191, 192, 0x1000, VERBOSE},
    {200, 201, KEYWORD_GC, VERBOSE},
    {202, 202, KEYWORD_GC, INFORMATIONAL},
    {203, 203, KEYWORD_GC, VERBOSE},
    {204, 205, KEYWORD_GC, INFORMATIONAL},
    {250, 256, KEYWORD_EXCEPTION, INFORMATIONAL},
    {280, 284, 0x1000000000, INFORMATIONAL},
    {290, 296, 0x4, INFORMATIONAL},
    {301, 302, KEYWORD_WAIT_HANDLES, VERBOSE},
    {303, 303, KEYWORD_ALLOCATION_SAMPLING, INFORMATIONAL},
};

bool runtime_event_find(const char *provider, const char *name, struct live_type *found,
                        GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t id = 0; id <= LAST_EVENT_ID; id++) {
        struct event_identity identity = schema_identify(provider, id, UINT32_MAX, "");
        const struct event_schema *schema = identity.schema;
        // An id that we do not know may be that of a newer runtime's event.
        *found = (struct live_type){
            {0, provider, schema ? schema->name : name, id, UINT32_MAX, .identity = identity,
             .layout = schema ? schema->layout : NULL},
            "",
        };
        g_autofree char *numbered = g_strdup_printf("EventID(%u)", id);
        if (schema ? event_name_matches(name, found) : g_ascii_strcasecmp(name, numbered) == 0)
            return true;
        if (schema)
            g_ptr_array_add(names, (void *)schema->name);
    }
    g_autofree char *near = near_names(name, names);
    return fail_usage(error, "%s has no event '%s'; the nearest are %s", provider, name, near);
}

struct ipc_provider runtime_event_provider(const struct event_type *type)
{
    for (size_t i = 0; type->identity.provider == PROVIDER_CLR && i < G_N_ELEMENTS(switches); i++) {
        if (type->id >= switches[i].first_id && type->id <= switches[i].last_id)
            return (struct ipc_provider){RUNTIME, switches[i].keyword, switches[i].level};
    }
    return (struct ipc_provider){type->provider, 0, INFORMATIONAL};
}

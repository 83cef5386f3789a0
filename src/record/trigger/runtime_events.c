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
    uint32_t level;
    uint64_t keyword;
} switches[] = {
    {1, 9, INFORMATIONAL, KEYWORD_GC},
    {10, 10, VERBOSE, KEYWORD_GC},
    {11, 14, INFORMATIONAL, KEYWORD_GC},
    {21, 23, INFORMATIONAL, KEYWORD_SURVIVAL},
    {29, 29, VERBOSE, KEYWORD_GC},
    {30, 31, INFORMATIONAL, 0x2},
    {33, 33, VERBOSE, KEYWORD_GC},
    {35, 35, INFORMATIONAL, KEYWORD_GC},
    {39, 39, INFORMATIONAL, KEYWORD_GC},
    {44, 55, INFORMATIONAL, KEYWORD_THREADING},
    {56, 56, VERBOSE, KEYWORD_THREADING},
    {57, 59, INFORMATIONAL, KEYWORD_THREADING},
    {60, 65, VERBOSE, KEYWORD_THREADING},
    {70, 71, INFORMATIONAL, KEYWORD_THREADING},
    {72, 72, INFORMATIONAL, 0x4000000000},
    {73, 74, INFORMATIONAL, 0x8000000000},
    {80, 80, ERROR, KEYWORD_EXCEPTION},
    {81, 81, INFORMATIONAL, KEYWORD_CONTENTION},
    {85, 87, INFORMATIONAL, KEYWORD_THREADING},
    {88, 89, INFORMATIONAL, 0x2000},
    {90, 91, INFORMATIONAL, KEYWORD_CONTENTION},
    {143, 146, VERBOSE, KEYWORD_JIT},
    {151, 157, INFORMATIONAL, KEYWORD_LOADER},
    {185, 186, VERBOSE, 0x1000},
    {188, 189, VERBOSE, 0x1000},
    {191, 192, VERBOSE, 0x1000},
    {200, 201, VERBOSE, KEYWORD_GC},
    {202, 202, INFORMATIONAL, KEYWORD_GC},
    {203, 203, VERBOSE, KEYWORD_GC},
    {204, 205, INFORMATIONAL, KEYWORD_GC},
    {250, 256, INFORMATIONAL, KEYWORD_EXCEPTION},
    {280, 284, INFORMATIONAL, 0x1000000000},
    {290, 296, INFORMATIONAL, 0x4},
    {301, 302, VERBOSE, KEYWORD_WAIT_HANDLES},
    {303, 303, INFORMATIONAL, KEYWORD_ALLOCATION_SAMPLING},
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

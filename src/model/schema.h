// The events that we know, from the tables in schemas/.
//
// LAYOUT(name, ...) there gives `struct name_fields`, with a field_value for each field, and
// `name_layout` here. NAMES(name, ...) gives `name_names`, and PROVIDER(NAME, ...) PROVIDER_NAME.
#pragma once

#include "model/layout.h"

#define FIELD(type, name, ...) struct field_value name;
#define NAMES(name, ...) extern const struct value_names name##_names;
#define LAYOUT(name, ...)                                                                          \
    struct name##_fields {                                                                         \
        __VA_ARGS__                                                                                \
    };                                                                                             \
    extern const struct event_layout name##_layout;
#include "schemas/all.def"
#undef FIELD

#define PROVIDER(symbol, name) PROVIDER_##symbol,
enum provider {
    PROVIDER_OTHER,
#include "schemas/all.def"
};

// The ids that several layers refer to.
enum {
    CLR_GC_DYNAMIC = 39,
    CLR_METHOD_LOAD = 143,
    CLR_METHOD_UNLOAD = 144,
    CLR_MODULE_LOAD = 152,
    CLR_MODULE_UNLOAD = 153,
    CLR_ENTRY_POINT = 159,
    CLR_ENTRY_POINT_START = 160,
    CLR_GC_COMMITTED_USAGE = 65524,
    RUNDOWN_METHOD_AT_START = 143,
    RUNDOWN_MODULE_AT_START = 153,
    UNIVERSAL_EXISTING_PROCESS = 0,
    UNIVERSAL_PROCESS_CREATE = 1,
    UNIVERSAL_PROCESS_EXIT = 2,
    UNIVERSAL_MAPPING = 3,
    UNIVERSAL_SYMBOL = 4,
    UNIVERSAL_MAPPING_METADATA = 5,
    UNIVERSAL_CPU = 1,
    UNIVERSAL_SWITCH = 2,
    PERFGLASS_COMMAND_LINE = 1,
    PERFGLASS_THREAD_NAME = 2,
    PERFGLASS_RECORDING_STOP = 3,
    PERFGLASS_WARNING = 4,
    PERFGLASS_EXEC = 5,
    PERFGLASS_WAITING = 6,
    PERFGLASS_WAKE = 7,
    PERFGLASS_THREAD_EXIT = 8,
    PERFGLASS_MARK = 9,
    PERFGLASS_STUCK = 16,
    PERFGLASS_RUNTIME_EVENTS = 17,
    PERFGLASS_FILE_IO = 32,
    PERFGLASS_NETWORK_IO = 33,
    PERFGLASS_DISK_IO = 34,
    PERFGLASS_MAPPING = 35,
    PERFGLASS_PAGE_FAULT = 36,
    PERFGLASS_SYSCALL = 37,
    PERFGLASS_CPU_COUNTER = 38,
    PERFGLASS_KERNEL_LOSS = 39,
};

struct event_schema {
    uint32_t id;
    const char *name;
    const struct event_layout *layout; // or NULL
    uint32_t before_version;           // if not 0, later versions have the next row
};

const char *schema_provider_name(enum provider provider);

// The newest version of the event, or NULL.
const struct event_schema *schema_get(enum provider provider, uint32_t id);

// Which known event, if any, a trace's event type is.
struct event_identity {
    enum provider provider;
    const struct event_schema *schema; // NULL if none describes it
};

// `name` is what the trace calls the event, which may be nothing.
struct event_identity schema_identify(const char *provider, uint32_t id, uint32_t version,
                                      const char *name);

static inline bool event_is(struct event_identity event, enum provider provider, uint32_t id)
{
    return event.provider == provider && event.schema && event.schema->id == id;
}

static inline bool event_has_layout(struct event_identity event, const struct event_layout *layout)
{
    return event.schema && event.schema->layout == layout;
}

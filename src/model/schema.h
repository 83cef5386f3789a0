// The events that we know, and how to read and write their payloads, from the tables in schemas/.
//
// LAYOUT(name, ...) there gives `struct name_fields`, with a field_value for each field, and
// `name_layout` here. PROVIDER(NAME, ...) gives PROVIDER_NAME.
#pragma once

#include "base/buffer.h"

enum field_type {
    FIELD_U16,
    FIELD_U32,
    FIELD_U64,
    FIELD_VARUINT,
    FIELD_UTF8,  // after a 16-bit count of bytes
    FIELD_UTF16, // null-terminated
};

struct event_field {
    const char *name;
    enum field_type type;
    uint32_t since_version;
};

struct event_layout {
    const struct event_field *fields;
    size_t field_count;
};

struct field_value {
    uint64_t number;
    struct bytes text; // within the payload, in the field's encoding
};

#define FIELD(type, name) struct field_value name;
#define FIELD_SINCE(version, type, name) struct field_value name;

#define LAYOUT(name, ...)                                                                          \
    struct name##_fields {                                                                         \
        __VA_ARGS__                                                                                \
    };                                                                                             \
    extern const struct event_layout name##_layout;
#define PROVIDER(symbol, name, ...)
#include "schemas/all.def"
#undef LAYOUT
#undef PROVIDER

#define LAYOUT(name, ...)
#define PROVIDER(symbol, name, ...) PROVIDER_##symbol,
enum provider {
    PROVIDER_OTHER,
#include "schemas/all.def"
};
#undef LAYOUT
#undef PROVIDER
#undef FIELD
#undef FIELD_SINCE

// The ids that code refers to.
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
    PERFGLASS_COMMAND_LINE = 1,
    PERFGLASS_THREAD_NAME = 2,
    PERFGLASS_RECORDING_STOP = 3,
    PERFGLASS_WARNING = 4,
    PERFGLASS_EXEC = 5,
};

struct event_schema {
    uint32_t id;
    const char *name;
    const struct event_layout *layout; // or NULL
};

const char *schema_provider_name(enum provider provider);

const struct event_schema *schema_get(enum provider provider, uint32_t id);

// Which known event, if any, a trace's event type is.
struct event_identity {
    enum provider provider;
    const struct event_schema *schema; // NULL if none describes it
};

// `name` is what the trace calls the event, which may be nothing.
struct event_identity schema_identify(const char *provider, uint32_t id, const char *name);

static inline bool event_is(struct event_identity event, enum provider provider, uint32_t id)
{
    return event.provider == provider && event.schema && event.schema->id == id;
}

static inline bool event_has_layout(struct event_identity event, const struct event_layout *layout)
{
    return event.schema && event.schema->layout == layout;
}

// Fills the layout's own struct. Fields that the version lacks are zero. False if the payload is
// too short.
bool layout_decode(const struct event_layout *layout, uint32_t version, struct bytes payload,
                   void *fields);

// Appends the payload of an event's newest version.
void layout_encode(const struct event_layout *layout, const void *fields, byte_buffer *out);

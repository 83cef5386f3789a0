// A name for something that events have: a field, a member of one ("Payload.Name"), or a property
// of every event ("tid"). Properties are in lower case, and "fields.tid" is the field of that name.
#pragma once

#include "analysis/events/decoder.h"

#define FIELD_PREFIX "fields."

enum event_property {
    PROPERTY_TIME,
    PROPERTY_SECOND,
    PROPERTY_PID,
    PROPERTY_TID,
    PROPERTY_PROCESS, // these two are names, which only a catalogued trace has for sure
    PROPERTY_THREAD,
    PROPERTY_PROVIDER,
    PROPERTY_NAME,
    PROPERTY_ID,
    PROPERTY_VERSION,
    PROPERTY_ACTIVITY,
    PROPERTY_RELATED_ACTIVITY,
    PROPERTY_NONE,
};

// The fields that lead to the key's, outermost first. A type without it has none.
struct key_path {
    const struct event_field **steps;
    size_t count;
    bool crosses_list;
};

struct event_key {
    const char *text; // as it was typed
    enum event_property property;
    const char *label; // as the trace spells it, with the prefix if needed; NULL until it is found
    bool hides_field;  // it is a property, and some type has a field of that very name
    VECTOR(struct key_path) paths; // by event type
    struct arena arena;
};

void event_key_init(struct event_key *key, const char *text);
void event_key_deinit(struct event_key *key);

// Comes before the first event of a type is read. Gives the field, or NULL if the type lacks it.
const struct event_field *event_key_bind(struct event_key *key, const struct event_type *type);

// What the event has there: nothing, one datum, or one for each element of a list on the way.
struct data event_key_read(const struct event_key *key, const struct trace *trace,
                           struct decoder *decoder);

// Adds the name of every field and member that the type has, as a key. The array frees them.
void event_key_list(const struct event_type *type, bool has_members, GPtrArray *names);

// PROPERTY_NONE if it names none.
enum event_property event_property_find(const char *name);
const char *event_property_name(enum event_property property);

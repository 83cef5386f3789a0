// An event and its type, the same whatever file it came from.
#pragma once

#include "model/ids.h"
#include "model/schema.h"

enum event_opcode {
    OPCODE_START = 1,
    OPCODE_STOP = 2,
};

struct event_type {
    event_type_id index;
    const char *provider;
    const char *name; // "GC/Start", or "EventID(7)" if nothing names it
    uint32_t id;      // within the provider; each version of an event is a type of its own
    uint32_t version;
    uint32_t pointer_size;
    uint8_t opcode; // an enum event_opcode, or another of the provider's own
    struct event_identity identity;
    const struct event_layout *layout; // the schema's, or else the trace's own; or NULL
    uint64_t count;                    // of events in the trace
};

// The code addresses captured with an event, innermost first. Events with the same stack often
// share a memo.
struct event_stack {
    struct bytes addresses; // of the type's pointer size each; none if no stack was captured
    uint32_t *memo;         // holds NO_ID at first; the subscriber may keep its own id here
};

// GUIDs that tie together the events of one piece of work; zeros for none.
struct event_activity {
    uint8_t id[16], related_id[16];
};

// Valid only during the call that delivers it.
struct event {
    const struct event_type *type;
    int64_t time_ns; // from the start of the trace
    thread_id thread;
    uint32_t cpu; // that the writer gives; may be any number if it did not know
    const struct event_activity *activity;
    struct bytes payload;
    struct event_stack stack;
};

typedef void event_handler(void *state, const struct event *event);

struct event_subscriber {
    // Called before the first event of a type. Gives the handler of its events, or NULL to skip
    // them at almost no cost.
    event_handler *(*subscribe)(void *state, const struct event_type *type);
    void *state;
};

static inline struct payload event_payload(const struct event *event)
{
    return (struct payload){event->payload, event->type->version, event->type->pointer_size};
}

// Fills the struct of the type's layout. False if the payload does not fit it.
static inline bool event_decode(const struct event *event, void *fields)
{
    return layout_decode(event->type->layout, event_payload(event), fields);
}

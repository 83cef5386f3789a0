// The value of PerfView's /StopOnEtwEvent: PROVIDER/EVENT;Key=Value;...
#pragma once

#include "analysis/events/condition.h"
#include "record/trigger/trigger.h"

// What a start and its stop have in common.
enum pairing_id {
    ID_GUESSED, // the activity that they start and stop, else their first field, else their thread
    ID_THREAD,
    ID_ACTIVITY,
    ID_PATH, // the same, but only where the activity is their own
    ID_FIELD,
};

struct event_spec {
    const char *provider, *start, *stop; // the last is NULL for the event after the start
    bool is_pair;
    enum pairing_id id;
    const char *id_field;
    VECTOR(struct condition) filters; // of the start
};

// Also gives the trigger its threshold, its process and its needs. The spec is zeroed before, and
// is deinitialised even after an error, which is ERROR_USAGE.
bool event_spec_parse(struct event_spec *spec, struct trigger *trigger, const char *text,
                      GError **error);
void event_spec_deinit(struct event_spec *spec);

// Whether `name` is "Task/Opcode", the plain name or "EventID(n)" of the type, in any letter case.
bool event_name_matches(const char *name, const struct live_type *type);

// Why a filter or the id cannot work with events of this type, or NULL. The caller frees it.
char *event_spec_misfit(struct event_spec *spec, const struct event_type *type, bool is_start);

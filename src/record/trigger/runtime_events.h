// The events of the runtime's own providers, which are known before any has come.
#pragma once

#include "record/trigger/trigger.h"

// The type is of the event's newest version, and has the index 0, which no live type has. An error
// is ERROR_USAGE.
bool runtime_event_find(const char *provider, const char *name, struct live_type *type,
                        GError **error);

// The least that turns it on. It has no keywords if they are not known, or would do harm.
struct ipc_provider runtime_event_provider(const struct event_type *type);

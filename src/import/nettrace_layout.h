// The layout of an event type whose fields a NetTrace stream declares.
#pragma once

#include "base/arena.h"
#include "model/layout.h"

// `fields` is a version 6 FieldDescriptions. NULL if it is empty or cannot be understood.
const struct event_layout *nettrace_layout_of(struct bytes fields, struct arena *arena);
